"""Exclusions, rules and known values follow every directory that a session was in."""

import pytest

from sandbox import append, jsonl, tree, write

OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"


def test_a_linked_env_file_gives_its_values(box):
    value = box.known_value()
    (box.project / ".env").symlink_to(write(box.home / "main/.env", f"DB_PASSWORD={value}\n"))
    write(box.source(), box.line("user", f"denied with {value} there"))
    box.capture()
    box.assert_current()


@pytest.mark.parametrize(
    "content",
    [
        'DB_PASSWORD="{}\n',
        'NOTE="open\nDB_PASSWORD={}\nMORE="x"\n',
        'A="open\nDB_PASSWORD={}\nB=it"\n',
        "DB_PASSWORD='{}' x\n",
        "DB_PASSWORD: {}\n",
    ],
)
def test_a_broken_line_of_an_env_file_costs_no_value(box, content):
    value = box.known_value()
    write(box.project / ".env", content.format(value))
    write(box.source(), box.line("user", f"denied with {value} there"))
    box.capture()
    box.assert_current()


def visit(box, directory, text):
    project, box.project = box.project, directory
    line = box.line("user", text)
    box.project = project
    return line


def repository(box, name):
    return write(box.home / name / ".git/HEAD", "ref: refs/heads/main\n").parent.parent


@pytest.mark.parametrize("by", ["a hook", "a sweep"])
@pytest.mark.parametrize("where", ["a short line", "a long line", "a subagent"])
def test_a_visit_to_an_excluded_folder_is_seen(box, by, where):
    private = repository(box, 'cli"ent')
    box.env["AFTERLOG_EXCLUDE"] = str(private)
    write(box.source(), box.turns())
    box.capture()
    visiting = visit(box, private / "src", "client matter " * (200_000 if where == "a long line" else 1))
    if where == "a subagent":
        write(box.side("subagents/agent-a1.jsonl"), visiting)
    else:
        append(box.source(), box.turns() + visiting + box.turns())
    if by == "a hook":
        assert "AFTERLOG_EXCLUDE" in box.hook()
    box.afterlog("sweep", "--all")
    assert not any(b"client matter" in content for content in tree(box.root).values())


@pytest.mark.parametrize(
    "setting",
    ["~/a,~/client", "~/a; ~/client", "~/a ~/client", "~/a: ~/client", "${HOME}/client", "~/cli*", "~/client,"],
)
def test_a_mistyped_exclusion_holds_and_is_reported(box, setting):
    box.project = repository(box, "client")
    box.env["AFTERLOG_EXCLUDE"] = setting
    write(box.source(), box.turns())
    box.wire()
    assert "AFTERLOG_EXCLUDE" in box.hook()
    assert not box.path().exists()
    assert "is no directory" in box.afterlog("status", code=1)


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("AFTERLOG_EXCLUDES=~/project", "AFTERLOG_EXCLUDES is no setting"),
        ("afterlog_exlude=~/project", "afterlog_exlude is no setting"),
        ("AFTERLOG_EXCLUDE=~/project\nAFTERLOG_EXCLUDE=/tmp", "set twice"),
        ("AFTERLOG_EXCLUDE=~/project\nAFTERLOG_EXCLUDE=${AFTERLOG_EXCLUDE}:/tmp\nAFTERLOG_ENGINE=re2", "All is well"),
    ],
)
def test_an_exclusion_that_is_never_read_is_reported(box, lines, complaint):
    box.wire()
    write(box.config / "config.env", lines)
    assert complaint in box.afterlog("status", code=int(complaint != "All is well"))
    warning = box.run("bin/afterlog", "sweep", "--all").stderr.decode()
    assert warning == "" if complaint == "All is well" else complaint in warning


def test_a_relative_exclusion_holds_in_the_home_and_is_reported(box):
    box.project = repository(box, "client")
    box.env["AFTERLOG_EXCLUDE"] = "client"
    write(box.source(), box.turns())
    box.wire()
    assert "AFTERLOG_EXCLUDE" in box.hook()
    assert not box.path().exists()
    (box.top / "client").mkdir()  # where the programs run
    assert "give its full path" in box.afterlog("status", code=1)


def test_an_exclusion_holds_for_the_other_spelling_of_an_accent(box):
    box.project = box.home / "cafe\u0301"
    write(box.source(), box.turns())
    assert "AFTERLOG_EXCLUDE" in box.hook(env={"AFTERLOG_EXCLUDE": "~/caf\u00e9"})


@pytest.mark.parametrize("by", ["a hook", "a sweep"])
def test_the_rules_of_every_project_visited_govern_capture_and_verify(box, by):
    other = repository(box, "other")
    rules = write(other / ".afterlog/pii.json", jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    write(box.source(), box.turns() + visit(box, other, "ACME-123456 and TKT-12345") + box.turns())
    if by == "a hook":
        box.capture()
    else:
        box.afterlog("sweep", "--all")
    assert b"[REDACTED:acme] and TKT-12345" in box.copy()
    write(rules, jsonl({"patterns": {"ticket": {"regex": "TKT-[0-9]{5}"}}}))
    assert "holds a secret: ticket" in box.afterlog("verify", code=1)
    box.afterlog("rescrub")
    assert b"TKT-" not in box.copy()
