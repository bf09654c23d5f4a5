"""Which writes the shield denies."""

import random

import pytest

from afterlog import agents, state
from afterlog.policy import rulecache
from afterlog.shield.call import Call
from afterlog.shield.writes import denial
from fakes import expand

M = "[REDACTED:github-token]"
TOKEN = expand("ghp_{alnum:36}", random.Random(2))


def edit(old, new, path="conf"):
    return "claude", "Edit", {"file_path": path, "old_string": old, "new_string": new}


def whole(content, path="conf"):
    return "claude", "Write", {"file_path": path, "content": content}


def shell(command):
    return "claude", "Bash", {"command": command}


def patch(*rows):
    return "codex", "apply_patch", {"command": "\n".join(["*** Begin Patch", *rows, "*** End Patch"])}


def piped_patch(*rows, to="apply_patch"):
    return "codex", "Bash", {"command": f"{to} <<'EOF'\n{patch(*rows)[2]['command']}\nEOF"}


ECHO, SED = f"echo 'key = {M}'", f"sed -i 's/key.*/key = {M}/'"
DENIED = [
    whole(f"debug = 0\nkey = {M}\n"),
    whole(f"renamed: '{M}'"),
    whole("key = [REDACTED:misremembered]"),
    *(whole(f"key = {M}", path) for path in ("link", "windows", "sp ace", "~/conf")),
    whole(f"key = {M}\n", "mixed"),
    edit(f"key = {M}", f"api_key = {M}"),
    edit(f"key = {TOKEN}", f"key = {M}"),
    edit(f"debug = 1\nkey = {TOKEN}", f"key = {M}", "windows"),
    ("claude", "MultiEdit", {"file_path": "conf", "edits": [{"old_string": M, "new_string": f"'{M}'"}]}),
    ("claude", "NotebookEdit", {"notebook_path": "book", "new_source": f"key = '{M}'"}),
    ("gemini", "replace", {"file_path": "conf", "old_string": f"key  = {M}", "new_string": f"key={M}"}),
    ("gemini", "run_shell_command", {"command": f"echo 'key = {M}' >conf"}),
    shell(f"cat > 'sp ace' <<EOF\nkey = {M}\nEOF"),
    shell(f"echo 'key = {M}' | tee conf"),
    shell(f"sed -i 's/key.*/key = {M}/' conf"),
    patch("*** Update File: conf", "@@", " debug = 1", f"-key = {M}", f"+api_key = {M}"),
    patch("*** Add File: new", "+hello", "*** Add File: conf", f"+key = {M}"),
    patch("*** Update File: conf", "*** Move to: new", "@@", f"-key = {M}", f"+api_key = {M}"),
    patch("*** Add File: new", "+*** End Patch", "*** Add File: conf", "+*** Begin Patch", f"+key = {M}"),
    piped_patch("*** Add File: conf", f"+key = {M}"),
    piped_patch("*** Add File: env", f"+key = {M}", to="cd api && apply_patch"),
    ("gemini", "run_shell_command", {"command": f"{ECHO} > env", "dir_path": "api"}),
    shell(f"cd api && {ECHO} > env"),
    shell(f'cd ~/api && bash -c "{SED} env"'),
    shell(f"{ECHO} | tee new conf"),
    shell(f"{ECHO} > sp\\ ace"),
    shell(f"{ECHO} > '$id'"),
    shell(f"sed -i '\ns/key.*/key = {M}/\n' conf"),
    *(
        shell(f"{before}; {ECHO} > conf")
        for before in (
            *("(cd api && make)", "x=$(cd api; pwd)", "sh -c 'cd api'", "cd api; cd -", "cd api; cd"),
            *("pushd api; cd /; popd", 'cd "$TOP"', 'cd api; cd "$(git rev-parse --show-toplevel)"', "cd missing"),
        )
    ),
    shell(f"{ECHO} | sudo -n tee conf"),
    shell(f"bash <<'EOF'\ncd api\n{ECHO} > env\nEOF"),
    shell(f'docker exec app sh -c "{ECHO} > conf"'),
    shell(f"cat <<'EOF' | bash\n{ECHO} > conf\nEOF"),
    shell(f'bash <<< "{ECHO} > conf"'),
    shell(f'echo "{ECHO} > conf" | sh'),
    shell(f'su -c -- "{ECHO} > conf"'),
    shell(f"mask=$((1<<2))\n{ECHO} > conf"),
    shell(f"find . -name conf -exec {SED} {{}} +"),
    shell(f"echo conf | xargs {SED}"),
    shell(f"for file in conf; do {SED} $file; done"),
    shell(f"value='{M}'; sed -i \"s/key.*/key = $value/\" conf"),
    shell(f"sed --expression='s/key.*/key = {M}/' --in-place conf"),
    shell(f"perl -0777pi -e 's/key.*/key = {M}/' conf"),
]
ALLOWED = [
    whole("debug = 0\n"),
    whole(f"A key reads {M}.", "new"),
    whole(f"A key now reads {M}.", "manual"),
    whole(f"# A key reads {M}.\nkey = {TOKEN}"),
    whole(f"key = {M}", "/dev/null"),
    whole(f"key = {M}", "."),
    edit("debug = 1", "debug = 0"),
    edit("debug = 1", f"# shown as {M}\ndebug = 1"),
    edit(f"A key reads {M}.", f"A masked key reads {M}.", "mixed"),
    ("claude", "NotebookEdit", {"notebook_path": "book", "new_source": M, "edit_mode": "insert"}),
    ("claude", "Write", {"file_path": 7, "content": [M]}),
    shell(f"grep -F '{M}' conf 2>&1 >/dev/null"),
    shell(f"echo '# as {M}' >>conf; echo '# as {M}' | tee -a conf"),
    patch("*** Update File: conf", "@@", "-debug = 1", f"+# shown as {M}"),
    patch("*** Update File: mixed", "@@", f"-A key reads {M}.", f"+One reads {M}."),
    patch("*** Update File: conf", "@@", f"+# shown as {M}"),
    patch("*** Update File: mixed", "@@", f"-A key reads {M}.", f"+One reads {M}.", "@@", "-debug = 1", "+debug = 0"),
    edit("", f"# shown as {M}"),
    piped_patch("*** Update File: conf", "@@", "-debug = 1", f"+# shown as {M}"),
    piped_patch("*** Add File: conf", f"+key = {M}", to="cd api && apply_patch"),
    piped_patch("*** Add File: conf", f"+key = {M}", to="cat > apply_patch.md"),
    shell(f"cd api && {ECHO} > conf"),
    shell(f"(cd api); ({ECHO} > env)"),
    shell(f"cat > new <<'EOF'\nNever run {ECHO} > conf\nEOF"),
    shell(f"{ECHO} | tee new --append conf; {ECHO} &>> conf"),
    shell(f"{ECHO} >&2"),
    shell(f"cp conf new; touch conf; grep -F '{M}' new"),
    shell(f"cd api && sed -i s/1/0/ env && grep -F '{M}' env"),
    shell(f"sed -i s/1/$n/ conf\n{SED} $manual"),
]


