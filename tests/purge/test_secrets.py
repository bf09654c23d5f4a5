"""afterlog secrets: what an entry says, its marks, and --ask."""

import json

from homes import OTHER, holders

from drivers import Claude
from fakes import expand
from sandbox import SESSION, jsonl, records, tree, write


def passwords(box, count):
    return [expand("{alnum:18}7", box.rng) for _ in range(count)]


def test_an_entry_says_under_what_name_where_and_whether_it_is_still_held(box):
    driver, token, (old, first, second, in_url, nested) = Claude(box), box.secret(), passwords(box, 5)
    settings = f"{second}\nOLD_PASSWORD={old}\nDB_PASSWORD={first}\nSMTP_PASSWORD='{second}' # {'長い ' * 30}\x1b[2J"
    driver.begin(
        driver.turn(f"OLD_PASSWORD={old}", f"{'so ' * 40}export GH_TOKEN={token} and go on"),
        driver.turn(settings, f"DATABASE_URL=postgres://app:{in_url}@db/app"),
        driver.prompt(json.dumps({"deep": json.dumps({"adminPassword": nested})})),
    )
    history = write(box.claude / "history.jsonl", jsonl({"display": f"try {first}"}))
    driver.capture()

    rows = box.json("secrets")

    assert (rows[0]["name"], [row["is_guess"] for row in rows]) == ("GH_TOKEN", [False] + [True] * 5)
    assert rows[0]["excerpt"].endswith("so export GH_TOKEN=[REDACTED:github-token] and go on")
    by_name = {row["name"]: row for row in rows}
    assert {name: row["message"] for name, row in by_name.items()} == {
        "OLD_PASSWORD": 1,
        "GH_TOKEN": 2,
        "DB_PASSWORD": 3,
        "SMTP_PASSWORD": 3,
        "DATABASE_URL": 4,
        "adminPassword": 5,
    }
    assert by_name["DB_PASSWORD"]["held_in"] == [str(history), str(driver.source)]
    table = box.afterlog("secrets")
    assert max(len(line) + line.count("長") + line.count("い") for line in table.splitlines()) <= 80
    assert f"afterlog show {SESSION[:8]} --around 2\n" in table
    assert "export GH_TOKEN=[REDACTED:github-token]" in table
    assert not any(text in table for text in ("\x1b", token, old, first, second, in_url, nested))

    box.afterlog("purge", "--yes", by_name["DB_PASSWORD"]["fingerprint"])
    assert holders(box, first) == []
    assert [row["name"] for row in box.json("secrets") if not row["held_in"]] == ["DB_PASSWORD"]


def test_marks_outlast_forget_and_can_be_undone(box):
    driver, later, token, (harmless,) = Claude(box), Claude(box, OTHER), box.secret(), passwords(box, 1)
    driver.begin(driver.turn(f"GH_TOKEN={token}", f"DB_PASSWORD={harmless}"))
    driver.capture()
    before = box.json("secrets")
    key, alarm = (row["fingerprint"] for row in before)

    assert "afterlog purge" in box.afterlog("forget", "--yes", SESSION)
    kept = ("fingerprint", "rule", "name", "first_seen", "last_seen", "sessions", "held_in")
    after = box.json("secrets")
    assert [[row[field] for field in kept] for row in after] == [[row[field] for field in kept] for row in before]
    assert [(row["forgotten"], row["excerpt"]) for row in after] == [(True, None)] * 2

    for wrong, code in ((token, 2), ("abc", 2), ("0" * 16, 1)):
        done = box.run("bin/afterlog", "secrets", "--rotated", key, "--rotated", wrong, code=code)
        assert token.encode() not in done.stderr
    assert len(box.json("secrets")) == 2
    box.afterlog("secrets", "--rotated", key, "--not-secret", key[:8], code=2)
    box.afterlog("secrets", "--rotated", key[:8], "--not-secret", alarm[:4])
    assert box.json("secrets") == []
    assert [row["mark"] for row in box.json("secrets", "--all")] == ["rotated", "not-secret"]

    later.begin(later.turn(token, f"DB_PASSWORD={harmless}"))
    later.capture()
    box.afterlog("purge", "--yes")
    assert holders(box, token) == []
    assert all(harmless.encode() in content for content in (box.copy(session=OTHER), later.source.read_bytes()))

    box.afterlog("secrets", "--unmark", key, "--unmark", alarm)
    assert len(box.json("secrets")) == 2
    box.afterlog("rescrub")
    assert harmless.encode() not in box.copy(session=OTHER)


def test_ask_finds_masked_and_unrecognised_values_and_writes_none(box):
    driver, token, unseen, unknown = Claude(box), box.secret(), box.secret(), expand("{lower:24}", box.rng)
    driver.begin(driver.turn(f"GH_TOKEN={token}", f"it is {unknown}"))
    driver.capture()
    before = tree(box.home), tree(box.root)

    def ask(*values, code, flags=()):
        done = box.run("bin/afterlog", "secrets", "--ask", *flags, stdin="\n".join(values).encode(), code=code)
        assert not any(value.encode() in done.stdout + done.stderr for value in values)
        return done.stdout

    rows = records(ask(f"Bearer {token}", unseen, unknown, code=3, flags=["--json"]))
    assert [(row["found"], row["masked_in"], row["clear_in"], row["held_in"]) for row in rows] == [
        (True, [SESSION], [], [str(driver.source)]),
        (False, [], [], []),
        (True, [], [str(box.path())], [str(driver.source)]),
    ]
    assert b"GH_TOKEN" in ask(token, code=3)
    assert b"is not in the archive" in ask(unseen, code=0)
    ask(code=1)
    assert (tree(box.home), tree(box.root)) == before


def test_ask_does_not_offer_purge_for_a_pulled_copy(box):
    driver, unknown = Claude(box), expand("{lower:24}", box.rng)
    driver.begin(driver.turn(f"it is {unknown}", "Done"))
    driver.capture()
    driver.source.unlink()
    (theirs := box.root / ".fleet/desk/bob").mkdir(parents=True)
    (box.root / SESSION).rename(theirs / SESSION)

    told = box.run("bin/afterlog", "secrets", "--ask", stdin=unknown.encode(), code=3).stdout

    assert b"until their owners purge it" in told and b"afterlog purge --ask" not in told
