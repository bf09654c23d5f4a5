"""What holds for every agent, on what the real Codex and Gemini CLI wrote."""

import json
import shutil
import subprocess

import pytest

from sandbox import CHECKOUT, jsonl, records, tree, write

each_agent = pytest.mark.parametrize("agent", ["codex", "gemini"])


def planted(box, agent):
    """The sample in this home, with a real-looking secret. Gives its transcript and its payloads."""
    sample, token = CHECKOUT / "tests/samples" / agent, box.secret().encode()

    def moved(content):
        return content.replace(b"/home/alice", bytes(box.home)).replace(b"CANARY-bash-0003", token)

    paths = [write(box.home / name, moved(content)) for name, content in tree(sample / "home").items()]
    (transcript,) = (path for path in paths if path.suffix == ".jsonl")
    return transcript, records(moved((sample / "payloads.jsonl").read_bytes()))


def totals(box):
    (row,) = box.json("usage", "--by", "total")
    return row["input_tokens"], row["output_tokens"], row["cache_read_input_tokens"]


@each_agent
def test_its_hooks_give_a_copy_ledgers_and_bindings(box, agent):
    transcript, payloads = planted(box, agent)
    for payload in payloads:
        assert box.run("hooks/capture", "--wait", "--agent", agent, stdin=jsonl(payload)).stderr == b""
    session = payloads[0]["session_id"]
    box.assert_current(session, transcript)
    for ledger in ("session_starts", "user_inputs", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"):
        assert len(records(box.copy(f"_claude_{ledger}.jsonl", session))) == 2
    assert [pane["resume"].partition(" && ")[2] for pane in box.json("panes", "--all")][-1:] == [
        f"{agent} {'resume' if agent == 'codex' else '--resume'} {session}"
    ]
    box.assert_sound()


@each_agent
def test_a_sweep_alone_is_enough_for_every_verb(box, agent):
    transcript, payloads = planted(box, agent)
    session = payloads[0]["session_id"]
    assert [entry["session_id"] for entry in box.json("status", code=1)[0]["incomplete"]] == [session]
    box.afterlog("sweep", "--all")
    box.assert_current(session, transcript)
    shutil.rmtree(box.home / f".{agent}")

    (listed,) = box.json("list", "--agent", agent)
    assert (listed["cwd"], listed["title"]) == ("~/project", "hello CANARY-prompt-0000")
    assert listed["started_at"] < listed["updated_at"] < "2026-12-25T09:13"
    assert totals(box) == (400, 200, 4000)
    speakers = [message["speaker"] for message in box.json("show", session)]
    assert [speakers.count(kind) for kind in ("call", "result", "assistant")] == [2, 2, 2]
    assert [hit["speaker"] for hit in box.json("grep", "echo TOKEN")] == ["call", "call"]
    box.afterlog("grep", "gAAAAA|cmd|functionResponse", code=1)
    assert [row["rule"] for row in box.json("secrets")] == ["github-token"]

    before = box.copy(session=session)
    assert box.json("restore", session)[0]["path"] == str(transcript)
    box.afterlog("sweep")
    assert (box.copy(session=session), totals(box)) == (before, (400, 200, 4000))


@each_agent
def test_capture_by_hand_knows_the_file(box, agent):
    transcript, payloads = planted(box, agent)
    box.afterlog("capture", transcript)
    assert [(s["session_id"], s["agent"]) for s in box.json("list")] == [(payloads[0]["session_id"], agent)]


@pytest.mark.parametrize(
    ("agent", "setting", "folder"), [("codex", "CODEX_HOME", "moved/.codex"), ("gemini", "GEMINI_CLI_HOME", "moved")]
)
def test_install_follows_a_moved_home_and_its_hook_captures(box, agent, setting, folder):
    _, payloads = planted(box, agent)
    home = box.home / f"moved/.{agent}"
    home.parent.mkdir()
    (box.home / f".{agent}").rename(home)
    box.env["PATH"] = "/usr/bin:/bin"
    box.afterlog("install", "--yes", "--no-sweep", env={setting: str(box.home / folder)})
    assert not box.claude.exists()

    file = home / {"codex": "hooks.json", "gemini": "settings.json"}[agent]
    command = json.loads(file.read_text())["hooks"]["SessionEnd"][0]["hooks"][0]["command"]
    subprocess.run(["sh", "-c", command + " --wait"], input=jsonl(payloads[-1]), env=box.env, check=True)
    assert [session["agent"] for session in box.json("list")] == [agent]
    assert box.json("status")[0]["agents"] == {agent: [file.name]}
    box.afterlog("uninstall", "--yes")
    assert not file.exists()


def test_any_other_agent_gets_a_binding_line_and_a_copy(box):
    source = write(box.top / "elsewhere/log.jsonl", jsonl({"role": "user", "said": box.secret()}))
    for event in ("SessionStart", "Stop"):
        payload = box.payload(event, "run-7", transcript_path=str(source))
        assert box.run("hooks/capture", "--wait", "--agent", "homemade", stdin=payload).stderr == b""
    assert [line["agent"] for line in records(box.copy("_terminal_binding.jsonl", "run-7"))] == ["homemade"]
    write(source, source.read_bytes() + jsonl({"role": "robot", "said": "late"}))
    box.afterlog("sweep")
    box.assert_current("run-7", source)
    assert [session["agent"] for session in box.json("list")] == ["homemade"]


def test_a_token_given_as_the_agent_s_name_is_not_stored(box):
    write(box.source(), box.turns())
    box.run("hooks/capture", "--wait", "--agent", box.secret(), stdin=box.payload("Stop"))
    assert box.manifest()["agent"] == "unnamed"


def test_capture_by_hand_does_not_pass_over_a_different_agent(box):
    source = write(box.top / "x.jsonl", box.turns())
    box.afterlog("capture", source)
    assert b"as claude's" in box.run("bin/afterlog", "capture", "--agent", "codex", source, code=1).stderr
