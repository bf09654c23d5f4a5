"""afterlog install and uninstall, and what status says of the wiring."""

import json
import os
import plistlib
import re
import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterlog.base import jsonedit
from afterlog.install import timer
from sandbox import CHECKOUT, SESSION, tree, write

THEIRS = {"type": "command", "command": "notify-send done"}
OLDER = {"type": "command", "command": "bash /src/scripts/claude_hooks/stop_hook.sh"}
USERS = {"model": "café", "n": 1.50, "hooks": {"Stop": [{"hooks": [THEIRS]}]}, "env": {"A": "b"}}
with_systemd = pytest.mark.skipif(sys.platform == "darwin", reason="a Mac has launchd")


@pytest.fixture
def file(box):
    """Also keeps the tests away from this machine's service manager."""
    has_unit = "[ -e ~/.config/systemd/user/afterlog-sweep.timer ]"
    write(box.top / "bin/systemctl", f'#!/bin/sh\n{has_unit} && echo "$*" >>"{box.top}/systemctl"\n').chmod(0o755)
    write(box.top / "bin/launchctl", f'#!/bin/sh\necho "$*" >>"{box.top}/launchctl"\n').chmod(0o755)
    box.env["PATH"] = f"{box.top}/bin:/usr/bin:/bin"
    return box.claude / "settings.json"


def install(box, *arguments, stdin=b"", code=0, env=None):
    done = box.run("bin/afterlog", "install", *arguments, stdin=stdin, code=code, env=env)
    return (done.stdout + done.stderr).decode()


def commands(file, event="Stop"):
    return [hook["command"] for group in json.loads(file.read_text())["hooks"][event] for hook in group["hooks"]]


def backups(file):
    return [path.read_bytes() for path in sorted(file.parent.glob(f"{file.name}.afterlog-*"))]


def older_plugin(box, hooks_path="hooks/hooks.json"):
    root = box.claude / "plugins/cache/kit/capture/1.0"
    hook = {"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}"/claude_hooks/stop.sh'}
    write(root / hooks_path, json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    write(root / ".claude-plugin/plugin.json", json.dumps({"hooks": f"./{hooks_path}"}))
    installed = {"version": 2, "plugins": {"capture@kit": [{"installPath": str(root)}]}}
    write(box.claude / "plugins/installed_plugins.json", json.dumps(installed))


def test_an_empty_home_gets_the_plugin_s_hooks_and_they_capture(box, file):
    assert "only at their next start" in install(box, "--yes")
    expected = (CHECKOUT / "hooks/hooks.json").read_text().replace('\\"${CLAUDE_PLUGIN_ROOT}', "").replace('\\"', "")
    wired = json.loads(file.read_text())
    for hook in (hook for groups in wired["hooks"].values() for group in groups for hook in group["hooks"]):
        hook["command"] = shlex.split(hook["command"])[0].removeprefix(str(CHECKOUT))
    assert wired == json.loads(expected)

    write(box.source(), box.turns())
    subprocess.run(["sh", "-c", commands(file)[0] + " --wait"], input=box.payload("Stop"), env=box.env, check=True)
    box.assert_current()
    assert box.json("status")[0]["wired"] == ["settings.json"]
    archive = tree(box.root)
    assert "The archive stays" in box.afterlog("uninstall", "--yes")
    assert not file.exists() and tree(box.root) == archive


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(USERS, indent=2).encode() + b"\n",
        json.dumps(USERS, indent="\t", ensure_ascii=False).replace("1.5", "1.50").encode(),
        json.dumps(USERS, indent=4).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(USERS, indent=1).encode("utf-16"),
        json.dumps(USERS, separators=(",", ":")).encode(),
        b'{\n  "model": "x"\n}\n',
        b"{}",
    ],
)
def test_twice_is_once_and_uninstall_gives_back_the_same_bytes(box, file, content):
    write(file, content).chmod(0o640)
    install(box, "--yes")
    wired = file.read_bytes()
    assert backups(file) == [content] and file.stat().st_mode & 0o777 == 0o640
    assert len(json.loads(wired)["hooks"]) == 13
    assert b"\r\n" not in content or b"\n" not in wired.replace(b"\r\n", b"")
    assert "nothing to change" in install(box)
    assert (file.read_bytes(), backups(file)) == (wired, [content])
    box.afterlog("uninstall", "--yes")
    assert file.read_bytes() == content
    assert "Nothing of" in box.afterlog("uninstall")