@pytest.fixture(scope="module")
def is_denied(tmp_path_factory):
    home, conf = tmp_path_factory.mktemp("writes"), f"debug = 1\nkey = {TOKEN}\n"
    files = {"conf": conf, "sp ace": conf, "manual": f"A key reads {M}.\n", "mixed": f"A key reads {M}.\n{conf}"}
    files |= {"api/env": conf, "$id": conf, "2": conf}
    (home / "api").mkdir()
    for name, text in (files | {"book": f'{{"cells": [{{"source": ["key = \'{TOKEN}\'"]}}]}}'}).items():
        (home / name).write_text(text)
    (home / "windows").write_text(conf, "utf-16", newline="\r\n")
    (home / "link").symlink_to("conf")

    def is_denied(agent, name, given):
        tool = agents.get(agent).shielding({"tool_name": name, "tool_input": given})
        answer = denial(tool, Call("session", "", [str(home)]))
        assert TOKEN not in str(answer)
        return bool(answer)

    with pytest.MonkeyPatch.context() as patched:
        patched.setenv("HOME", str(home))
        patched.setenv("AFTERLOG_ENGINE", "re2")
        patched.setattr(state, "_key", b"k" * 32)
        patched.setattr(rulecache, "_loaded", None)
        yield is_denied


@pytest.mark.parametrize("call", DENIED, ids=range(len(DENIED)))
def test_a_marker_may_not_take_the_place_of_a_secret(is_denied, call):
    assert is_denied(*call), call


@pytest.mark.parametrize("call", ALLOWED, ids=range(len(ALLOWED)))
def test_other_writes_go_through(is_denied, call):
    assert not is_denied(*call), call
