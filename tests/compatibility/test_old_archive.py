"""An archive and a state folder that the first release wrote open whole, and work goes on from them."""

import json
import shutil

import pytest

from compatibility import frozen, story
from compatibility.frozen import FIXTURE, masked
from compatibility.story import AGENTS, CLAUDE, EXCLUDED, FORGOTTEN, HOMEMADE, PULLED, REFUSED
from drivers import Claude
from sandbox import RESPONSES, TRANSCRIPT, append, jsonl, records, tree

WORDING = {"kind", "advice"}  # of a rule, which may be improved
each_agent = pytest.mark.parametrize("session", AGENTS, ids=[driver.name for driver in AGENTS.values()])


def contents(box):
    """The archive without its bookkeeping, which notes that the sources are on another disk now."""
    files = tree(box.root).items()
    return {name: data for name, data in files if "/." not in name and not name.endswith(("session.json", ".log"))}


def resumed(box, session):
    return AGENTS[session](box, session, count=100)


def read_by_a_pass(box, driver):
    """The data that guarded-read takes from the main transcript."""
    job = box.run("bin/payload-parse", "--agent", driver.name, stdin=driver.payload()).stdout
    name, data = None, b""
    for line in box.run("bin/guarded-read", stdin=job, code=None).stdout.split(b"\n")[:-1]:
        if line.startswith(b"\x1e"):
            name = json.loads(line[1:]).get("name")
        elif name == TRANSCRIPT:
            data += line + b"\n"
    return data


def test_every_verb_gives_the_answers_that_it_gave_and_changes_nothing(inherited):
    for question, expected in frozen.recorded("answers").items():
        rows = frozen.answer(inherited, question)
        assert len(rows) == len(expected), question
        for row, old in zip(rows, expected, strict=True):
            assert all(row[field] == old[field] for field in old.keys() - WORDING), (question, row, old)
    for session in (*AGENTS, HOMEMADE):
        assert inherited.afterlog("show", session, "--raw").encode() == inherited.copy(session=session)
    inherited.assert_sound()
    assert tree(inherited.root) == tree(FIXTURE / "archive")


def test_a_sweep_stores_nothing_again_and_keeps_out_what_was_kept_out(inherited):
    before = contents(inherited)
    reports = inherited.json("sweep", "--all", code=1)
    assert [report["session_id"] for report in reports if report["refused"]] == [REFUSED]
    assert [report for report in reports if report["files"] or report["bytes"]] == []
    assert contents(inherited) == before
    assert not (inherited.root / EXCLUDED).exists()
    assert not (inherited.root / FORGOTTEN).exists()


@each_agent
def test_a_hook_reads_only_the_new_lines_and_adds_them(inherited, session):
    box, driver = inherited, resumed(inherited, session)
    before, manifest = contents(box), box.manifest(session)
    driver.go_on(turn := driver.turn("Go on", f"With {box.secret()}"))
    assert read_by_a_pass(box, driver) == turn
    driver.capture()

    after = contents(box)
    assert after[f"{session}/{TRANSCRIPT}"] == before[f"{session}/{TRANSCRIPT}"] + masked(box, turn)
    for name in (RESPONSES, "_claude_Stop.jsonl"):
        old, new = before[f"{session}/{name}"], after[f"{session}/{name}"]
        assert new.startswith(old) and len(records(new)) == len(records(old)) + 1
    assert all(after[name].startswith(before[name]) for name in before)
    changed = {name for name in before if after[name] != before[name] and "_binding" not in name}
    assert changed == {f"{session}/{name}" for name in (TRANSCRIPT, RESPONSES, "_claude_Stop.jsonl")}
    kept = ("agent", "title", "cwd", "started_at", "root_commit", "host")
    assert [box.manifest(session)[field] for field in kept] == [manifest[field] for field in kept]
    assert box.manifest(session)["redactions"] == manifest["redactions"] + 1
    box.assert_sound()


def test_a_sweep_adds_what_is_new_with_the_places_and_rules_that_were_noted(inherited):
    box, claude = inherited, resumed(inherited, CLAUDE)
    shutil.rmtree(box.project)
    growing = {
        (CLAUDE, TRANSCRIPT): (claude.source, claude.prompt("See TKT-12345")),
        (CLAUDE, "agents/a1.transcript.jsonl"): (box.side("subagents/agent-a1.jsonl", CLAUDE), claude.prompt("Five")),
        (HOMEMADE, TRANSCRIPT): (box.home / "logs/run.jsonl", jsonl({"role": "robot", "said": "late"})),
    }
    expected = contents(box)
    for (session, name), (source, more) in growing.items():
        append(source, more)
        expected[f"{session}/{name}"] += masked(box, more)
    box.afterlog("sweep", code=1)
    assert expected.items() <= contents(box).items()
    assert len(box.versions(CLAUDE)) == 1