@pytest.mark.parametrize(
    ("arguments", "answer", "code"), [(["--dry-run", "--timer"], b"", 0), ([], b"n\n", 1), ([], b"", 1)]
)
def test_without_a_yes_the_change_is_shown_and_not_made(box, file, arguments, answer, code):
    write(file, json.dumps(USERS, indent=2))
    write(box.source(), box.turns())
    shown = install(box, *arguments, stdin=answer, code=code)
    assert re.search(r"settings.json: adds \d+ capture hooks", shown) and "othing was changed" in shown
    assert len(shown.splitlines()) < 15
    assert set(tree(box.claude)) == {"settings.json", f"projects/-project/{SESSION}.jsonl"}
    assert json.loads(file.read_text()) == USERS
    assert not any(path.exists() for path in (box.root, box.home / ".config", box.top / "systemctl"))


@pytest.mark.parametrize(
    ("arguments", "answers", "is_taken"),
    [
        (["--yes"], b"", True),
        ([], b"y\ny\n", True),
        ([], b"y\nn\n", False),
        ([], b"y\n", False),
        (["-y", "--no-sweep"], b"", False),
    ],
)
def test_existing_sessions_are_offered(box, file, arguments, answers, is_taken):
    write(box.source(), box.turns())
    install(box, *arguments, stdin=answers)
    assert commands(file) and box.path().exists() == is_taken


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1,}', "line 1 column"),
        ("[]", "JSON object"),
        ('{"hooks": []}', '"hooks"'),
        ('{"hooks": {"Stop": 1}}', '"hooks"'),
    ],
)
def test_a_broken_file_is_named_and_nothing_is_written(box, file, content, cause):
    write(file, content)
    said = install(box, "--yes", code=1)
    assert "settings.json" in said and cause in said
    assert tree(box.claude) == {"settings.json": content.encode()} and not box.config.exists()


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_dotfile_manager_s_link_stays_one(box, file, link):
    target = write(box.home / "dotfiles/claude.json", "{}\n")
    box.claude.mkdir()
    link(target, file)
    install(box, "--yes")
    assert file.samefile(target) and commands(target) and set(tree(target.parent)) == {"claude.json"}


@pytest.mark.parametrize("kind", ["read-only", "read-only folder", "leads nowhere"])
def test_a_managed_file_is_left_to_its_manager(box, file, kind):
    target = write(box.top / "store/settings.json", "{}\n")
    box.claude.mkdir()
    file.symlink_to(target.with_name("gone") if kind == "leads nowhere" else target)
    (target if kind == "read-only" else target.parent).chmod(0o555)
    said = install(box, "--yes", code=1)
    target.parent.chmod(0o755)
    assert kind in said and "hooks/capture" in said
    assert file.is_symlink() and tree(target.parent) == {"settings.json": b"{}\n"} and not backups(file)


def test_a_file_that_changes_during_the_question_is_left(box, file):
    write(file, "{}")
    with box.start("bin/afterlog", "install") as process:
        process.stderr.read(len("Make these"))
        write(file, '{"model": "new"}')
        assert b"changed while" in process.communicate(b"y\n")[1]
    assert (process.returncode, file.read_text()) == (1, '{"model": "new"}')


def test_only_our_entries_are_touched(box, file):
    namesake = write(box.home / "tools/hooks/capture", "#!/bin/sh\n# not afterlog\n")
    theirs = [str(namesake), "$CLAUDE_PROJECT_DIR/.claude/hooks/capture", "/mnt/absent/hooks/git-guard --strict"]
    hooks = [{"type": "command", "command": command} for command in (*theirs, "/moved/afterlog/hooks/capture")]
    write(file, json.dumps({"hooks": {"Stop": [{"matcher": "", "hooks": hooks}]}}))
    install(box, "--yes")
    assert commands(file) == [*theirs, shlex.quote(f"{CHECKOUT}/hooks/capture")]
    box.afterlog("uninstall", "--yes")
    assert commands(file) == theirs


