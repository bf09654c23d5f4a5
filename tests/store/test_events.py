"""Each event's ledger, snapshot and derived files."""

import json
import re

import pytest

from sandbox import CHECKOUT, SESSION, append, jsonl, records, tree, wait_for, write

SAMPLES = CHECKOUT / "tests/samples/payloads"
FILES = {
    "SessionStart": ("_claude_session_starts.jsonl", "last_claude_session_starts.jsonl"),
    "UserPromptSubmit": ("_claude_user_inputs.jsonl", "last_claude_user_inputs.jsonl"),
    "PreToolUse": ("_claude_PreToolUse.jsonl",),
    "PostToolUse": ("_claude_PostToolUse.jsonl", "last_claude_PostToolUse.json"),
    "PostToolUseFailure": ("_claude_PostToolUseFailure.jsonl", "last_claude_PostToolUseFailure.json"),
    "PermissionRequest": ("_claude_PermissionRequest.jsonl", "last_claude_PermissionRequest.json"),
    "Notification": ("_claude_Notification.jsonl", "last_claude_Notification.jsonl"),
    "SubagentStart": ("_claude_SubagentStart.jsonl", "last_claude_SubagentStart.json"),
    "SubagentStop": ("_claude_SubagentStop.jsonl", "last_claude_SubagentStop.jsonl"),
    "PreCompact": ("_claude_PreCompact.jsonl",),
    "Stop": ("_claude_Stop.jsonl",),
    "SessionEnd": ("_claude_SessionEnd.jsonl", "last_claude_SessionEnd.jsonl"),
}
REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


def ledgers(box):
    return {name: content for name, content in tree(box.root / SESSION).items() if "_claude_" in name}


def sample(name):
    payload = json.loads((SAMPLES / f"{name}.json").read_bytes())
    return {key: payload[key] for key in payload.keys() - {"session_id", "transcript_path", "cwd", "hook_event_name"}}


def test_the_plugin_wires_each_event_once():
    wired = json.loads((CHECKOUT / "hooks/hooks.json").read_bytes())["hooks"]
    assert wired.keys() == {*FILES, "StopFailure"}
    for groups in wired.values():
        commands = [hook["command"] for group in groups for hook in group["hooks"]]
        assert commands.count('"${CLAUDE_PLUGIN_ROOT}/hooks/capture"') == 1


@pytest.mark.parametrize("event", FILES)
def test_an_event_is_written_once_redacted(box, event):
    write(box.source(), box.turns())
    note = f"café {box.secret()}"
    box.capture(event, note=note)
    expected = records(box.masked(box.payload(event, note=note)))
    assert {name: records(content) for name, content in ledgers(box).items()} == dict.fromkeys(FILES[event], expected)
    shared = tree(box.root / "data").get("session_starts_all.jsonl", b"")
    assert records(shared) == (expected if event == "SessionStart" else [])


def test_every_payload_of_the_real_client_is_taken(box):
    write(box.source(), box.turns())
    names = sorted(path.stem for path in SAMPLES.iterdir())
    for name in names:
        box.capture(name.partition("-")[0], **sample(name))
    for event, (ledger, *_) in FILES.items():
        assert len(records(box.copy(ledger))) == sum(name.partition("-")[0] == event for name in names)
    box.assert_sound()


def test_an_unknown_event_is_no_error_and_writes_nothing(box):
    box.capture("SomethingNew")
    box.capture("../AssistantResponse")
    assert not box.root.exists() or tree(box.root) == {}


def test_a_failed_stop_archives_the_transcript_and_has_no_ledger(box):
    write(box.source(), box.turns())
    box.capture("StopFailure", last_assistant_message="API Error")
    box.assert_current()
    assert ledgers(box) == {}


def test_only_a_stop_with_a_message_is_a_response(box):
    write(box.source(), box.turns())
    for event, message in (("Stop", "one"), ("Stop", ""), ("SubagentStop", "two")):
        box.capture(event, last_assistant_message=message)
    said = [record["last_assistant_message"] for record in records(box.copy("_claude_AssistantResponse.jsonl"))]
    assert said == ["one", "two"]
    assert records(box.copy("last_claude_AssistantResponse.json"))[0]["last_assistant_message"] == "two"


def test_a_snapshot_is_the_newest_event_even_if_an_older_one_is_stored_last(box):
    jobs = [box.run("bin/payload-parse", stdin=box.payload("Notification", n=n)).stdout for n in (1, 2)]
    for job in reversed(jobs):
        box.run("hooks/capture", "--pipeline", stdin=job)
    assert [record["n"] for record in records(box.copy("_claude_Notification.jsonl"))] == [2, 1]
    assert records(box.copy("last_claude_Notification.jsonl"))[0]["n"] == 2


