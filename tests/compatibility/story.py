"""Days of work on two hosts, told through the programs: something of every kind that an archive can hold."""

import os
import subprocess
from contextlib import contextmanager
from hashlib import sha256

from drivers import Claude, Codex, Gemini
from sandbox import STUBBORN_RULES, STUBBORN_TEXT, age, append, jsonl, write

CLAUDE = "c1a0de00-0000-4000-8000-000000000001"
CODEX = "c0de0000-0000-4000-8000-000000000002"
GEMINI = "9e000000-0000-4000-8000-000000000003"
FORGOTTEN = "f0000000-0000-4000-8000-000000000004"
EXCLUDED = "e0000000-0000-4000-8000-000000000005"
REFUSED = "bad00000-0000-4000-8000-000000000006"
PULLED = "de5c0000-0000-4000-8000-000000000007"
HOMEMADE = "run-7"
AGENTS = {CLAUDE: Claude, CODEX: Codex, GEMINI: Gemini}

DIGEST_KEY = b"made up for tests: not a secret\n"
RESCRUBBED = "correct horse battery"
REMOTE = "team:archive"
TOKEN_COUNT = 6
IMAGE = b"\x89PNG\r\n\x1a\n" + bytes(range(32))

# As an ancestor of the hook with the agent's name, this is the process that binding lines describe.
_AGENT = """#!/bin/sh
mkdir -p ~/.claude/sessions
echo '{"sessionId":"%s","name":"garden","nameSource":"user","nameSince":17}' >~/.claude/sessions/$$.json
"$HOOK" --wait
rm ~/.claude/sessions/$$.json
"""


def token(number):
    """The same on every Python, as the fixture's cursors hold digests of it."""
    return "ghp_" + sha256(b"%d" % number).hexdigest()[:36]


def move_in(box, host="laptop"):
    box.env["AFTERLOG_HOST"] = host
    box.planted |= {token(number).encode(): b"[REDACTED:github-token]" for number in range(TOKEN_COUNT)}


def connect(box, folder):
    """Makes REMOTE a name for a place in folder. Push's notes go by the name, so they hold wherever that is."""
    folder.mkdir(exist_ok=True)
    box.env |= {"RCLONE_CONFIG_TEAM_TYPE": "alias", "RCLONE_CONFIG_TEAM_REMOTE": str(folder)}
    (box.top / "tools").mkdir()
    (box.top / "tools/rclone").symlink_to(os.environ["RCLONE"])
    box.env["PATH"] = f"{box.top}/tools:{box.env['PATH']}"


def new_repository(box):
    identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
    for command in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "first"]):
        subprocess.run(["git", *command], cwd=box.project, env=box.env, check=True)


@contextmanager
def tmux_pane(box, socket):
    """The environment of a pane of a private server."""
    tmux = ["tmux", "-S", socket, "-f", os.devnull]
    start = ["new-session", "-d", "-s", "work", "-P", "-F", "#{socket_path},#{pid},0 #{pane_id}", "sleep 600"]
    server, pane = subprocess.check_output([*tmux, *start], env=box.env, text=True).split()
    try:
        yield {"TMUX": server, "TMUX_PANE": pane}
    finally:
        subprocess.run([*tmux, "kill-server"], env=box.env, check=True)


def work(box, socket):
    """All but push and pull. socket: a short path for tmux."""
    move_in(box)
    write(box.state / "key", DIGEST_KEY)
    box.wire()
    new_repository(box)
    write(box.project / ".afterlog/pii.json", jsonl({"patterns": {"ticket": {"regex": "TKT-[0-9]{5}"}}}))
    with tmux_pane(box, socket) as pane:
        _claude(box, pane)
    _other_agents(box)
    _sessions_that_are_kept_out(box)
    box.run("bin/afterlog", "rescrub", CLAUDE, stdin=RESCRUBBED.encode())
    box.afterlog("sweep", code=1)


