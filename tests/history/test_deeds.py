"""Which files a session changed and which commits it made: list --file, --commit and --branch, and show --summary."""

import json

import pytest

from afterlog import agents
from afterlog.agents import records
from afterlog.agents.records import Message
from afterlog.history.deeds import Deeds
from drivers import DRIVERS, Claude
from sandbox import SESSION, write

PATCH = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** Delete File: /c\n*** End Patch"


class Stub:
    summary = {"cwd": "~/p"}

    def __init__(self, agent):
        self.agent = agents.get(agent)


def done(given, tool="Bash", agent="claude", output="", has_failed=False):
    deeds, result = Deeds(Stub(agent)), Message(records.RESULT, output, None, "k")
    result.has_failed = has_failed
    deeds.note(1, records.call(tool, {"command": given} if tool == "Bash" else given, None, "k"))
    assert not deeds.changes
    deeds.note(2, result)
    return deeds


@pytest.mark.parametrize(
    ("script", "paths"),
    [
        ("cat a b | grep 'x > y' 2>&1 >/dev/null; sed -n 1p c; echo rm d", []),
        ("cat > 'a b' <<'EOF'\nrm c\nEOF\necho x >> ../d", ["~/p/a b", "~/d"]),
        ("cd sub && sed -i '' s/a/b/ one two; cd /tmp; make | tee -a log", ["~/p/sub/one", "~/p/sub/two", "/tmp/log"]),
        ("git -C sub mv a b; cp c d/; sudo rm -f ~/e $F *.o", ["~/p/sub/b", "~/p/sub/a", "~/p/d/c", "~/e"]),
        ("bash -c 'perl -pi -e s/a/b/ x'", ["~/p/x"]),
        ("(cd a && touch b); touch c; pushd d; touch e; popd; touch f", ["~/p/a/b", "~/p/c", "~/p/d/e", "~/p/f"]),
    ],
)
def test_what_a_script_changes(script, paths):
    assert list(done(script).changes) == paths
    assert done(script, has_failed=True).changes == {}


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("apply_patch", PATCH),
        ("apply_patch", {"input": PATCH}),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF"]}),
        ("exec", f"await tools.apply_patch({json.dumps(PATCH)})"),
        ("exec", 'await tools.exec_command({cmd: "touch a b /c"})'),
    ],
)
def test_codex_edits_in_several_ways(tool, given):
    assert list(done(given, tool, "codex").changes) == ["~/p/a", "~/p/b", "/c"]


@pytest.mark.parametrize(
    ("script", "paths"),
    [
        ("cd sub && apply_patch <<'E'\n{}\nE", ["~/p/sub/a", "~/p/sub/b", "/c"]),
        ("cat <<'E' | apply_patch\n{}\nE", ["~/p/a", "~/p/b", "/c"]),
        ("apply_patch \"$(cat <<'E'\n{}\nE\n)\"", ["~/p/a", "~/p/b", "/c"]),
        ("apply_patch '{}'", ["~/p/a", "~/p/b", "/c"]),
        ("cat > notes <<'E'\nGive apply_patch this:\n{}\nE", ["~/p/notes"]),
    ],
)
def test_a_patch_in_a_script_counts_where_it_is_applied(script, paths):
    assert list(done({"cmd": script.format(PATCH)}, "exec_command", "codex").changes) == paths


@pytest.mark.parametrize(
    ("script", "output", "commits"),
    [
        ("git commit -m One", "[main (root-commit) 0123abc] One\n 1 file", [("0123abc", "One", True)]),
        ("git commit -qam \"$(cat <<'EOF'\nIt's (one)\n\nBody\nEOF\n)\" && git push", "", [(None, "It's (one)", True)]),
        ("git -C x commit -q -F - <<EOF && git log\nOne\nEOF", "", [(None, "One", True)]),
        ('git commit -q --message=One; git commit -qm "$TWO"', "", [(None, "One", True), (None, None, True)]),
        ("git commit --amend --no-edit -q", "", [(None, None, True)]),
        ("./release", "[main 0123abc] One", [(None, "One", False)]),
        ("git log --grep commit; echo git commit -m x; git commit --dry-run", "", []),
    ],
)
def test_what_a_script_commits(script, output, commits):
    assert [(c.sha, c.subject, c.is_likely) for c in done(script, output=output).commits] == commits


def git(box, *arguments, at=0, place=None):
    times = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{1_790_000_000 + at} +0200")
    identity = ("-c", "user.name=a", "-c", "user.email=a@b")
    return box.run("/usr/bin/env", "git", "-C", place or box.project, *identity, *arguments, env=times).stdout.decode()


