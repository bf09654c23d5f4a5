"""How show lays a conversation out, and the parts of one that show and grep give."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterlog.commands import fitting
from afterlog.commands.telling import wrapped
from drivers import DRIVERS, Claude
from sandbox import SESSION, write


def body(box, *options, env=None):
    return box.afterlog("show", "last", *options, env=env).split("\n", 3)[3].splitlines()


@pytest.mark.parametrize("name", DRIVERS)
def test_an_edit_is_a_diff(box, name):
    agent = DRIVERS[name](box)
    refused = agent.edit("b.py", "never", "made", has_failed=True)
    agent.begin(agent.prompt("Go"), agent.reply(" \n"), agent.edit("a.py", "old\x1b[2J", "new"), refused)
    agent.capture()
    shown = [line.split() for line in body(box)[2:]]
    assert [words[1:] for words in (shown[0], shown[3])] == [[shown[0][1], "a.py", "#2"], [shown[0][1], "b.py", "#4"]]
    assert shown[1:3] == [["-old\\x1b[2J"], ["+new"]] and [words[0] for words in shown[4:]] == ["failed"]
    assert "```diff\n-old\\x1b[2J\n+new\n```" in box.afterlog("show", "last", "--markdown")
    rows = box.json("show", "last")
    assert [(row["message"], row["failed"]) for row in rows] == [(1, None), (2, None), (3, False), (4, None), (5, True)]
    assert rows[1]["call_id"] == rows[2]["call_id"] != rows[3]["call_id"] and "a.py" in str(rows[1]["input"])


def test_a_script_that_carries_a_patch_unfolds_whole(box):
    patch = "*** Begin Patch\n*** Add File: a.py\n+new\n*** End Patch"
    (agent := DRIVERS["codex"](box)).begin(agent.prompt("Go"), agent.run(f"apply_patch <<'E'\n{patch}\nE\nmake test"))
    agent.capture()
    assert body(box)[2:] == ["  ▸ exec_command  a.py  #2", "      +new", "    result  Process exited with code 0"]
    assert "      make test" in body(box, "--full")


def test_results_stand_below_their_calls(box):
    calls = [
        {"type": "tool_use", "id": n, "name": "Bash", "input": {"command": f"echo {n}", "timeout": 5}} for n in "abcd"
    ]
    results = [
        {"type": "tool_result", "tool_use_id": n, "content": text}
        for n, text in (("c", ""), ("b", "B"), ("a", "A\nA2"))
    ]
    write(box.source(), box.line("user", "Go") + box.line("assistant", calls) + box.line("user", results))
    box.capture()
    assert [line.strip() for line in body(box)[2:]] == [
        "▸ Bash  echo a  #2",
        "result  A  (+1 line)",
        "▸ Bash  echo b  #3",
        "result  B",
        "▸ Bash  echo c  #4",
        "▸ Bash  echo d  #5",
    ]
    assert box.json("show", "last", "--range", "2")[0]["input"] == {"command": "echo a", "timeout": 5}
    assert "echo a" in box.afterlog("show", "last", "--range", "8:") and "      A2" in body(box, "--around", "8")


def test_a_part_of_a_conversation(box):
    (agent := Claude(box)).begin(*(agent.turn(f"ask{n} " + "word " * 9000, f"answer{n}") for n in range(10)))
    agent.capture()

    def numbers(*options):
        return [row["message"] for row in box.json("show", "last", *options)]

    assert numbers("--range", "3:5") == [3, 4, 5] and numbers("--range", "19:") == [19, 20]
    assert numbers("--around", "2") == [*range(1, 8)]
    (found,) = box.json("search", "answer7")
    assert box.json("show", "last", "--around", str(found["message"]))[5]["text"] == "answer7"
    brief = body(box, "--around", "9", "--brief", env={"COLUMNS": "50"})
    assert max(map(len, brief)) <= 50 and 8000 < len("".join(brief)) < 10_000
    assert b"only 20 messages" in box.run("bin/afterlog", "show", "last", "--around", "21", code=1).stderr
    for misuse in (["--range", "5:3"], ["--range", "x"], ["--raw", "--around", "1"]):
        box.afterlog("show", "last", *misuse, code=2)


@settings(max_examples=200, derandomize=True, database=None)
@given(st.lists(st.text("ab-数é", min_size=1, max_size=30), max_size=30), st.integers(30, 90))
def test_wrapping_loses_nothing_and_breaks_only_a_word_that_fits_no_row(words, room):
    rows = list(wrapped(" ".join(words), "  ", room))
    assert all(fitting.width(row) <= room for row in rows)
    assert "".join("".join(rows).split()) == "".join(words)
    if all(fitting.width(word) <= room - 4 for word in words):
        assert " ".join(rows).split() == words


def test_grep_takes_context_speakers_and_sessions(box):
    for name in (SESSION, "other"):
        (agent := Claude(box, name)).begin(agent.turn("a hit", "1\n2\nhit\n3\nhit\n4\n5\n6\nhit"))
    box.afterlog("sweep", "--all")
    hits = box.json("grep", "-C", "2", "--speaker", "assistant", "hit", "6b")
    assert [(hit["before"], hit["after"]) for hit in hits] == [(["1", "2"], ["3"]), ([], ["4", "5"]), (["6"], [])]
    assert box.afterlog("grep", "-C1", "hit", "other", "--limit", "2").splitlines()[-3:] == [
        "    2",
        "  > hit",
        "    3",
    ]
    assert [hit["speaker"] for hit in box.json("grep", "--speaker", "user", "hit", "6b", "other")] == ["user"] * 2
    box.afterlog("grep", "hit", "nobody", code=2)
