"""What status makes of every scope of an agent's settings. tests/e2e/scopes.bats has the real clients agree."""

import json
import plistlib
import time
from datetime import datetime

import pytest

from afterlog import agents
from afterlog.install import hooks
from drivers import DRIVERS, Codex, Gemini
from sandbox import CHECKOUT, SESSION, age, jsonl, records, write

CAPTURE = str(CHECKOUT / "hooks/capture")
DAY = 86400
MANAGED, USER = "system/etc/claude-code/managed-settings.json", "alice/.claude/settings.json"
PROJECT, LOCAL = "alice/project/.claude/settings.json", "alice/project/.claude/settings.local.json"
PLUGIN = {"enabledPlugins": {"afterlog@afterlog": True}}
GEMINI, CODEX = "alice/.gemini/settings.json", "alice/.codex/config.toml"


def wired(command=CAPTURE):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}


@pytest.fixture
def machine(box, monkeypatch):
    """Each agent wired and trusted, with a session in the project. Gives what lays files over that."""
    monkeypatch.setattr("os.environ", dict(box.env))
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.chdir(box.top)
    for driver in DRIVERS.values():
        session = driver(box)
        session.begin(session.turn("Hello", "Hi"))
    trust = f'[projects."{box.project}"]\ntrust_level = "trusted"\n'
    trust += f'[hooks.state."{box.home}/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:0"\n'
    base = {
        USER: wired(),
        CODEX: trust,
        "alice/.codex/hooks.json": wired(f"{CAPTURE} --agent codex"),
        GEMINI: wired(f"{CAPTURE} --agent gemini"),
        "alice/.gemini/trustedFolders.json": {str(box.home): "TRUST_FOLDER"},
    }

    def lay(files):
        for name, content in (base | files).items():
            if isinstance(content, dict):
                content = json.dumps(base.get(name, {}) | content).replace("~", str(box.home))
            elif name in base and name in files:
                content = base[name] + content
            write(box.top / name, content)

    return lay


@pytest.mark.parametrize(
    ("agent", "files", "place", "setting"),
    [
        ("claude", {USER: {"disableAllHooks": True}}, "", "disableAllHooks in ~/.claude/settings.json"),
        ("claude", {PROJECT: {"disableAllHooks": True}}, "project", "disableAllHooks in ~/project/"),
        ("claude", {LOCAL: {"disableAllHooks": True}, PROJECT: {"disableAllHooks": False}}, "project", "local.json"),
        ("claude", {MANAGED: {"disableAllHooks": True}}, "", "managed-settings.json"),
        ("claude", {MANAGED: {"allowManagedHooksOnly": True}}, "", "allowManagedHooksOnly"),
        ("claude", {"alice/.claude/remote-settings.json": {"allowManagedHooksOnly": True}}, "", "remote-settings"),
        ("claude", {"system/etc/claude-code/managed-settings.d/9.json": {"disableAllHooks": True}}, "", "9.json"),
        (
            "claude",
            {
                "system/Library/Managed Preferences/com.anthropic.claudecode.plist": plistlib.dumps(
                    {"disableAllHooks": True}
                )
            },
            "",
            ".plist",
        ),
        ("claude", {MANAGED: {"strictPluginOnlyCustomization": ["hooks"]}}, "", "strictPluginOnlyCustomization"),
        ("claude", {USER: {"env": {"CLAUDE_CODE_SIMPLE": "1"}}}, "", "CLAUDE_CODE_SIMPLE"),
        (
            "claude",
            {USER: {**PLUGIN, "hooks": {}}, LOCAL: {"enabledPlugins": {"afterlog@afterlog": False}}},
            "project",
            "enabledPlugins",
        ),
        ("codex", {CODEX: "[features]\nhooks = false\n"}, "", "features.hooks in ~/.codex/config.toml"),
        ("codex", {CODEX: "[features]\ncodex_hooks = false\n"}, "", "features.codex_hooks"),
        ("codex", {CODEX: "enabled = false\n"}, "", "disables ours for Stop"),
        ("codex", {"alice/project/.codex/config.toml": "features.hooks = false"}, "project", "features.hooks"),
        ("codex", {"system/etc/codex/config.toml": "features.hooks = false"}, "", "/etc/codex/config.toml"),
        ("codex", {"system/etc/codex/requirements.toml": "allow_managed_hooks_only = true"}, "", "allow_managed"),
        ("gemini", {GEMINI: {"hooksConfig": {"enabled": False}}}, "", "hooksConfig.enabled"),
        ("gemini", {GEMINI: {"hooksConfig": {"disabled": [f"{CAPTURE} --agent gemini"]}}}, "", "hooksConfig.disabled"),
        ("gemini", {"system/etc/gemini-cli/settings.json": {"hooksConfig": {"enabled": False}}}, "", "gemini-cli"),
        ("gemini", {"alice/project/.gemini/settings.json": {"hooksConfig": {"enabled": False}}}, "project", "enabled"),
        ("gemini", {"alice/.gemini/trustedFolders.json": {"~/project": "DO_NOT_TRUST"}}, "project", "does not trust"),
    ],
)
def test_a_setting_that_turns_the_hooks_off(box, machine, monkeypatch, agent, files, place, setting):
    machine(files)
    found = hooks.inspect(agents.get(agent).wiring())
    ((project, reason),) = found.switched_off.items()
    assert project == (place and str(box.project)) and setting in reason
    assert any(reason in problem for problem in found.problems)
    assert bool(found.ways) == bool(place)
    monkeypatch.chdir(box.project)
    assert hooks.inspect(agents.get(agent).wiring()).ways == []