def listed(box, *options):
    return sorted(row["session_id"][:8] for row in box.json("list", *options))


def test_the_sessions_that_changed_a_file(box):
    git(box, "init", "-q", place=box.top)  # where the commands run
    git(box, "commit", "--allow-empty", "-m.", place=box.top)
    box.project = box.top
    for number, driver in enumerate(DRIVERS.values()):
        agent = driver(box, f"{number}{SESSION[1:]}")
        edits = agent.edit("src/pool.py", "a", "b") + agent.edit("denied.py", "a", "b", has_failed=True)
        agent.begin(agent.prompt("See notes.md"), agent.run("cat notes.md"), edits)
    for name, place in (("clone", box.tmp / "clone"), ("stranger", box.tmp / "other")):
        git(box, *(("clone", box.top) if name == "clone" else ("init",)), place, place=box.tmp)
        git(box, "commit", "--allow-empty", f"-m{name}", place=place)
        box.project = place
        (agent := Claude(box, name)).begin(agent.prompt("Go"), agent.edit("src/pool.py", "a", "b"))
        agent.go_on(agent.edit("docs/notes.md", "a", "b"))
    box.afterlog("sweep", "--all")
    write(box.top / "notes.md", "")
    expected = [*(f"{number}{SESSION[1:8]}" for number in range(len(DRIVERS))), "clone"]
    assert listed(box, "--file", "src/pool.py") == listed(box, "--file", f"{box.top}/src/") == expected
    assert listed(box, "--file", "pool.py") == [*expected, "stranger"]
    assert listed(box, "--file", "notes.md") == listed(box, "--file", "denied.py") == []
    assert len(listed(box, "--file", "src", "--agent", "claude", "-n", "1")) == 1


def test_the_session_that_made_a_commit(box):
    git(box, "init", "-q", place=box.top)
    box.project, made = box.top, {}
    for name, at, subject in [
        ("loud", 100, "Fix"),
        ("quiet", 1000, "Fix"),
        ("by-file", 2000, "Other"),
        ("hand", 3000, "Fix"),
    ]:
        git(box, "commit", "--allow-empty", f"-m{subject}", at=at + 2)
        made[name] = git(box, "rev-parse", "HEAD").strip()
    for name, at, script, output in [
        ("loud", 100, "git commit -m Fix", f"[main {made['loud'][:7]}] Fix"),
        ("quiet", 1000, "git commit -qm Fix", ""),
        ("beside", 1000, "git commit -qm 'Something else'", ""),
        ("by-file", 2000, "git commit -qF message", ""),
        ("reader", 3000, "git log", " ".join(made.values())),
    ]:
        (agent := Claude(box, name, count=at)).begin(agent.prompt("Commit"), agent.run(script, output))
        agent.go_on(agent.reply("Done.").replace(b'"cwd"', b'"gitBranch":"%s","cwd"' % name.encode()))
    box.afterlog("sweep", "--all")
    assert {name: listed(box, "--commit", sha) for name, sha in made.items()} == {
        "loud": ["loud"],
        "quiet": ["quiet"],
        "by-file": ["by-file"],
        "hand": [],
    }
    box.run(
        "/usr/bin/env",
        "git",
        "-c",
        "user.name=b",
        "-c",
        "user.email=b@b",
        "cherry-pick",
        "--allow-empty",
        "--keep-redundant-commits",
        "HEAD~2",
    )
    assert listed(box, "--commit", "HEAD") == listed(box, "--branch", "quiet") == ["quiet"]
    assert b"no commit of this repository" in box.run("bin/afterlog", "list", "--commit=--all", code=1).stderr


@pytest.mark.parametrize("name", DRIVERS)
def test_a_summary(box, name):
    agent = DRIVERS[name](box)
    work = agent.prompt("Mend\nthe pool"), agent.edit("pool.py", "a", "b"), agent.run("git commit -qm Mend")
    agent.begin(*work, agent.run("git commit -m Not", "hook failed", has_failed=True), agent.turn("Thanks", "Done."))
    agent.capture()
    write(box.config / "prices.json", json.dumps({"mock-*": {"input_mtok": 1e4, "output_mtok": 1e5}}))
    assert box.afterlog("show", "last", "--summary").split("\n\n")[1:] == [
        "Prompts\n  #1     Mend the pool\n  #8     Thanks",
        "Changed files\n  #2     pool.py",
        "Commits\n  #4     Mend",
        "Cost\n  ~$1.00 for 37 tokens, estimated at list prices\n",
    ]
    (summary,) = box.json("show", "last", "--summary")
    assert (summary["files"], summary["estimated_cost_usd"]) == ([{"path": "~/project/pool.py", "messages": [2]}], 1)