@pytest.mark.parametrize(
    ("form", "stays"),
    [("{} 2>/dev/null || true", False), ("X=1 {} >>log 2>&1", False), ("{} && beep", True), ("beep; {}", True)],
)
def test_our_hook_within_a_longer_command_is_not_added_again(box, file, form, stays):
    command = form.format(shlex.quote(f"{CHECKOUT}/hooks/capture"))
    write(file, json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}))
    install(box, "--yes")
    assert commands(file) == [command]
    warning = box.run("bin/afterlog", "uninstall", "--yes").stderr
    assert ("capture" in file.read_text(), b"for you to edit" in warning) == (stays, stays)


def test_a_token_in_the_settings_is_not_printed(box, file):
    token = box.secret()
    write(file, json.dumps({"env": {"GITHUB_TOKEN": token}}))
    shown = install(box, "--yes", "--diff")
    assert '"SessionEnd"' in shown and "GITHUB_TOKEN" in shown and token not in shown and token in file.read_text()


@pytest.mark.parametrize("order", [1, -1])
def test_two_profiles_are_both_wired_swept_and_unwired(box, file, order):
    work = box.home / ".claude-work"
    write(file, "{}")
    for env in [{"CLAUDE_CONFIG_DIR": str(work)}, {}][::order]:
        install(box, "--yes", env=env)
    assert commands(file) == commands(work / "settings.json")
    write(box.source("usual"), box.turns())
    write(work / "projects/-p/work.jsonl", box.turns())
    box.afterlog("sweep", "--all")
    assert {session["session_id"] for session in box.json("list")} == {"usual", "work"}
    box.afterlog("uninstall", "--yes")
    assert file.read_text() == "{}" and not (work / "settings.json").exists()


@pytest.mark.parametrize("in_settings", [True, False])
def test_what_the_hooks_exclude_no_sweep_takes_in(box, file, in_settings):
    exclusion = {"AFTERLOG_EXCLUDE": "~/project" if in_settings else "alice/project"}
    write(file, json.dumps({"env": exclusion if in_settings else {}}))
    write(box.source(), box.turns())
    install(box, "--yes", env={} if in_settings else exclusion)
    assert f"AFTERLOG_EXCLUDE={box.project}\n" in (box.config / "config.env").read_text()
    box.afterlog("sweep", "--all")
    assert not box.path().exists()


def test_a_bad_setting_is_not_saved_and_status_names_it(box, file):
    bad = {"AFTERLOG_MAX_BYTES": "lots"}
    assert "AFTERLOG_MAX_BYTES must be" in install(box, "--yes", code=1, env=bad)
    assert not box.config.exists()
    assert "AFTERLOG_MAX_BYTES must be" in box.afterlog("status", code=1, env=bad)


@pytest.mark.parametrize("has_registry", [True, False])
def test_a_plugin_that_is_on_but_not_installed_takes_no_hooks_away(box, file, has_registry):
    install(box, "--yes")
    if has_registry:
        older_plugin(box)
    write(file, json.dumps(json.loads(file.read_text()) | {"enabledPlugins": {"afterlog@afterlog": True}}))
    assert ("were not found" in install(box, "--yes")) != has_registry
    assert commands(file)


def test_the_plugin_in_one_project_doubles_the_settings_block(box, file):
    install(box, "--yes")
    installed = {"plugins": {"afterlog@afterlog": [{"scope": "local", "projectPath": str(box.project)}]}}
    write(box.claude / "plugins/installed_plugins.json", json.dumps(installed))
    box.afterlog("status")
    write(box.project / ".claude/settings.local.json", '{"enabledPlugins": {"afterlog@afterlog": true}}')
    assert "in ~/project too, so every event there is written twice" in box.afterlog("status", code=1)


