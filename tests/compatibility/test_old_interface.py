"""Every program, verb, flag, setting, exit code, rule id and JSON field of the first release is still there."""

import pytest

from compatibility import effects, frozen, interface, story
from compatibility.frozen import FIXTURE
from sandbox import TRANSCRIPT, records, tree

SETTINGS = frozen.recorded("settings")


@pytest.mark.parametrize("tour", [interface.programs, interface.filters, interface.verbs])
def test_nothing_is_gone(box, tour):
    assert sorted(set(frozen.recorded("interface")[tour.__name__]) - tour(box)) == []


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_setting_does_what_it_did(box, setting):
    seen = effects.observe(box, setting)
    assert {name: seen.get(name) for name in SETTINGS[setting]} == SETTINGS[setting]


@pytest.mark.parametrize(
    ("pipe", "stages"),
    [("job", ["guarded-read", "redact", "store"]), ("raw", ["redact", "store"]), ("sealed", ["store"])],
)
def test_what_its_filters_wrote_is_accepted(box, pipe, stages):
    story.move_in(box)
    frozen.unpack("home", box.home)
    data = frozen.thaw((FIXTURE / "pipes" / pipe).read_bytes())
    if pipe != "sealed":  # its paths must lead to this sandbox
        data = data.replace(frozen.HOME, bytes(box.home))
    for stage in stages:
        data = box.run(f"bin/{stage}", stdin=data).stdout

    stored, expected = tree(box.root / story.CLAUDE), tree(FIXTURE / "archive" / story.CLAUDE)
    for name in ("agents/a1.transcript.jsonl", "agents/a1.meta.json", "tool-results/out.txt", "tool-results/shot.png"):
        assert stored[name] == expected[name]
    # The rescrub is not in these pipes.
    assert stored[TRANSCRIPT].replace(story.RESCRUBBED.encode(), b"[REDACTED:known-value]") == expected[TRANSCRIPT]
    assert [event["reason"] for event in records(stored["_claude_SessionEnd.jsonl"])] == ["other"]
