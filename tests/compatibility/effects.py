"""For each setting of the first release, a value and a way to see what it does."""

import json

from drivers import DRIVERS, Claude
from sandbox import SESSION, TRANSCRIPT, jsonl, records, write


def hook(box, env):
    """What one session's end leaves behind."""
    claude = Claude(box)
    claude.begin(claude.prompt(f"falcon in {box.home} at 93.184.216.34"))
    claude.hook("SessionEnd", env)
    copy = next(box.top.glob(f"**/{SESSION}/{TRANSCRIPT}"), None)
    seen = {"stored": bool(copy)}
    if copy:
        (binding,) = records((copy.parent / "_terminal_binding.jsonl").read_bytes())
        seen |= {name: binding[name] for name in ("launch_alias", "team", "episode")}
        seen |= {
            "root": str(copy.parents[1].relative_to(box.top)),
            "mode": oct(copy.stat().st_mode & 0o777),
            "text": records(copy.read_bytes())[0]["message"]["content"].replace(str(box.top), "TOP"),
            "host": json.loads((copy.parent / "session.json").read_bytes())["host"],
            "ledger": (copy.parent / "_claude_SessionEnd.jsonl").exists(),
        }
    return seen


def root(box, env):
    del box.env["AFTERLOG_ROOT"]
    return {"root": box.json("status", env=env, code=None)[0]["root"].replace(str(box.top), "TOP")}


def status(box, env):
    (row,) = box.json("status", env=env, code=None)
    return {"engine": row["engine"], "log": row["log"].replace(str(box.top), "TOP")}


def sweep(box, env):
    """Of sessions in the usual place, and in the folder that the settings below name."""
    for name, driver in DRIVERS.items():
        driver(box, f"{name}-moved").begin(b'{"type":"user"}\n')
        moved = box.top / "moved" / f".{name}"
        moved.parent.mkdir(exist_ok=True)
        (box.home / f".{name}").rename(moved)
    Claude(box, "usual").begin(b'{"type":"user"}\n')
    box.afterlog("sweep", "--all", env=env, code=None)
    return {"archived": sorted(row["session_id"] for row in box.json("list"))}


def git_guard(box, env):
    payload = box.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git add -A"})
    answers = records(box.run("hooks/git-guard", stdin=payload, env=env).stdout)
    return {"decision": [answer["hookSpecificOutput"]["permissionDecision"] for answer in answers]}


def cache(box, env):
    box.run("bin/redact", stdin=b"text\n", env=env | {"AFTERLOG_ENGINE": "re2"})
    return {"used": (box.top / "elsewhere/afterlog").is_dir()}


_ROOTS = ("AFTERLOG_ROOT", "CLAUDE_SESSIONDATA_ROOT", "MIADI_SESSION_DIR", "MIADI_SESSIONDATA_ROOT")
_LABELS = {
    "LAUNCH_ALIAS": "cc",
    "TEAM": "T1",
    "TEAMS_FILE": "{top}/kit/teams/teams.json",
    "ORCHESTRATION_KIT_ROOT": "{top}/kit",
    "CHRONICLE_ROOT": "{top}/chronicle",
    "CHRONICLE_PROD_EPISODE": "{top}/chronicle/2026-09-22-episode-8",
}
SETTINGS = {
    **dict.fromkeys((*_ROOTS, "SESSION_DATA_ROOT", "XDG_DATA_HOME"), ("{top}/elsewhere", root)),
    **{f"{prefix}_{name}": (value, hook) for prefix in ("AFTERLOG", "MIADI") for name, value in _LABELS.items()},
    "AFTERLOG_UMASK": ("007", hook),
    "AFTERLOG_EXCLUDE": ("{top}/chronicle", hook),
    "AFTERLOG_REQUIRE_REPO": ("1", hook),
    "AFTERLOG_HOST": ("desk", hook),
    "AFTERLOG_LEDGERS": ("0", hook),
    "AFTERLOG_MASK": ("ip", hook),
    "AFTERLOG_MASK_HOME": ("0", hook),
    "AFTERLOG_FILTER": ("sed s/falcon/heron/", hook),
    "AFTERLOG_MAX_BYTES": ("10", hook),
    "AFTERLOG_SWEEP_MAX_BYTES": ("10", sweep),
    "AFTERLOG_ENGINE": ("re2", status),
    "AFTERLOG_GIT_GUARD": ("1", git_guard),
    "CLAUDE_CONFIG_DIR": ("{top}/moved/.claude", sweep),
    "CODEX_HOME": ("{top}/moved/.codex", sweep),
    "GEMINI_CLI_HOME": ("{top}/moved", sweep),
    "XDG_CONFIG_HOME": ("{top}/config", hook),
    "XDG_STATE_HOME": ("{top}/elsewhere", status),
    "XDG_CACHE_HOME": ("{top}/elsewhere", cache),
}


def observe(box, setting, is_set=True):
    value, look = SETTINGS[setting]
    box.env["AFTERLOG_HOST"] = "laptop"
    if look is hook:
        box.project = box.top / "chronicle/2026-09-21-episode-7"
        box.project.mkdir(parents=True)
        teams = {"version": 1, "teams": [{"id": "T2", "folders": [str(box.project)]}]}
        write(box.top / "kit/teams/teams.json", jsonl(teams))
        write(box.top / "config/afterlog/config.env", "AFTERLOG_TEAM=T3\n")
    return look(box, {setting: value.format(top=box.top)} if is_set else {})
