// afterlog install keeps this file up to date. Take this line out to keep your own changes.
// A plugin for OpenCode that runs afterlog's hook. See afterlog-hook(1).
import { spawnSync } from "node:child_process";

const HOOK = "the path of hooks/capture";

export const Afterlog = async ({ directory }) => {
  const begun = new Set();
  const busy = new Set();
  const created = new Set();
  const parents = new Map(); // of subagents, which are sessions too but hold no pane

  // The hook detaches within milliseconds. spawnSync reports a failure rather than throwing it, and we ignore that.
  const send = (session, event, fields) =>
    spawnSync(HOOK, ["--agent", "opencode"], {
      input: JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...fields }),
      env: { ...process.env, _AFTERLOG_AGENT_PID: String(process.pid) },
      stdio: ["pipe", "ignore", "ignore"],
      timeout: 5000,
    });

  const end = (session, reason) => {
    begun.delete(session);
    send(session, "SessionEnd", { reason });
  };

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      if (parents.has(sessionID)) return;
      // No event tells that the user has left a session, other than a prompt in another.
      for (const left of begun) if (left !== sessionID && !busy.has(left)) end(left, "switch");
      if (!begun.has(sessionID)) send(sessionID, "SessionStart", { source: created.delete(sessionID) ? "startup" : "resume" });
      begun.add(sessionID);
      busy.add(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      send(sessionID, "UserPromptSubmit", { prompt: typed.map((part) => part.text).join("\n") });
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") created.add(properties.info.id);
      if (type.startsWith("session.") && properties.info?.parentID) parents.set(properties.info.id, properties.info.parentID);
      if (type !== "session.idle") return;
      const session = properties.sessionID;
      busy.delete(session);
      if (!parents.has(session)) send(session, "Stop");
      else send(parents.get(session), "SubagentStop", { agent_id: session, agent_transcript_path: `#${session}` });
    },
    dispose: async () => {
      for (const session of begun) end(session, "exit");
    },
  };
};
