// afterlog install keeps this file up to date. Take this line out to keep your own changes.
// An extension for pi that runs afterlog's hook. See afterlog-hook(1).
import { spawnSync } from "node:child_process";

const HOOK = "the path of hooks/capture";

// The hook detaches within milliseconds. spawnSync reports a failure rather than throwing it, and we ignore that.
function send(context, event, fields) {
  const session = context.sessionManager;
  if (!session.getSessionFile()) return; // --no-session
  const place = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd: context.cwd };
  spawnSync(HOOK, ["--agent", "pi"], {
    input: JSON.stringify({ hook_event_name: event, ...place, ...fields }),
    env: { ...process.env, _AFTERLOG_AGENT_PID: String(process.pid) },
    stdio: ["pipe", "ignore", "ignore"],
    timeout: 5000,
  });
}

export default function (pi) {
  pi.on("session_start", (event, context) => send(context, "SessionStart", { source: event.reason }));
  pi.on("before_agent_start", (event, context) => send(context, "UserPromptSubmit", { prompt: event.prompt }));
  pi.on("agent_end", (_event, context) => send(context, "Stop"));
  pi.on("session_shutdown", (event, context) => send(context, "SessionEnd", { reason: event.reason }));
}
