"""afterlog verify: every copy against its manifest, and a fresh scan."""

import pytest

from sandbox import RESPONSES, SESSION, TRANSCRIPT, append, jsonl, tree, write

VERSION = "versions/_transcript_final.1.jsonl"


@pytest.fixture(autouse=True)
def archive(box):
    write(box.side("tool-results/a.txt"), "the user says so\n")
    for _ in range(2):
        write(box.source(), box.turns() + box.line("user", "ticket ACME-111111"))
        box.capture()


def faults(box, *arguments):
    return [(fault["file"], fault["fault"]) for fault in box.json("verify", *arguments, code=1)]


def test_a_sound_archive_is_left_as_it_is(box):
    before = tree(box.root)
    assert box.afterlog("verify") == "1 session checked: all sound.\n"
    assert box.json("verify") == []
    assert tree(box.root) == before


@pytest.mark.parametrize("name", [TRANSCRIPT, RESPONSES, VERSION, "tool-results/a.txt"])
def test_a_changed_shortened_or_missing_copy(box, name):
    content = box.copy(name)
    write(box.path(name), content.replace(b"says", b"said", 1))
    assert faults(box) == [(name, "its digest does not match the manifest")]
    write(box.path(name), content[:-1])
    assert faults(box) == [(name, f"has {len(content) - 1} bytes, and the manifest says {len(content)}")]
    box.path(name).unlink()
    assert faults(box) == [(name, "missing")]


def test_damage_far_from_the_end_is_not_hidden_by_later_captures(box):
    append(box.source(), box.bulk(5))
    box.capture()
    write(box.path(), box.copy().replace(b"says", b"said", 1))
    append(box.source(), box.turns())
    box.capture()
    assert faults(box) == [(TRANSCRIPT, "its digest does not match the manifest")]


@pytest.mark.parametrize(("folder", "name"), [(SESSION, "_claude_Stop.jsonl"), ("data", "session_starts_all.jsonl")])
def test_a_secret_is_named_by_line_and_rule_and_never_shown(box, folder, name):
    secret = box.secret()
    write(box.path(name, folder), jsonl({}, {"note": secret}))
    text = box.afterlog("verify", code=1)
    assert f"{folder}/{name}:2: holds a secret: github-token" in text
    assert secret[4:12] not in text and "run: afterlog sweep" in text
    box.afterlog("sweep")
    box.assert_sound()


@pytest.mark.parametrize("place", [".config/afterlog", "project/.afterlog"])
def test_the_scan_uses_today_s_rules(box, place):
    write(box.home / place / "pii.json", jsonl({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    found = [(fault["file"], fault["line"], fault["rule"]) for fault in box.json("verify", code=1)]
    assert found == [(TRANSCRIPT, 3, "acme"), (VERSION, 3, "acme")]


def test_a_file_that_the_manifest_does_not_know(box):
    write(box.path("stray.txt"), "text")
    assert faults(box) == [("stray.txt", f"not in the manifest; run: afterlog sweep {SESSION}")]
    box.afterlog("sweep", SESSION)
    box.assert_sound()


DAMAGE = {
    "empty": lambda manifest: b"",
    "cut short": lambda manifest: jsonl(manifest)[:100],
    "fields missing": lambda manifest: jsonl({"format": 1, "files": {}}),
    "entry mangled": lambda manifest: jsonl({**manifest, "files": {TRANSCRIPT: 7}}),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_manifest_is_rebuilt_by_the_sweep_that_is_advised(box, damage):
    box.afterlog("sweep")
    before = box.manifest()
    write(box.path("session.json"), DAMAGE[damage](before))
    assert faults(box) == [("session.json", f"missing or damaged; run: afterlog sweep {SESSION}")]
    box.afterlog("sweep", SESSION)
    box.assert_sound()
    for field in ("title", "redactions", "updated_at", "cwd"):
        assert box.manifest()[field] == before[field]


def test_chosen_sessions_only(box):
    write(box.source("other"), box.turns())
    box.capture(session="other")
    box.path(session="other").unlink()
    box.afterlog("verify", SESSION[:4])
    assert faults(box, "oth") == [(TRANSCRIPT, "missing")]
    assert b"no session" in box.run("bin/afterlog", "verify", "nothing", code=1).stderr


def test_a_project_s_broken_rules_do_not_hide_other_faults(box):
    write(box.project / ".afterlog/pii.json", "{")
    box.path().unlink()
    (broken, missing) = faults(box)
    assert "pii.json" in broken[1]
    assert missing == (TRANSCRIPT, "missing")


def test_a_secret_in_a_files_name_or_in_the_manifest_is_found_and_not_shown(box):
    for name in ("b", "c", "d", "zebra77"):
        write(box.side(f"tool-results/{name}.txt"), "text\n")
    box.capture()
    write(box.path("session.json"), jsonl(box.manifest() | {"name": "zebra78"}))
    write(box.config / "pii.json", jsonl({"patterns": {"ticket": {"regex": "zebra[0-9]+"}}}))
    assert faults(box) == [
        ("tool-results/[REDACTED:ticket].txt", "its name holds a secret"),
        ("session.json", "holds a secret: ticket"),
    ]
    box.afterlog("rescrub")
    assert box.json("verify") == []


def test_a_link_to_a_sessions_folder_is_no_session(box):
    (box.root / "latest").symlink_to(box.root / SESSION)
    box.afterlog("sweep")
    assert "latest" not in box.afterlog("status", code=None)
    assert box.afterlog("verify") == "1 session checked: all sound.\n"


def test_a_title_that_joins_two_lines_of_a_prompt_is_no_fault_but_stays_on_the_machine(box):
    other = "0f0f0f0f-0d68-4bf4-80f2-be60d5f253c0"
    write(box.source(other), box.line("user", "Enter password:\nERROR1045 access denied"))
    box.capture(session=other)
    assert box.manifest(other)["title"] == "Enter password: ERROR1045 access denied"
    assert box.json("verify") == []
    box.afterlog("share", other, "-o", "-", code=1)  # it could as well be the password

    box.run("bin/afterlog", "rescrub", stdin=b"correct horse battery\n")
    write(box.path("session.json", other), jsonl(box.manifest(other) | {"title": "use correct horse battery"}))
    assert faults(box) == [("session.json", "holds a secret: known-value")]
