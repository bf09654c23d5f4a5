"""hooks/git-guard."""

import json

import pytest

from afterlog.git_guard.staging import blanket_staging
from sandbox import write

ON = {"AFTERLOG_GIT_GUARD": "1"}
DENIED = r"""
git add .
git add -A
git add --all
git add -vA src
git add -- ./
git add '.'
git add :/
git add *
git add -u
git stage .
git commit -a
git commit -am "fix"
git commit -m fix --all
git commit -m fix -sa
git commit -m fix .
git -C d add -A
git -c a=b --no-pager --git-dir x add .
x && git add .;
x||git add .
(cd d; git add .)
{ git add .; }
if true; then git add -A; fi
A=1 env -u B /usr/bin/git add .
sudo -u bob timeout 5 git add .
git add . >/dev/null 2>&1
2>/dev/null git add .
echo "$(git add .)"
echo `git add .`
bash -lc 'git add -A'
eval "git add ."
g\it "add" -A
echo a#b; git add .
git add \⏎ -A
echo hi # a comment⏎git add .
cat <<EOF⏎it's text⏎EOF⏎git add .
git commit -m "$(cat <<'EOF'⏎it's (a fix⏎EOF⏎)" -a
"""
ALLOWED = r"""
git add a.py ./b .gitignore ../c
git add -u src
git add -- -A
git add --dry-run .
git commit -m "git add ."
git commit -m -a
git commit -m"-a all"
git commit -mall
git commit --message --all
git commit --amend --allow-empty
git commit -F -a
git -C . add a
git log --all
git diff . && git branch -a
echo git add .
echo "x && git add ."
echo 'a; git commit -a'
echo \; git add .
echo '$(git add .)'
ls # then; git add .
grep -r "git add -A" .
sudo echo git add .
git add a > .
cat <<-EOF > notes⏎git add .⏎EOF
git commit -m "$(cat <<'EOF'⏎Stop using "⏎git add .⏎EOF⏎)"
echo "unclosed; git add .
git
"""


def scripts(text):
    return [script.replace("⏎", "\n") for script in text.strip().split("\n")]


@pytest.mark.parametrize("script", scripts(DENIED))
def test_blanket_staging_is_found(script):
    assert blanket_staging(script).startswith("git ")


@pytest.mark.parametrize("script", scripts(ALLOWED))
def test_named_paths_and_mere_mentions_are_not(script):
    assert blanket_staging(script) is None


def test_deep_nesting_is_no_trouble():
    assert blanket_staging("$(" * 50_000 + "git add .") == "git add ."


def guard(box, command="git add -A", env=None, **fields):
    payload = box.payload("PreToolUse", **{"tool_name": "Bash", "tool_input": {"command": command}, **fields})
    return box.run("hooks/git-guard", stdin=payload, env=env).stdout


def test_it_denies_through_the_permission_decision(box):
    decision = json.loads(guard(box, env=ON))["hookSpecificOutput"]
    assert (decision["hookEventName"], decision["permissionDecision"]) == ("PreToolUse", "deny")
    assert "Name the paths" in decision["permissionDecisionReason"]


def test_it_is_silent_on_anything_else(box):
    assert guard(box, "git add a", ON) == guard(box, env=ON, tool_name="Other") == guard(box, 7, ON) == b""
    assert box.run("hooks/git-guard", stdin=b"{git", env=ON).stdout == b""


@pytest.mark.parametrize(
    "text", ["AFTERLOG_GIT_GUARD=1", "\ufeffAFTERLOG_GIT_GUARD=1\r\n", 'export AFTERLOG_GIT_GUARD = "on" # x\n']
)
def test_config_env_turns_it_on_and_the_environment_wins(box, text):
    write(box.config / "config.env", text)
    assert b"deny" in guard(box)
    assert guard(box, env={"AFTERLOG_GIT_GUARD": "0"}) == b""


@pytest.mark.parametrize("text", ["", "AFTERLOG_GIT_GUARD=0\n", "# AFTERLOG_GIT_GUARD=1\n", "AFTERLOG_GIT_GUARD=10\n"])
def test_while_off_it_starts_no_program(box, text):
    write(box.config / "config.env", text)
    box.wrapper = ["strace", "-f", "-e", "trace=execve", "-o", box.top / "trace"]
    assert guard(box) == b""
    assert (box.top / "trace").read_text().count("execve(") == 1