def _claude(box, pane):
    claude = Claude(box, CLAUDE)
    agent = write(box.top / "claude", _AGENT % CLAUDE)
    agent.chmod(0o755)
    labels = {"AFTERLOG_TEAM": "T1", "AFTERLOG_CHRONICLE_PROD_EPISODE": "/srv/2026-09-21-episode-7"}
    env = {"HOOK": str(box.programs / "hooks/capture"), "AFTERLOG_LAUNCH_ALIAS": "cc", **labels, **pane}

    def fire(event, **fields):
        assert box.run(agent, stdin=claude.payload(event, **fields), env=env).stderr == b""

    fire("SessionStart", source="startup")
    fire("UserPromptSubmit", prompt=f"Tidy the garden with {token(0)}")
    first = claude.turn(f"Tidy the garden with {token(0)}", "I will rake the leaves")
    claude.begin(first, claude.turn("Burn them", "A reply that the agent later drops"))
    fire("Stop", last_assistant_message="I will rake the leaves")

    fire("PreToolUse", tool_name="Write", tool_input={"file_path": f"{box.project}/list.txt", "content": "rake\n"})
    fire("PreToolUse", tool_name="ExitPlanMode", tool_input={"plan": "Rake, then water"})
    launch = {"description": "Count the beds", "prompt": "Count them", "subagent_type": "general-purpose"}
    fire("PostToolUse", tool_name="Agent", tool_input=launch, tool_response={"agentId": "a1", "status": "completed"})
    write(box.side("subagents/agent-a1.jsonl", CLAUDE), claude.turn("Count them", f"Four, says {token(1)}"))
    write(box.side("subagents/agent-a1.meta.json", CLAUDE), jsonl({"agentType": "general-purpose"}))
    write(box.side("tool-results/out.txt", CLAUDE), f"the shed holds {token(2)}\n")
    write(box.side("tool-results/shot.png", CLAUDE), IMAGE)
    write(box.side("tool-results/blob.bin", CLAUDE), b"\0\1\2\xff" * 16)
    claude.begin(first, claude.turn(f"Open the gate with {RESCRUBBED}", f"Done in {box.project}, see TKT-12345"))
    fire("SubagentStop", agent_id="a1", agent_type="general-purpose", last_assistant_message="Four")
    fire("SessionEnd", reason="other")


def _other_agents(box):
    codex, gemini = Codex(box, CODEX), Gemini(box, GEMINI)
    write(gemini.source.parent / GEMINI / "helper.jsonl", gemini.turn("Find the hose", "By the shed"))
    for driver, number in ((codex, 3), (gemini, 4)):
        driver.begin(driver.turn(f"Water the {driver.name} bed", f"I used {token(number)}"))
        driver.capture("SessionStart", source="startup")
        driver.capture(last_assistant_message="Watered")

    log = write(box.home / "logs/run.jsonl", jsonl({"role": "user", "said": token(5)}))
    payload = box.payload("Stop", HOMEMADE, transcript_path=str(log))
    assert box.run("hooks/capture", "--wait", "--agent", "homemade", stdin=payload).stderr == b""


def _sessions_that_are_kept_out(box):
    forgotten, excluded, refused = (Claude(box, session) for session in (FORGOTTEN, EXCLUDED, REFUSED))
    for driver in (forgotten, excluded, refused):
        driver.begin(driver.turn("Prune the roses", "Pruned"))
    forgotten.capture()
    box.afterlog("forget", "--yes", FORGOTTEN)

    assert "AFTERLOG_EXCLUDE" in excluded.hook(env={"AFTERLOG_EXCLUDE": str(box.project)})

    refused.capture()
    write(box.config / "pii.json", jsonl(STUBBORN_RULES))
    append(refused.source, refused.prompt(STUBBORN_TEXT))
    assert "stubborn" in refused.hook()


def damage(box):
    """A session with the rarer fields of a manifest: a withheld line, NUL bytes, a damaged end, and a second source."""
    claude = Claude(box, "damaged")
    older = write(claude.second_source(), claude.prompt("An older start"))
    age(older, 1)
    claude.begin(claude.prompt(STUBBORN_TEXT), b"\0\0" + claude.prompt("After a crash"), b"\0\0")
    return claude


def work_elsewhere(desk, folder):
    """Another host pushes a session."""
    move_in(desk, "desk")
    connect(desk, folder)
    claude = Claude(desk, PULLED)
    claude.begin(claude.turn("Mend the fence", f"Mended with {token(0)}"))
    claude.capture("SessionStart", source="startup")
    claude.capture()
    desk.afterlog("push", REMOTE)
