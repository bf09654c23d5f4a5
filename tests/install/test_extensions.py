"""install and uninstall for the agents that load an extension. `make e2e` has the real clients load them."""

import re
import shutil
import subprocess
import sys

import pytest

from afterlog.base import yamledit
from afterlog.base.errors import Refused
from sandbox import records, tree, write

FILES = {
    "pi": ".pi/agent/extensions/afterlog.js",
    "opencode": ".config/opencode/plugins/afterlog.js",
    "hermes": ".hermes/plugins/afterlog/__init__.py",
}
ENABLED = ("plugins", "enabled")
# A program that prompts in three sessions, one after the other, as the client would tell our plugin.
SWITCHES = {
    "hermes": (
        [sys.executable, "plugin.py"],
        """
for session in "aba":
    _prompt(session, "cli")
""",
    ),
    "opencode": (
        [shutil.which("node"), "plugin.mjs"],
        """
const hooks = await Afterlog({ directory: "/" });
for (const sessionID of "aba") {
  await hooks["chat.message"]({ sessionID }, { parts: [] });
  await hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
}
""",
    ),
}


def install(box, agent, *flags, code=0):
    done = box.run("bin/afterlog", "install", "--yes", "--no-sweep", "--agent", agent, *flags, code=code)
    return (done.stdout + done.stderr).decode()


def theirs(box):
    return {name: data for name, data in tree(box.home).items() if "state/" not in name and ".bak" not in name}


@pytest.mark.parametrize("agent", FILES)
def test_twice_is_once_and_uninstall_leaves_nothing(box, agent):
    write(box.home / ".hermes/config.yaml", "# Mine.\nmodel: x  # also mine\n")
    install(box, "claude")
    before = theirs(box)
    install(box, agent, "--dry-run")
    assert theirs(box) == before

    install(box, agent)
    assert '/hooks/capture"' in (box.home / FILES[agent]).read_text()
    assert "Already installed" in install(box, agent)
    assert box.json("status")[0]["agents"][agent] in (["its extension"], ["its plugin"])
    box.afterlog("uninstall", "--yes", "--agent", agent)
    assert theirs(box) == before


def test_each_profile_of_hermes_is_wired_by_itself(box):
    install(box, "hermes")
    profile = write(box.home / ".hermes/profiles/work/config.yaml", "model: x\n").parent
    assert "profiles/work" in box.json("status")[0]["notes"][0]
    install(box, "hermes")
    assert (profile / "plugins/afterlog/__init__.py").exists() and "afterlog" in (profile / "config.yaml").read_text()
    assert box.json("status")[0]["notes"] == []
    box.afterlog("uninstall", "--yes")
    assert (profile / "config.yaml").read_text() == "model: x\n" and not (profile / "plugins/afterlog").exists()


@pytest.mark.parametrize("agent", SWITCHES)
def test_a_prompt_in_another_session_ends_the_one_that_was_left(box, agent):
    (program, name), script = SWITCHES[agent]
    if not program:
        pytest.skip("needs node")
    install(box, agent)
    hook = write(box.top / "hook", "#!/bin/sh\n{ cat; echo; } >>events\n")
    hook.chmod(0o755)
    write(box.top / name, re.sub('HOOK = ".*"', f'HOOK = "{hook}"', (box.home / FILES[agent]).read_text()) + script)
    subprocess.run([program, name], cwd=box.top, env=box.env, check=True)
    events = [(event["hook_event_name"], event["session_id"]) for event in records((box.top / "events").read_bytes())]
    told = [f"{event.removeprefix('Session')} {session}" for event, session in events if event.startswith("Session")]
    assert told == ["Start a", "End a", "Start b", "End b", "Start a"]


def test_a_file_that_the_user_has_made_their_own_stays(box):
    own = write(box.home / FILES["pi"], "// Mine.\n")
    install(box, "pi")
    box.afterlog("uninstall", "--yes")
    assert own.read_text() == "// Mine.\n"


def test_status_finds_a_hook_that_is_gone_and_a_plugin_that_is_off(box):
    install(box, "hermes")
    plugin = box.home / FILES["hermes"]
    plugin.write_text(plugin.read_text().replace("/hooks/capture", "/gone/capture"))
    assert "which is not there" in box.json("status", code=1)[0]["problems"][0]
    write(box.home / ".hermes/config.yaml", "plugins: {enabled: [afterlog], disabled: [afterlog]}\n")
    assert "plugins.disabled lists it" in box.json("status", code=1)[0]["problems"][0]


def test_settings_that_are_broken_or_managed_are_left_alone(box):
    settings = write(box.home / ".hermes/config.yaml", f"key: {box.secret()}\nmodel: [\n")
    said = install(box, "hermes", code=1)
    assert "config.yaml is not valid YAML, at line 3" in said and "ghp_" not in said
    assert not (box.home / FILES["hermes"]).exists()

    write(settings, "model: x\n").chmod(0o444)
    assert "+    - afterlog" in install(box, "hermes", code=1)
    assert settings.read_text() == "model: x\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a comment.\n",
        "naïve: café ☕ # a comment\n",
        "plugins:\n  disabled: [x]\nlast: 1\n",
        "plugins:\n  enabled:\n  - one # mine\n  - two\nlast: 1\n",
        "plugins:\n    enabled:\n        - one\n",
        "plugins:\n  enabled: [one, 'two']\n",
        "{plugins: {enabled: [one]}, last: 1}\n",
        "{last: 1}\n",
    ],
)
def test_a_list_gains_a_word_and_gives_back_the_same_text(text, newline):
    text = text.replace("\n", newline)
    edited = yamledit.with_item(text, ENABLED, "afterlog")
    assert yamledit.items(edited, ENABLED) == ["afterlog", *yamledit.items(text, ENABLED)]
    assert yamledit.without_item(edited, ENABLED, "afterlog") == text


@pytest.mark.parametrize(
    "text", ["a: 1", "plugins:\n", "plugins: {}\n", "plugins:\n  enabled: []\n", "plugins: null\n"]
)
def test_an_empty_list_or_a_last_line_with_no_end_gains_one_too(text):
    edited = yamledit.with_item(text, ENABLED, "afterlog")
    assert yamledit.items(edited, ENABLED) == ["afterlog"]
    assert "afterlog" not in yamledit.without_item(edited, ENABLED, "afterlog")


@pytest.mark.parametrize("text", ["plugins: off\n", "- a list\n", "a: &both [x]\nplugins:\n  enabled: *both\n"])
def test_an_edit_that_would_change_anything_else_is_refused(text):
    with pytest.raises(Refused, match="cannot edit"):
        yamledit.with_item(text, ENABLED, "afterlog")
