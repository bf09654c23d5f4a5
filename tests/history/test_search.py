"""afterlog search, and the index behind it."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterlog.history.recall import words
from drivers import DRIVERS, Claude
from fakes import expand
from sandbox import SESSION, TRANSCRIPT, append, jsonl, tree, write

SAID = {
    "pool": ("The connection pools were leaking under load", "I closed the cursors."),
    "apart": ("Check the connection. " + "And then more. " * 20 + "Drain the pool.", "Nothing was leaking."),
    "chinese": ("请修复数据库连接池的泄漏问题", "好的"),
    "russian": ("Проверь миграции базы", "Готово"),
    "french": ("Le de\u0301ploiement a échoué", "Corrigé \x1b]0;pwned\x07"),
    "hindi": ("किताब कहाँ है", "यहाँ"),
    "code": ("Why does parse_retry_after fail in net/http.go?", "It wants seconds."),
}


def ids(box, *arguments, **options):
    return [row["session_id"] for row in box.json("search", *arguments, **options)]


def indexed(box):
    """Every word that the index files hold, in live rows or not."""
    found = set()
    for path in (box.top / "cache/afterlog/index").glob("*/*"):
        with closing(sqlite3.connect(path)) as database:
            for table in ("said", "ran"):
                database.execute(f"CREATE VIRTUAL TABLE temp.{table}_words USING fts5vocab(main, {table}, row)")
                found |= {term for (term,) in database.execute(f"SELECT term FROM {table}_words")}
    return found


@pytest.fixture
def own(box, rule_cache):
    """A sandbox with an index folder of its own."""
    shutil.copytree(rule_cache, box.top / "cache", ignore=shutil.ignore_patterns("index"))
    box.env["XDG_CACHE_HOME"] = str(box.top / "cache")
    return box


def test_half_remembered_words_find_the_session(box):
    for name, turn in SAID.items():
        (agent := Claude(box, name)).begin(agent.turn(*turn))
    result = {"type": "tool_result", "tool_use_id": "t", "content": "cursors, a quokka\n" * 500}
    write(box.source("output"), box.line("user", "Run it") + box.line("user", [result]))
    box.afterlog("sweep", "--all")
    for query, expected in {
        "leak pooled zebra connections": ["pool", "apart"],
        "conection": ["pool", "apart"],
        "cursor": ["pool", "output"],
        "quokka": ["output"],
        "连接池泄漏": ["chinese"],
        "库": ["chinese"],
        "МИГРАЦИЯ": ["russian"],
        "deploiement echoue": ["french"],
        "किताब": ["hindi"],
        "कुतुब": [],
        'retry_after* NOT "http.go( NEAR': ["code"],
    }.items():
        assert ids(box, query) == expected, query
    (row,) = box.json("search", "-n", "1", "closing", "cursor")
    assert (row["title"], row["message"], row["speaker"]) == (SAID["pool"][0], 2, "assistant")
    assert [row["excerpt"][start:end] for start, end in row["matches"]] == ["closed", "cursors"]
    # That session is mostly output, so the index keeps its speech.
    assert [box.json("search", word)[0]["speaker"] for word in ("running", "quokka")] == ["user", "result"]
    assert box.json("search", "泄漏")[0]["excerpt"] == SAID["chinese"][0]
    assert box.afterlog("search", "seconds").splitlines() == [
        "code  2026-09-21  project  Why does parse_retry_after fail in net/http.go?",
        "  #2 assistant: It wants seconds.",
    ]
    shown = box.on_terminal("search", "corrigé")
    assert "\x1b]0;" not in shown and "\\x1b]0;pwned" in shown and "\x1b[31mCorrigé" in shown
    box.afterlog("search", "?!", code=2)


def test_every_agent_is_searched_and_the_filters_come_before_the_limit(box):
    for number, driver in enumerate(DRIVERS.values()):
        agent = driver(box, f"{number}{SESSION[1:]}")
        agent.begin(agent.turn("Tune the walrus" + " walrus" * number, "Tuned."))
    box.afterlog("sweep", "--all")
    assert len(ids(box, "walrus")) == len(DRIVERS)
    for name in DRIVERS:
        assert box.afterlog("search", "walrus", "-n1", "--agent", name, "--jq", ".agent") == f"{name}\n"
    assert ids(box, "walrus", "--since", "2026-10-01") == []


def test_the_index_follows_the_archive_and_no_hook_touches_it(own):
    (agent := Claude(own)).begin(agent.turn("first walrus", "Yes."))
    agent.capture("SessionEnd")
    assert not (own.top / "cache/afterlog/index").exists()
    assert ids(own, "walrus") == [SESSION]
    before = tree(own.top / "cache/afterlog/index")
    agent.go_on(agent.turn("second narwhal", "Yes."))
    agent.capture("SessionEnd")
    assert tree(own.top / "cache/afterlog/index") == before
    assert ids(own, "narwhal") == ids(own, "walrus") == [SESSION]

    (path,) = (own.top / "cache/afterlog/index").glob("*/*")
    path.write_bytes(path.read_bytes()[:5000])
    assert ids(own, "narwhal") == [SESSION]
    unwritable = {"XDG_CACHE_HOME": str(write(own.top / "a file", ""))}
    done = own.run("bin/afterlog", "search", "narwhal", env=unwritable)
    assert b"narwhal" in done.stdout and b"cannot be kept" in done.stderr


@pytest.mark.parametrize("how", ["rescrub", "forget", "late", "another's rescrub", "rm"])
def test_what_leaves_the_archive_leaves_the_index(own, how):
    value = expand("{lower:9}{digits:9}", own.rng)
    write(own.source(), own.line("user", f"try {value} now"))
    write(own.source("other"), own.line("user", "plain words " * 99))
    own.afterlog("sweep", "--all")
    assert ids(own, value) == [SESSION] and value in indexed(own)
    if how == "late":
        append(own.source(), own.line("user", f"DB_PASSWORD={value}"))
        own.capture("SessionEnd")
    elif how == "forget":
        own.afterlog("forget", "--yes", SESSION)
    elif how == "rescrub":
        own.run("bin/afterlog", "rescrub", stdin=value.encode())
    else:
        if how == "rm":
            shutil.rmtree(own.root / SESSION)
        else:
            shutil.copytree(own.top / "cache", own.top / "theirs")
            own.run("bin/afterlog", "rescrub", stdin=value.encode(), env={"XDG_CACHE_HOME": str(own.top / "theirs")})
        assert ids(own, "plain") == ["other"]
    assert value not in indexed(own)
    assert not any(value[2:].encode() in content for content in tree(own.top / "cache").values())
    assert ids(own, value) == []


def test_the_secrets_in_another_hooks_raw_copy_are_not_indexed(own):
    token = expand("ghp_{lower:35}7", own.rng)
    write(own.path(TRANSCRIPT), own.line("user", f"walrus {token} zebra77") + jsonl({"type": "assistant"}))
    write(own.config / "pii.json", jsonl({"patterns": {"ticket": {"regex": "zebra[0-9]+"}}}))
    assert ids(own, "walrus") == [SESSION]
    assert "walru" in indexed(own) and token[4:] not in indexed(own) and "zebra" not in indexed(own)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(max_codepoint=0x2FFF) | st.sampled_from('"*^:(){}-+ \0数据ガ한\ud800')))
def test_no_query_is_syntax(query):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE t USING fts5(text, {words.TOKENIZER})")
        database.execute("INSERT INTO t VALUES (?)", (f"{words.spaced(query)} {words.distinct(query)}",))
        for phrase in words.phrases(query):
            found = database.execute("SELECT count(*) FROM t WHERE t MATCH ?", (words.expression(phrase),)).fetchone()
            assert found == (1,) or not query.isascii()