def test_beside_the_plugin_the_settings_block_goes(box, file):
    write(box.claude / "plugins/cache/afterlog/afterlog/1/hooks/hooks.json", "{}")
    install(box, "--yes")
    write(file, json.dumps(json.loads(file.read_text()) | {"enabledPlugins": {"afterlog@afterlog": True}}))
    assert "twice" in box.afterlog("status", code=1)
    install(box, "--yes")
    assert "hooks" not in json.loads(file.read_text())
    assert box.json("status")[0]["wired"] == ["the plugin"]
    assert "claude plugin uninstall afterlog@afterlog" in box.afterlog("uninstall", "--yes")


@pytest.mark.parametrize("hooks_path", ["hooks/hooks.json", "config/all.json"])
def test_switching_over_and_back(box, file, hooks_path):
    older_plugin(box, hooks_path)
    before = {
        "enabledPlugins": {"capture@kit": True, "other@kit": True},
        "hooks": {"Stop": [{"hooks": [THEIRS]}, {"hooks": [OLDER]}]},
    }
    write(file, json.dumps(before, indent=2))
    install(box, "--yes", "--keep-older")
    problems = box.json("status", code=1)[0]["problems"]
    assert ["settings.json, so every" in problems[0], "capture@kit, so every" in problems[1]] == [True, True]

    install(box, "--yes")
    box.afterlog("status")
    assert json.loads(file.read_text())["enabledPlugins"] == {"capture@kit": False, "other@kit": True}
    assert commands(file)[0] == THEIRS["command"] and "claude_hooks" not in file.read_text()
    blanket = box.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git add -A"})
    assert b"deny" in box.run("hooks/git-guard", stdin=blanket).stdout

    box.afterlog("uninstall", "--yes")
    assert json.loads(file.read_text()) == before
    assert box.run("hooks/git-guard", stdin=blanket).stdout == b""


@pytest.mark.parametrize(("answers", "is_older_on"), [(b"n\ny\n", True), (b"y\nn\ny\n", False)])
def test_each_offer_can_be_declined(box, file, answers, is_older_on):
    write(file, json.dumps({"hooks": {"Stop": [{"hooks": [OLDER]}]}}))
    install(box, stdin=answers)
    assert (OLDER["command"] in commands(file)) == is_older_on
    assert "GUARD" not in (box.config / "config.env").read_text()


def test_the_settings_in_force_reach_a_sweep_with_an_empty_environment(box, file):
    write(
        box.config / "config.env",
        "# mine\r\nAFTERLOG_MAX_BYTES=1M\r\n\r\nexport AFTERLOG_ROOT=/old\r\nAFTERLOG_LEDGERS=0",
    )
    awkward = 'X=ok; sed "s/assistant says/it\'s ${X} \\\\\\\\\\\\\\\\ # /"'
    shell = {"AFTERLOG_ROOT": "my archive é", "CLAUDE_CONFIG_DIR": "claude", "AFTERLOG_FILTER": awkward}
    install(box, "--yes", env=shell | {"MIADI_API_TOKEN": box.secret(), "MIADI_TEAM": "T1"})
    saved = (box.config / "config.env").read_bytes()
    assert saved.startswith(b"# mine\r\nAFTERLOG_MAX_BYTES=1M\r\n\r\nAFTERLOG_ROOT=") and b"MIADI" not in saved
    assert b"\r\nAFTERLOG_LEDGERS=0\r\n" in saved
    assert "nothing to change" in install(box, env=shell)

    write(box.top / f"claude/projects/-p/{SESSION}.jsonl", box.turns())
    box.afterlog("sweep", "--all", env={"AFTERLOG_ROOT": ""})
    assert b"it's ok \\\\ # " in (box.top / "my archive é" / SESSION / "_transcript_final.jsonl").read_bytes()


def test_a_root_that_follows_from_xdg_data_home_is_saved(box, file):
    install(box, "--yes", env={"AFTERLOG_ROOT": "", "XDG_DATA_HOME": str(box.top / "data")})
    assert box.json("status", env={"AFTERLOG_ROOT": ""})[0]["root"] == str(box.top / "data/afterlog")


