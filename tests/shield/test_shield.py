"""hooks/shield, as an agent runs it."""

import base64
import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fakes import expand
from sandbox import CHECKOUT, SESSION, records, wait_for, write

ON = {"AFTERLOG_SHIELD": "1"}
MARKER = "[REDACTED:github-token]"
OTHER = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"


def ask(box, payload, *arguments, env=ON):
    answers = records(box.run("hooks/shield", *arguments, stdin=payload, env=env).stdout)
    assert len(answers) <= 1
    return answers[0] if answers else None


def after(box, response, command="make", env=ON, **fields):
    """What Claude Code is told after a tool has run."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response} | fields
    answer = ask(box, box.payload("PostToolUse", **call), env=env)
    return answer and answer["hookSpecificOutput"]


def shown(box, text, **options):
    answer = after(box, {"stdout": text}, **options)
    return answer["updatedToolOutput"]["stdout"] if answer else text


def problems(box):
    return "\n".join(problem for problem in box.json("status", code=None)[0]["problems"] if "shield" in problem)


def test_off_it_starts_no_program_and_config_env_turns_it_on(box):
    token, trace = box.secret(), box.top / "trace"
    write(box.config / "config.env", "# AFTERLOG_SHIELD=1\nAFTERLOG_GIT_GUARD=1\n")
    if shutil.which("strace"):
        box.wrapper = ["strace", "-f", "-qq", "-e", "trace=execve,fork,vfork,clone,clone3", "-o", trace]
    assert shown(box, token, env={}) == token
    assert not box.wrapper or len(trace.read_text().splitlines()) == 1
    assert not box.state.exists()

    box.wrapper = []
    write(box.config / "config.env", "\ufeffexport AFTERLOG_SHIELD='yes' # on\r\n")
    assert shown(box, token, env={}) == MARKER
    assert shown(box, token, env={"AFTERLOG_SHIELD": "0"}) == token
    for line, expected in (("{} \t = 1", MARKER), ("'{}'=1", MARKER), ("NO_{}=1", token)):
        write(box.config / "config.env", line.format("AFTERLOG_SHIELD"))
        assert shown(box, token, env={}) == expected


def test_real_outputs_keep_their_shape_and_all_but_the_secret(box):
    token = box.secret()
    for name in ("Bash-subagent", "Agent", "Read"):
        fields = json.loads((CHECKOUT / f"tests/samples/payloads/PostToolUse-{name}.json").read_bytes())
        assert after(box, fields["tool_response"]) is None
    edit = (CHECKOUT / "tests/samples/payloads/PostToolUse-Edit.json").read_text().replace("/home/alice", str(box.home))
    payload = edit.replace("DB_PASSWORD=CANARY-file-0001", f"\\u001b[1m{token} \\ud83d\\u2028 alice@example.com")
    expected = json.loads(payload.replace(token, MARKER))["tool_response"]
    assert ask(box, payload.encode())["hookSpecificOutput"]["updatedToolOutput"] == expected

    assert after(box, f"bare {token}")["updatedToolOutput"] == f"bare {MARKER}"
    picture = {"type": "image", "data": base64.b64encode(f"%PDF made with {token} inside".encode()).decode()}
    blocks = [{"type": "text", "text": json.dumps({"a": json.dumps([token])})}, picture, {token: [1.5, None, True]}]
    assert after(box, blocks)["updatedToolOutput"] == json.loads(json.dumps(blocks).replace(token, MARKER))


def test_a_picture_that_a_command_prints_stays_as_it_is(box):
    token = box.secret()
    response = {"stdout": f"data:image/png;base64,{token}", "stderr": token, "isImage": True}
    assert after(box, response)["updatedToolOutput"] == response | {"stderr": MARKER}


def test_a_greedy_rule_cannot_spoil_the_shape(box):
    write(box.project / ".afterlog/pii.json", json.dumps({"patterns": {"x": {"regex": "[0-9]{4}|text|file"}}}))
    response = {"type": "text", "file": {"content": f"{box.secret()} 1234", "numLines": 1234}}
    masked = {"type": "text", "file": {"content": f"{MARKER} [REDACTED:x]", "numLines": 1234}}
    assert after(box, response)["updatedToolOutput"] == masked


def test_it_masks_what_redact_does_and_remembers_it(box):
    in_file, in_url, in_variable = box.known_value(), box.known_value(), box.known_value()
    named, printed = expand("{alnum:20}", box.rng), expand("{alnum:12}7{alnum:12}", box.rng)
    box.planted |= {named.encode(): b"", printed.encode(): b""}
    write(box.project / ".env", f"DB_PASSWORD={in_file}\nDB=pg://a:{in_url}@b\nAUTH_MODE=development\n")
    write(box.config / "pii.json", json.dumps({"allow": [allowed := expand("ghp_{alnum:36}", box.rng)]}))
    env = ON | {"MY_SECRET": in_variable, "KEY_PATH": str(box.home)}
    encoded = base64.b64encode(f"the word is {in_variable}, so there".encode()).decode()
    text = f"{in_file} {in_url} {encoded} development {box.home} {allowed}\npassword: {named}\n"
    known = "[REDACTED:known-value]"
    expected = f"{known} {known} {known} development {box.home} {allowed}\npassword: [REDACTED:password]\n"
    assert shown(box, text, env=env) == expected

    assert shown(box, f"so {named} it is") == "so [REDACTED:password] it is"
    assert shown(box, f"so {named} it is", session=OTHER) == f"so {named} it is"
    assert shown(box, printed) == printed
    assert shown(box, printed, command="gh auth token").startswith("[REDACTED:")


def test_the_model_and_each_subagent_are_told_once(box):
    def is_told(fields):
        return "never write a marker" in after(box, box.secret(), **fields).get("additionalContext", "")

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(is_told, [{}] * 3)) == [False, False, True]
    assert list(map(is_told, [{"agent_id": "a1"}, {"agent_id": "a1"}, {"session": OTHER}])) == [True, False, True]


def test_codex_and_gemini_get_the_output_as_a_reason(box):
    token, printed = box.secret(), expand("{alnum:12}7{alnum:12}", box.rng)
    payload = box.payload("PostToolUse", tool_name="Bash", tool_input={"command": "env"}, tool_response=f"a {token}\n")
    answer = ask(box, payload, "--agent", "codex")
    assert (answer["decision"], answer["reason"]) == ("block", f"a {MARKER}\n")
    assert "never write a marker" in answer["hookSpecificOutput"]["additionalContext"]

    def gemini(content, **more):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": "gh auth token"}}
        payload = box.payload("AfterTool", **call, tool_response={"llmContent": content, "returnDisplay": token} | more)
        return ask(box, payload, "--agent", "gemini")

    answer = gemini(f"<untrusted_context>\nOutput: {printed}\nProcess Group PGID: 42")
    assert answer["decision"] == "deny" and answer["reason"].startswith("[Not an error")
    assert answer["reason"].endswith(
        "<untrusted_context>\nOutput: [REDACTED:secret-assignment]\nProcess Group PGID: 42"
    )
    assert gemini([{"text": "a b"}, {"text": token}])["reason"].endswith(f"]\na b\n{MARKER}")
    assert gemini("Output: (empty)") is None
    assert gemini("It failed", error={"message": f"bad {token}"})["reason"] == f"bad {MARKER}"
    long = gemini("a row\n" * 20_000 + token)["reason"]
    assert len(long) < 41_000 and long.endswith(MARKER)


def test_secrets_says_what_was_kept_from_the_model(box):
    kept, pasted, unarchived = box.secret(), box.secret(), box.secret()
    write(box.source(), box.line("user", f"use {pasted}"))
    write(box.side("tool-results/big.txt"), kept)
    after(box, f"{kept} {pasted}")
    box.capture("PostToolUse", tool_name="Bash", tool_response=f"{kept} {pasted}")  # capture is given it raw
    box.capture()
    after(box, unarchived, session=OTHER)

    rows = box.json("secrets")
    assert sorted((row["sessions"], row["shielded_in"], row["kept_from_model"]) for row in rows) == [
        ([OTHER], [OTHER], True),
        ([SESSION], [SESSION], False),
        ([SESSION], [SESSION], True),
    ]
    assert {row["rule"] for row in rows} == {"github-token"} and all(row["last_seen"] for row in rows)
    table = box.afterlog("secrets", "--agent", "claude")
    assert (table.count("Kept from the model"), table.count("elsewhere too")) == (2, 1)


def test_a_failure_lets_the_output_pass_and_stands_in_status(box):
    box.wire()
    token = box.secret()
    for payload in (b"", b"[]", f'{{"tool_response": "{token}'.encode()):
        assert ask(box, payload) is None
    write(box.config / "pii.json", "{")
    assert shown(box, token) == token
    (box.config / "pii.json").unlink()
    assert shown(box, token) == MARKER
    assert "failed on 4 tool calls" in problems(box) and "pii.json: is not valid JSON" in problems(box)
    assert box.json("status", "--clear")[0]["shield_failures"] == 0


@pytest.mark.parametrize("rules", ["{", json.dumps({"patterns": {"stubborn": {"regex": r"\] lingers"}}})])
def test_a_project_cannot_turn_it_off(box, rules):
    write(box.project / ".afterlog/pii.json", rules)
    assert shown(box, f"{box.secret()} lingers") == f"{MARKER} lingers"
    assert "without the project's rules" in problems(box)


def test_it_masks_without_a_state_folder(box):
    write(box.state, "")
    assert after(box, box.secret())["updatedToolOutput"] == MARKER
    box.state.unlink()


@pytest.mark.parametrize(("sent", "reason"), [(signal.SIGKILL, "died"), (signal.SIGALRM, "took too long")])
def test_an_interpreter_that_is_killed_is_reported(box, sent, reason):
    def interpreters():
        return [pid for pid in box.processes() if b"launch.py" in Path(f"/proc/{pid}/cmdline").read_bytes()]

    if not os.path.isdir("/proc/self"):
        pytest.skip("needs /proc")
    with box.start("hooks/shield", env=ON) as process:
        process.stdin.write(b"{")
        process.stdin.flush()
        wait_for(interpreters, "the interpreter")
        os.kill(interpreters()[0], sent)
        assert (process.wait(), process.stdout.read()) == (0, b"")
    assert reason in problems(box)


def test_a_write_is_denied_in_each_agent_s_own_words(box):
    write(box.project / "conf", f"key = {box.secret()}\n")
    given = {"file_path": "conf", "content": f"key = {MARKER}\n"}
    answer = ask(box, box.payload("PreToolUse", tool_name="Write", tool_input=given))["hookSpecificOutput"]
    assert answer["permissionDecision"] == "deny" and f"{box.project}/conf" in answer["permissionDecisionReason"]
    payload = box.payload("BeforeTool", tool_name="write_file", tool_input=given)
    assert ask(box, payload, "--agent", "gemini") == {"decision": "deny", "reason": answer["permissionDecisionReason"]}


def test_a_line_that_was_masked_is_not_copied_to_another_file(box):
    def is_denied(content, session=SESSION):
        given = {"file_path": "new", "content": content}
        return bool(ask(box, box.payload("PreToolUse", session, tool_name="Write", tool_input=given)))

    shown(box, f"a = 1\n  key = {box.secret()}\nliterally {MARKER}\n")
    assert is_denied(f"b = 2\nkey = {MARKER}\n")
    assert not is_denied(f"key = {MARKER}\n", OTHER)
    assert not is_denied(f"literally {MARKER}\nA masked key reads {MARKER}.\n")