@pytest.mark.parametrize(
    "files",
    [
        {},
        {USER: {"disableAllHooks": True}, MANAGED: {"disableAllHooks": False}},
        {USER: {**PLUGIN, "hooks": {}}, MANAGED: {**PLUGIN, "allowManagedHooksOnly": True}},
        {USER: {**PLUGIN, "hooks": {}}, MANAGED: {"strictPluginOnlyCustomization": True}},
        {PROJECT: {"allowManagedHooksOnly": True}, LOCAL: "not JSON", MANAGED: "[]"},
        {CODEX: "[features]\nhooks = true\n", "system/etc/codex/config.toml": "features.hooks = false"},
        {GEMINI: {"hooksConfig": {"disabled": ["another"]}}},
        {"alice/.gemini/trustedFolders.json": {"~": None}},  # no rule: its chats are from a run with --skip-trust
        {"alice/.gemini/trustedFolders.json": {"~": "DO_NOT_TRUST", "~/project/sub": "TRUST_PARENT"}},
        {
            "alice/.gemini/trustedFolders.json": {"~": "DO_NOT_TRUST"},
            GEMINI: {"security": {"folderTrust": {"enabled": False}}},
        },
    ],
)
def test_settings_that_leave_them_on(machine, files):
    machine(files)
    for agent in map(agents.get, DRIVERS):
        found = hooks.inspect(agent.wiring())
        assert found.ways and (found.problems, found.switched_off) == ([], {})


def test_status_says_neither_wired_nor_well_until_the_project_is_mended_or_excluded(box):
    write(box.source(), box.turns())
    box.wire()
    box.capture()
    write(box.top / PROJECT, jsonl({"disableAllHooks": True}))
    assert "Claude Code: not in 1 project, elsewhere by the plugin" in box.afterlog("status", code=1)
    assert "All is well" in box.afterlog("status", env={"AFTERLOG_EXCLUDE": str(box.project)})

    box.wire(disableAllHooks=True)
    assert "Claude Code: no, its hooks are turned off" in box.afterlog("status", code=1)
    (report,) = box.json("status", code=1)
    reason = "disableAllHooks in ~/.claude/settings.json is true"
    assert (report["wired"], report["hooks_off"]) == ([], [{"agent": "claude", "project": None, "reason": reason}])


def retention(**policy):
    return {"general": {"sessionRetention": policy}}


@pytest.mark.parametrize(
    ("agent", "files", "days"),
    [
        ("claude", {USER: {"cleanupPeriodDays": 99999}}, 99999),
        ("claude", {USER: {"cleanupPeriodDays": 99999}, LOCAL: {"cleanupPeriodDays": 3}}, 3),
        ("claude", {PROJECT: {"cleanupPeriodDays": 90}}, 30),
        ("claude", {USER: {"cleanupPeriodDays": 2}, MANAGED: {"cleanupPeriodDays": 7}}, 7),
        (
            "claude",
            {
                "alice/.claude.json": {"projects": {"~/other": {}}},
                "alice/other/.claude/settings.json": {"cleanupPeriodDays": 1},
            },
            1,
        ),
        ("gemini", {}, 30),
        ("gemini", {GEMINI: retention(maxAge="9w"), "alice/project/.gemini/settings.json": retention(maxAge="2d")}, 2),
        (
            "gemini",
            {GEMINI: retention(enabled=False), "system/etc/gemini-cli/settings.json": retention(enabled=True)},
            30,
        ),
        ("gemini", {GEMINI: retention(enabled=False, maxCount=1)}, None),
        ("gemini", {GEMINI: retention(maxCount=2)}, 30),
        ("gemini", {GEMINI: retention(maxCount=1)}, 0),
        ("codex", {}, None),
    ],
)
def test_the_earliest_deletion_that_any_scope_implies(box, machine, agent, files, days):
    machine(files)
    source = DRIVERS[agent](box).source
    modified = source.stat().st_mtime
    deadline = agents.get(agent).retention().deadline(str(source), modified)
    assert (deadline and round((deadline[0] - modified) / DAY)) == days


def test_status_names_the_setting_by_which_a_session_goes(box):
    box.wire(cleanupPeriodDays=99999)
    modified = age(write(box.source(), box.turns()), 1)
    write(box.top / PROJECT, jsonl({"cleanupPeriodDays": 3}))
    (session,) = box.json("status", code=1)[0]["incomplete"]
    assert datetime.fromisoformat(session["deleted_at"]).timestamp() == pytest.approx(modified + 3 * DAY, abs=1)
    assert session["deleted_by"] == "cleanupPeriodDays in ~/project/.claude/settings.json"
    text = box.afterlog("status", code=1)
    assert time.strftime("on %Y-%m-%d", time.gmtime(modified + 3 * DAY)) in text and session["deleted_by"] in text


@pytest.mark.parametrize("driver", [Codex, Gemini])
def test_hooks_that_another_agent_imported_from_claude_code(box, driver):
    session = driver(box)
    (job,) = records(box.run("bin/payload-parse", stdin=session.payload("SessionStart")).stdout)
    assert job["agent"] == driver.name

    wiring = agents.get(driver.name).wiring()
    settings = write(box.home / f".{driver.name}" / wiring.hooks_file, "")
    settings.write_text(json.dumps(wired()).replace("Stop", "SessionEnd"))
    box.afterlog("install", "--yes", "--no-sweep", "--agent", driver.name)
    commands = {hook.command.partition("/hooks/")[2] for hook in wiring.hooks(json.loads(settings.read_text()))}
    assert commands == {f"{hook} --agent {driver.name}" for hook in ("capture", "shield")}


def test_cursor_running_claude_codes_hooks_is_no_sign_that_capture_works(box):
    assert "Cursor" in box.hook("sessionStart", SESSION, cursor_version="2026.08.11", transcript_path=None)
    (report,) = box.json("status", code=1)
    assert (report["last_hook_at"], report["refusals"]) == (None, [])