def test_a_slow_worker_is_not_overtaken(box):
    gate = box.top / "gate"
    box.hook("PreToolUse", wait=False, n=0, env={"AFTERLOG_FILTER": f"until [ -e {gate} ]; do sleep 0.05; done; cat"})
    for n in (1, 2, 3):
        box.hook("PreToolUse", wait=False, n=n)
    gate.touch()
    box.settle()
    assert [record["n"] for record in records(box.copy("_claude_PreToolUse.jsonl"))] == [0, 1, 2, 3]


def test_a_stuck_worker_does_not_hold_up_the_rest(box):
    gate = box.top / "gate"
    box.hook("PreToolUse", wait=False, env={"AFTERLOG_FILTER": f"until [ -e {gate} ]; do sleep 0.05; done; cat"})
    box.hook("Notification", wait=False)
    wait_for(box.path("_claude_Notification.jsonl").exists, "the later event")
    gate.touch()
    box.settle()
    assert len(records(box.copy("_claude_PreToolUse.jsonl"))) == 1


def test_a_burst_loses_nothing_and_runs_few_pipelines_at_once(box):
    trace = box.top / "trace"
    env = {"AFTERLOG_FILTER": f"echo 1 >>{trace}; cat; echo -1 >>{trace}"}
    hooks = []
    for n in range(40):
        with write(box.top / f"payload{n}", box.payload("PostToolUse", f"s{n % 8}", n=n)).open() as payload:
            hooks.append(box.start("hooks/capture", env=env, stdin=payload, stdout=None, stderr=None))
    assert [hook.wait() for hook in hooks] == [0] * 40
    box.settle()
    stored = [record["n"] for n in range(8) for record in records(box.copy("_claude_PostToolUse.jsonl", f"s{n}"))]
    assert sorted(stored) == list(range(40))
    steps = list(map(int, trace.read_text().split()))
    assert max(sum(steps[:end]) for end in range(len(steps))) <= 3


def test_with_ledgers_off_only_transcripts_and_bindings_are_kept(box):
    write(box.source(), box.turns() + call("t1") + result("t1", REJECTED + "the user said:\nno", is_error=True))
    for event in ("SessionStart", "PreToolUse", "Stop"):
        box.capture(event, env={"AFTERLOG_LEDGERS": "0"}, **sample("PreToolUse-Edit"), last_assistant_message="x")
    box.assert_current()
    assert not [name for name in tree(box.root) if re.search("_claude_|proposed|session_starts", name)]
    assert [line["event"] for line in records(box.copy("_terminal_binding.jsonl"))] == ["session.start"]


def test_a_plan_is_kept_as_proposed_and_as_accepted(box):
    plan = f"# Plan\n\nUse {box.secret()}.\n"
    box.capture("PreToolUse", tool_name="ExitPlanMode", tool_input={"plan": plan})
    answer = {"plan": plan + "Edited.\n", "isAgent": False}
    box.capture("PostToolUse", tool_name="ExitPlanMode", tool_input={}, tool_response=answer, permission_mode="auto")
    (first, proposed), (second, accepted) = tree(box.path("plans")).items()
    assert re.fullmatch(rf"session_{SESSION}_\d{{10}}\.md", first)
    assert re.fullmatch(rf"session_{SESSION}_\d{{10}}_accepted\.md", second)
    assert proposed == box.masked(plan.encode())
    front = rf"---\nsession_id: {SESSION}\ntimestamp: \S+Z\npermission_mode: auto\nis_agent: false\n---\n\n"
    assert re.fullmatch(front.encode() + re.escape(proposed) + b"Edited.\n", accepted)
    box.assert_sound()


def test_writes_and_edits_are_kept_as_proposed(box):
    content = f"key = {box.secret()}\ncafé\n"
    box.capture("PreToolUse", tool_name="Write", tool_input={"file_path": "/srv/a b.py", "content": content})
    edit = {"file_path": "/srv/a b.py", "old_string": "```\nold", "new_string": content}
    box.capture("PreToolUse", tool_name="Edit", tool_input=edit)
    box.capture("PostToolUse", tool_name="Write", tool_input={"file_path": "/srv/done.py", "content": "x"})
    kept = tree(box.path("proposed"))
    assert kept.keys() == {"a b.py", "a b.py.proposed.md"}
    assert kept["a b.py"] == box.masked(content.encode())
    assert b"``````\n```\nold\n``````" in kept["a b.py.proposed.md"]
    assert kept["a b.py"] in kept["a b.py.proposed.md"]


@pytest.mark.parametrize("path", ["", "/", "/a/..", "../../x", "a\0b", "x" * 999, "\ud83d", ".a.offset", None, "TOKEN"])
def test_a_proposed_files_name_stays_in_its_folder(box, path):
    path = box.secret() if path == "TOKEN" else path
    box.capture("PreToolUse", tool_name="Write", tool_input={"file_path": path, "content": "kept \ud83d"})
    assert len(records(box.copy("_claude_PreToolUse.jsonl"))) == 1
    holders = [name for name, content in tree(box.top / "archive").items() if content.startswith(b"kept")]
    assert all(re.fullmatch(f"{SESSION}/proposed/[^/\ud800-\udfff]+", name) for name in holders)  # UTF-8, for APFS
    box.assert_sound()