@with_systemd
def test_the_timer_s_command_takes_in_every_session(box, file):
    units = box.home / ".config/systemd/user"
    assert "daily sweep is on" in install(box, "--yes", "--timer")
    assert "OnCalendar=daily\nPersistent=true" in (units / "timers.target.wants/afterlog-sweep.timer").read_text()
    lines = [line.partition("=") for line in (units / "afterlog-sweep.service").read_text().splitlines()]
    variables = dict(shlex.split(value)[0].split("=", 1) for name, _, value in lines if name == "Environment")
    (command,) = (shlex.split(value) for name, _, value in lines if name == "ExecStart")
    write(box.source(), box.turns())
    subprocess.run(command, env={"HOME": str(box.home), **variables}, check=True, capture_output=True)
    box.assert_current()

    edited = write(
        units / "afterlog-sweep.timer", (units / "afterlog-sweep.timer").read_text().replace("daily", "hourly")
    )
    install(box, "--yes")
    assert "hourly" in edited.read_text()

    box.afterlog("uninstall", "--yes")
    assert [path for path in units.rglob("*") if not path.is_dir()] == []
    calls = (box.top / "systemctl").read_text().splitlines()
    assert calls[1:] == [f"--user {verb} --now afterlog-sweep.timer" for verb in ("enable", "disable")]


@with_systemd
def test_with_no_service_manager_it_says_why_and_gives_a_cron_line(box, file):
    write(box.top / "bin/systemctl", "#!/bin/sh\necho 'no bus here' >&2; exit 1\n")
    said = install(box, "--yes", "--timer")
    assert "not running (systemctl: no bus here)" in said and "@daily" in said


@with_systemd
def test_someone_else_s_timer_stays(box, file):
    unit = write(box.home / ".config/systemd/user/afterlog-sweep.timer", "[Timer]\n")
    assert "left as it is" in install(box, "--yes", "--timer")
    box.afterlog("uninstall", "--yes")
    assert tree(unit.parent) == {unit.name: b"[Timer]\n"} and not (box.top / "systemctl").exists()


def test_the_launchd_agent_s_command_takes_in_every_session(box, file, monkeypatch):
    monkeypatch.setattr("os.environ", dict(box.env))
    daily = timer.Launchd()
    job = plistlib.loads(daily.contents()[0].encode())
    write(box.source(), box.turns())
    variables = {"HOME": str(box.home), "AFTERLOG_ROOT": str(box.root), **job["EnvironmentVariables"]}
    subprocess.run(job["ProgramArguments"], env=variables, check=True, capture_output=True)
    box.assert_current()

    assert daily.start() is None
    domain, agent = f"gui/{os.getuid()}", box.home / "Library/LaunchAgents/afterlog.sweep.plist"
    calls = (box.top / "launchctl").read_text().splitlines()
    assert calls == [f"bootout {domain}/{job['Label']}", f"bootstrap {domain} {agent}"]


def test_awkward_paths_stay_text_in_both_kinds_of_timer(monkeypatch):
    path = '/a b/50%/$HOME/"é"&<x>/afterlog'
    monkeypatch.setattr("afterlog.install.location.program", lambda: path)
    assert plistlib.loads(timer.Launchd().contents()[0].encode())["ProgramArguments"] == [path, "sweep", "--all"]
    assert '"/a b/50%%/$$HOME/\\"é\\"&<x>/afterlog" sweep --all\n' in timer.Systemd().contents()[0]


_KEYS = st.sampled_from(["a", "b", "é", "//"])
_VALUES = st.recursive(
    st.sampled_from([None, 2, "x", "/* ] */"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
)


@settings(derandomize=True, max_examples=400, database=None)
@given(_VALUES, _VALUES, st.sampled_from([None, 2]), st.sampled_from(["\n", " // a, note]\n", " /* { */\n"]))
def test_an_edited_document_holds_the_new_value(old, new, indent, line_end):
    text = json.dumps(old, indent=indent).replace("\n", line_end)
    assert jsonedit.rewritten(text, old) == text
    assert json.loads(jsonedit.without_comments(jsonedit.rewritten(text, new))) == new
