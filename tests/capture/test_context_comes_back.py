"""What was stored without its context is done again when the context is there."""

import os

import pytest

from sandbox import SESSION, append, jsonl, tree, write


def missing(box, code=0):
    """What the manifest says, and status too."""
    (status,) = box.json("status", code=code)
    said = box.manifest()["missing_context"]
    assert status["missing_context"] == ([{"session_id": SESSION, "missing": said}] if said else [])
    return said


def test_a_hook_applies_the_environment_that_a_sweep_lacked(box):
    box.wire()
    value = box.known_value()
    write(box.source(), box.line("assistant", f"denied with {value} there"))
    box.afterlog("sweep", "--all")
    assert value.encode() in box.copy() and missing(box) == ["environment"]
    box.capture(env={"DB_PASSWORD": value})
    box.assert_current()
    assert missing(box) == []


@pytest.mark.parametrize("closed", ["prod.env", "."], ids=["the file", "its folder"])
def test_a_sweep_applies_the_env_file_that_a_hook_could_not_read(box, closed):
    box.wire()
    value = box.known_value()
    write(box.project / "prod.env", f"DB_PASSWORD={value}\n")
    (closed := box.project / closed).chmod(0o100)
    if os.geteuid() == 0:  # or it would read anything
        box.wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    box.capture("SessionStart", session_title=f"about {value}")
    assert missing(box, code=1) == ["a .env file"]
    box.afterlog("status", "--clear")

    closed.chmod(0o700)
    assert "run: afterlog sweep" in box.afterlog("status", code=1)
    box.afterlog("sweep")
    box.assert_no_secret()
    assert missing(box) == []


def test_each_work_tree_that_comes_back_brings_its_values_and_rules(box):
    box.wire()
    value, unmounted, deleted = box.known_value(), box.project, box.home / "deleted"
    write(unmounted / ".env", f"DB_PASSWORD={value}\n")
    write(unmounted / ".afterlog/pii.json", jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    write(box.source(), box.line("user", f"try {value} on ACME-123456"))
    box.project = deleted
    append(box.source(), box.turns())
    away = unmounted.rename(box.home / "away")
    box.afterlog("sweep", "--all")
    assert missing(box) == ["environment", "work tree"]

    write(box.config / "pii.json", jsonl({"patterns": {"new": {"regex": "try"}}}))  # that is for rescrub to apply
    away.rename(unmounted)
    box.afterlog("sweep")
    assert b"try [REDACTED:known-value] on [REDACTED:acme]" in box.copy()
    assert missing(box) == ["environment", "work tree"]
    before = tree(box.root)
    box.afterlog("sweep")
    assert tree(box.root) == before


def test_a_folder_that_was_left_still_gives_its_values(box):
    value = box.known_value()
    write(box.project / ".git/HEAD", "ref: refs/heads/main\n")
    backend = write(box.project / "backend/.env", f"DB_PASSWORD={value}\n").parent
    for directory in (box.project, backend):
        box.capture("PostToolUse", cwd=str(directory))
    box.capture("PostToolUse", tool_response=f"denied with {value} there")
    box.assert_no_secret()


def test_a_value_that_is_put_into_an_env_file_later_is_masked_when_the_session_ends(box):
    value = box.known_value()
    write(box.source(), box.line("user", f"try {value} now"))
    box.capture()
    assert value.encode() in box.copy()
    write(box.project / ".env", f"DB_PASSWORD={value}\n")
    box.capture("SessionEnd")
    assert b"try [REDACTED:known-value] now" in box.copy()
    box.assert_no_secret()