@pytest.mark.parametrize("order", [1, -1])
def test_a_subagent_gets_its_launch_prompt_and_output_in_either_order(box, order):
    write(box.source(), box.turns())
    launch = sample("PostToolUse-Agent")
    launch["tool_input"] |= {"prompt": f"use {box.secret()}", "description": "Fix: it\n---"}
    for event, fields in [("PostToolUse", launch), ("SubagentStop", sample("SubagentStop-subagent"))][::order]:
        box.capture(event, **fields)
    agent = launch["tool_response"]["agentId"]
    record = json.loads(box.copy(f"agents/{agent}.launch.json"))
    assert record.pop("launched_at").endswith("Z")
    assert record == {
        "agent_id": agent,
        "description": "Fix: it\n---",
        "prompt": "use [REDACTED:github-token]",
        "subagent_type": "general-purpose",
        "run_in_background": False,
        "status": "completed",
        "output_file": "",
        "cwd": "~/project",
    }
    assert box.copy(f"agents/{agent}.prompt.txt") == b"use [REDACTED:github-token]"
    front = f'---\nagent_id: {agent}\nagent_type: general-purpose\ndescription: "Fix: it\\n---"\ncompleted_at: '
    output = box.copy(f"agents/{agent}.output.md").decode()
    assert output.startswith(front)
    assert output.endswith(f"\nsession_id: {SESSION}\n---\n\nHelper done.\n")


def call(name, command="rm -r build"):
    use = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}}
    return jsonl({"type": "assistant", "message": {"content": [use]}})


def result(name, content, *beside, **fields):
    parts = [{"type": "tool_result", "content": content, "tool_use_id": name, **fields}]
    parts += [{"type": "text", "text": text} for text in beside]
    return jsonl({"type": "user", "message": {"content": parts}, "timestamp": "2026-12-01T10:00:00.000Z"})


@pytest.mark.parametrize("spaced", [False, True])
@pytest.mark.parametrize("in_one_pass", [False, True])
def test_feedback_is_read_from_the_transcript_once_for_each_call(box, spaced, in_one_pass):
    def save(content):
        append(box.source(), b"".join(json.dumps(r).encode() + b"\n" for r in records(content)) if spaced else content)

    write(box.source(), box.turns())
    save(call("t1") + call("t2", "make"))
    if not in_one_pass:
        box.capture()
    save(result("t1", f"{REJECTED}To tell you how to proceed, the user said:\nnot {box.secret()}", is_error=True))
    save(result("t2", "built", "now test it"))
    box.capture()
    write(box.source(), box.turns() + box.source().read_bytes())  # a rewrite: all is read again
    box.capture("SessionEnd")

    (rejected,), (accepted,) = (
        records(box.copy(f"_claude_{k}.jsonl")) for k in ("CorrectiveFeedback", "AcceptedRedirection")
    )
    assert records(box.copy("last_claude_CorrectiveFeedback.json")) == [rejected]
    assert records(box.copy("last_claude_AcceptedRedirection.json")) == [accepted]
    assert rejected.pop("timestamp") and accepted.pop("timestamp")
    assert rejected == {
        "session_id": SESSION,
        "hook_event_name": "CorrectiveFeedback",
        "rejected_tool_use_id": "t1",
        "rejected_tool_name": "Bash",
        "rejected_tool_input": {"command": "rm -r build"},
        "user_feedback_message": "not [REDACTED:github-token]",
        "rejection_timestamp": "2026-12-01T10:00:00.000Z",
    }
    assert accepted == {
        "session_id": SESSION,
        "hook_event_name": "AcceptedRedirection",
        "accepted_tool_use_id": "t2",
        "accepted_tool_name": "Bash",
        "accepted_tool_input": {"command": "make"},
        "followup_instruction": "now test it",
        "acceptance_timestamp": "2026-12-01T10:00:00.000Z",
    }


@pytest.mark.parametrize(
    "line",
    [
        result("t1", "Exit code 1\nthe user said: no such file", is_error=True),
        result("t1", REJECTED + "STOP what you are doing and wait.", is_error=True),
        result("t1", REJECTED + "the user said:\nquoted in a file that was read"),
        result("t1", "ok", "<system-reminder>mind this</system-reminder>"),
        result("t1", "ok", "[Request interrupted by user for tool use]"),
    ],
)
def test_errors_notices_and_silent_rejections_are_not_feedback(box, line):
    write(box.source(), box.turns() + call("t1") + line)
    box.capture()
    assert ledgers(box).keys() == {"_claude_Stop.jsonl"}
