"""What is particular to pi: a tree of entries, forks, and signed thinking."""

import pytest

from drivers import OUTPUT_TOKENS, Pi
from sandbox import SESSION, jsonl, records, write

OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"
WENT_BACK = "Went back to an earlier point of the session."


def test_every_branch_is_shown_and_the_name_is_the_title(box):
    agent = Pi(box)
    first, left = agent.turn("Begin", "Begun."), agent.turn("Left", "Went left.")
    agent._parent = records(first)[-1]["id"]
    agent.begin(first, left, agent.turn("Right", "Went right."), jsonl({"type": "session_info", "name": "Paths"}))
    agent.capture()
    said = [message["text"] for message in box.json("show", SESSION)]
    assert said == ["Begin", "Begun.", "Left", "Went left.", WENT_BACK, "Right", "Went right."]
    assert box.json("list")[0]["title"] == "Paths"


def test_a_fork_is_charged_only_for_its_own_replies(box):
    parent, fork = Pi(box), Pi(box, OTHER, 9)
    parent.begin(shared := parent.turn("Hello", "Hi."))
    write(fork.source, jsonl(records(fork.header())[0] | {"parentSession": "x"}) + shared + fork.turn("More", "Yes."))
    box.afterlog("sweep", "--all")
    assert [row["output_tokens"] for row in box.json("usage", "--by", "session")] == [OUTPUT_TOKENS] * 2


def test_sessions_in_the_folder_that_its_settings_name_are_found(box):
    agent = Pi(box)
    agent.source = box.home / "sessions" / agent.source.name
    agent.begin(agent.turn("Hello", "Hi."))
    write(box.home / ".pi/agent/settings.json", jsonl({"sessionDir": "~/sessions"}))
    box.afterlog("sweep", "--all")
    agent.assert_current()


def test_install_saves_the_folder_that_a_variable_names_for_the_sweeps(box):
    agent = Pi(box)
    agent.source = box.home / "sessions" / agent.source.name
    box.afterlog("install", "--agent", "pi", "--yes", "--no-sweep", env={"PI_CODING_AGENT_SESSION_DIR": "~/sessions"})
    agent.begin(agent.turn("Hello", "Hi."))
    box.afterlog("sweep", "--all")
    agent.assert_current()


@pytest.mark.parametrize("verb", ["restore", "purge"])
def test_changed_thinking_loses_its_signature(box, verb):
    agent = Pi(box)
    thoughts = [{"type": "thinking", "thinking": text, "thinkingSignature": "c2ln"} for text in (box.secret(), "Plain")]
    agent.begin(agent.prompt("Hello"), agent._message("assistant", thoughts))
    agent.capture()
    if verb == "restore":
        agent.delete()
        agent.source = box.top / box.json("restore", SESSION)[0]["path"]
    else:
        box.afterlog("purge", "--yes")
    header, _, reply = records(agent.source.read_bytes())
    assert header["cwd"] == str(box.project)
    assert [part.get("thinkingSignature") for part in reply["message"]["content"]] == [None, "c2ln"]