def test_a_rewrite_takes_the_next_version(inherited):
    box, claude = inherited, resumed(inherited, CLAUDE)
    expected = [*box.versions(CLAUDE), box.copy(session=CLAUDE)]
    claude.begin(claude.turn("Start again", "Started"))
    claude.capture("SessionEnd")
    assert box.versions(CLAUDE) == expected
    box.assert_current(CLAUDE)
    box.assert_sound()


def test_a_noted_refusal_shows_until_it_is_mended(inherited):
    (status,) = inherited.json("status", code=1)
    assert [refusal["session_id"] for refusal in status["refusals"]] == [REFUSED]
    assert status["last_hook_at"] and status["last_sweep_at"]
    before = inherited.copy(session=REFUSED)
    inherited.afterlog("sweep", "--withhold")
    assert len(records(inherited.copy(session=REFUSED).removeprefix(before))) == 1
    assert inherited.json("status", code=None)[0]["refusals"] == []


def test_a_secret_keeps_its_fingerprint(inherited):
    before = {row["fingerprint"] for row in inherited.json("secrets")}
    claude = Claude(inherited, "later")
    claude.begin(claude.prompt(story.token(0)))
    claude.capture()
    rows = inherited.json("secrets")
    assert {row["fingerprint"] for row in rows} == before
    assert [sorted(row["sessions"]) for row in rows if "later" in row["sessions"]] == [[CLAUDE, "later"]]


def test_a_rescrub_changes_only_its_value_and_capture_goes_on(inherited):
    box, claude = inherited, resumed(inherited, CLAUDE)
    before = contents(box)
    box.run("bin/afterlog", "rescrub", stdin=b"rake the leaves")
    marked = {name: data.replace(b"rake the leaves", b"[REDACTED:known-value]") for name, data in before.items()}
    assert contents(box) == marked != before
    claude.go_on(turn := claude.turn("Go on", "Gone on"))
    claude.capture("SessionEnd")
    assert box.copy(session=CLAUDE) == marked[f"{CLAUDE}/{TRANSCRIPT}"] + masked(box, turn)
    assert len(box.versions(CLAUDE)) == 1
    box.assert_sound()


def test_an_earlier_rescrub_is_not_undone_unnoticed(inherited):
    box, claude = inherited, resumed(inherited, CLAUDE)
    claude.begin(claude.prompt(f"Once more with {story.RESCRUBBED}"))
    claude.capture("SessionEnd")
    problems = box.json("status", code=1)[0]["problems"]
    is_masked = story.RESCRUBBED.encode() not in box.copy(session=CLAUDE)
    assert is_masked or any("rescrub" in problem for problem in problems)


def test_forget_removes_one_session_and_the_old_tombstone_holds(inherited):
    box, before = inherited, contents(inherited)
    box.afterlog("forget", "--yes", CLAUDE)
    for session in (CLAUDE, FORGOTTEN):
        Claude(box, session).hook()
        assert not (box.root / session).exists()
    after = contents(box)
    for name, data in before.items():
        if name.startswith("data/"):
            assert records(after[name]) == [line for line in records(data) if line["session_id"] != CLAUDE]
        elif not name.startswith(CLAUDE):
            assert after[name] == data
    box.assert_sound()


@each_agent
def test_restore_gives_back_every_file_and_capture_goes_on(inherited, session):
    box, driver = inherited, resumed(inherited, session)
    home = box.home / f".{driver.name}"
    side_files = [data for path, data in tree(home).items() if f"{session}/" in path and not path.endswith(".bin")]
    copy, versions = box.copy(session=session), box.versions(session)
    shutil.rmtree(home)

    (restored,) = box.json("restore", session)
    driver.source = box.top / restored["path"]
    written = tree(driver.source.parent / session).values()
    assert len(written) == len(side_files)
    for content in side_files:  # Gemini's get a last line with the time
        assert any(data.startswith(masked(box, content)) for data in written)
    assert records(driver.source.read_bytes())[1 : copy.count(b"\n")] == records(copy)[1:]

    driver.go_on(turn := driver.turn("Go on", "Gone on"))
    driver.capture()
    assert box.copy(session=session) == copy + masked(box, turn)
    assert box.versions(session) == versions
    box.assert_sound()


def test_a_pulled_session_can_be_restored(inherited):
    (restored,) = inherited.json("restore", PULLED, "--to", "export")
    pulled = inherited.root / ".fleet/desk/alice" / PULLED / TRANSCRIPT
    exported = records((inherited.top / restored["path"]).read_bytes())
    assert [line["message"] for line in exported] == [line["message"] for line in records(pulled.read_bytes())]
