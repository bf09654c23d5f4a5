"""show and grep, and what all the reading verbs share. The agent's own files are gone throughout."""

import json
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from afterlog.history.prefilter import needles
from sandbox import CHECKOUT, SESSION, jsonl, write

BASIC = "c5ee3743-2074-44e1-acc2-e05ba6d9b236"
HOSTILE = "\x1b]0;pwned\x07\x9b2J [red]x[/red] <img src=x> ![a](http://e/x) ``` `\n```\n<script>1</script>"
VERBS = [["list"], ["grep", "says"], ["usage"], ["secrets"]]


def archive(box, content, session=SESSION):
    write(box.source(session), content)
    box.capture("SessionEnd", session)
    box.source(session).unlink()


def reply(*parts, uuid="r", at="2026-12-01T10:00:00.000Z"):
    return jsonl({"type": "assistant", "uuid": uuid, "timestamp": at, "message": {"content": list(parts)}})


def found(box, *arguments, env=None):
    return [hit["excerpt"] for hit in box.json("grep", *arguments, env=env)]


@pytest.fixture
def basic(box):
    box.take_in("basic")
    return box


def test_show_reads_as_a_conversation_with_its_subagent_in_place(basic):
    shown = basic.afterlog("show", "c5e")
    order = [
        "RIG:full my key",
        "Running it.",
        "▸ Bash  echo TOKEN=[REDACTED",
        "▸ Agent",
        "│ Subagent",
        "│   Helper done.",
        "Done: ",
    ]
    assert re.search(".*".join(map(re.escape, order)), shown, re.DOTALL)
    for hidden in ("CANARY-think", "\n      100\n", "parentUuid", "iVBOR", "\x1b"):
        assert hidden not in shown
    whole = basic.afterlog("show", "c5e", "--full")
    assert "CANARY-think" in whole and "\n      100\n" in whole
    assert basic.afterlog("show", "c5e", "--jq", 'select(.speaker == "call") | .tool').split()[:2] == ["Bash", "Read"]


def test_what_a_rewrite_dropped_is_shown_and_found_once(box):
    kept, dropped = box.line("user", "a kept word"), box.line("assistant", "a dropped word")
    archive(box, kept + dropped)
    archive(box, kept + box.line("assistant", "a later word"))
    assert re.findall(r"a \w+ word|Dropped", box.afterlog("show", "6b"))[1:] == [
        "a kept word",
        "a later word",
        "Dropped",
        "a dropped word",
    ]
    assert found(box, "word") == ["a kept word", "a later word", "a dropped word"]
    assert box.afterlog("show", "6b", "--raw", "--version", "1").encode() == box.masked(kept + dropped)
    assert b"has 1 earlier version" in box.run("bin/afterlog", "show", "6b", "--version", "2", code=1).stderr


@pytest.mark.parametrize(
    "verb",
    [
        ["show", "6b"],
        ["show", "6b", "--full"],
        ["show", "6b", "--raw"],
        ["grep", "pwned"],
        ["list"],
        ["usage", "--by", "session"],
        ["show", "6b", "--json"],
        ["list", "--jq", ".title"],
    ],
)
def test_a_terminal_is_never_told_what_to_do(box, verb):
    call = {"type": "tool_use", "id": "t", "name": HOSTILE, "input": {"command": HOSTILE}}
    used = jsonl({"type": "assistant", "message": {"id": "m", "usage": {"input_tokens": 1}}})
    archive(box, box.line("user", HOSTILE) + reply({"type": "text", "text": HOSTILE}, call) + used)
    shown = box.on_terminal(*verb, env={"NO_COLOR": "1", "COLUMNS": "300"})
    assert "pwned" in shown and "[red]x[/red]" in shown
    assert not re.search("[\x1b\x07\x9b]", shown)


@pytest.mark.parametrize("options", [[], ["--full"]])
def test_markdown_holds_the_text_and_none_of_its_markup(box, options):
    call = {"type": "tool_use", "id": "t", "name": "<b>`", "input": {"command": HOSTILE}}
    archive(box, box.line("user", "x " + HOSTILE) + reply({"type": "text", "text": HOSTILE}, call))
    html = MarkdownIt("commonmark").render(box.afterlog("show", "6b", "--markdown", *options))
    assert set(re.findall(r"<(\w+)", html)) <= {"h1", "h3", "p", "pre", "code", "ul", "li"}
    assert "&lt;script&gt;" in html


def test_colour_and_the_pager_are_for_terminals(basic):
    assert "\x1b[31m\x1b[1mgoodbye" in basic.on_terminal("grep", "goodbye")
    assert "\x1b" not in basic.afterlog("grep", "goodbye")
    pager = {"PAGER": "sed s/^/paged:/", "LINES": "10"}
    assert "paged:" in basic.on_terminal("show", "c5e", env=pager)
    assert "paged:" not in basic.on_terminal("list", env=pager) + basic.afterlog("show", "c5e", env=pager)


def test_grep_looks_at_words_and_not_at_keys_or_blobs(basic):
    for absent in ("parentUuid", "file_path", "iVBORw0KGg", "tool_use", "BwgJCgsM"):
        assert basic.afterlog("grep", absent, code=1) == ""
    hits = basic.json("grep", "CANARY-(child-|huge-1)")
    assert [(hit["speaker"], hit["tool"], hit["file"].split("/")[0]) for hit in hits] == [
        ("call", "Bash", "agents"),
        ("result", None, "agents"),
        ("result", None, "tool-results"),
    ]
    assert {(hit["session_id"], hit["excerpt"][hit["start"] : hit["end"]][:7]) for hit in hits} == {(BASIC, "CANARY-")}
    assert basic.afterlog("grep", "-l", "CANARY") == BASIC + "\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-F", 'say "a.b" c:\\d'], ['say "a.b" c:\\d']),
        (["^second\\s+row$"], ["second\trow"]),
        (["-i", "CAFÉ"], ["un café 日本語"]),
        (["日本語"], ["un café 日本語"]),
        (["(?i)SECOND|^un"], ["second\trow", "un café 日本語"]),
        (["colou?r"], ["color", "colour"]),
        (["-F", "--", "-x*"], ["-x*"]),
        (["hidden"], ["hidden"]),
        (["needle"], ["…" + "a" * 60 + "needle" + "b" * 60 + "…"]),
    ],
)
def test_grep_matches_the_decoded_text(box, arguments, expected):
    text = 'say "a.b" c:\\d\nsecond\trow\nun café 日本語\ncolor\ncolour\n-x*'
    hidden = box.line("user", "hidden").replace(b"hidden", b"h\\u0069dden")
    archive(box, box.line("user", text) + hidden + box.line("user", "a" * 262_000 + "needle" + "b" * 999))
    assert [json.loads(line)["excerpt"] for line in box.afterlog("grep", "--json", *arguments).splitlines()] == expected


@settings(derandomize=True, max_examples=500, database=None, deadline=None)
@given(
    st.lists(st.sampled_from([*"ab|()?*+.$", "ab", "ba", "[ab|]", "{0,2}", "\\.", "\\b", "(?i)"])).map("".join),
    st.text("abA.|", max_size=8),
)
def test_the_sieve_never_rules_out_a_match(pattern, text):
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        matches = re2.compile(pattern, options).search(text)
    except re2.error:
        return
    wanted = needles(pattern, False, False)
    assert not (matches and wanted) or any(needle in text.lower() for needle in wanted)


def test_grep_says_2_for_trouble(box):
    archive(box, box.turns())
    assert b"not valid RE2" in box.run("bin/afterlog", "grep", "(", code=2).stderr
    assert b"not in a git repository" in box.run("bin/afterlog", "grep", "x", "--here", code=2).stderr


def test_many_sessions_are_searched_in_parallel_newest_first(box):
    for number in range(70):
        write(box.source(f"s{number}"), box.line("user", "rare" if number % 30 == 0 else "common"))
    box.afterlog("sweep", "--all")
    assert box.afterlog("grep", "-l", "rare").split() == ["s60", "s30", "s0"]


@pytest.mark.parametrize("verb", VERBS)
def test_the_same_filters_hold_everywhere(box, verb):
    for session, day in (("early", 1), ("late", 9)):
        message = {"id": session, "content": f"says {box.secret()}", "usage": {"input_tokens": 1}}
        write(
            box.source(session),
            jsonl({"type": "assistant", "timestamp": f"2026-12-0{day}T10:00:00.000Z", "message": message}),
        )
        box.capture("Stop", session, env={"MIADI_TEAM": f"team-{session}"})
    manifest = box.manifest("late") | {"user": "bob"}
    write(box.path("session.json", "late"), jsonl(manifest))

    def chosen(*options):
        done = box.start("bin/afterlog", *verb, *["--by", "session"] * (verb == ["usage"]), "--json", *options)
        return sorted(set(re.findall(r'"(early|late)"', done.communicate()[0].decode())))

    assert chosen("--agent", "claude") == ["early", "late"]
    assert chosen("--since", "2026-12-02") == chosen("--team", "team-late") == chosen("--user", "bob") == ["late"]
    assert chosen("--until", "2026-12-01") == ["early"]
    assert chosen("--agent", "codex") == chosen("--host", "elsewhere") == []


@pytest.mark.parametrize("verb", VERBS)
def test_a_damaged_session_is_named_and_skipped(box, verb):
    for session in ("sound", "damaged"):
        used = jsonl({"type": "assistant", "message": {"id": session, "usage": {"input_tokens": 7}}})
        archive(box, box.turns() + b'{"type":"assistant","message":7}\n\0\0{"usage":[\n' + used, session)
    write(box.path("session.json", "damaged"), '{"format": 99}')
    done = box.run("bin/afterlog", *verb, "--json", code=1 + (verb[0] == "grep"))
    assert done.stderr.startswith(b"afterlog: damaged: skipped: ")
    assert (b'"input_tokens":7,' if verb == ["usage"] else b'"sound"') in done.stdout


@pytest.mark.parametrize("verb", [*VERBS, ["show", "x"], ["restore", "x"], ["rescrub"]])
def test_an_empty_archive_says_how_to_start(box, verb):
    done = box.run("bin/afterlog", *verb, code=int(verb[0] in ("grep", "show", "restore")))
    assert b"afterlog sweep --all" in done.stderr


@pytest.mark.parametrize("verb", ["show", "restore", "rescrub", "forget"])
def test_an_ambiguous_prefix_lists_the_candidates(box, verb):
    for session in ("ab1", "ab2"):
        archive(box, box.turns(), session)
    assert b"ab1, ab2" in box.run("bin/afterlog", verb, "ab", code=1).stderr


def test_a_folder_with_no_manifest_is_read(box):
    source = next((CHECKOUT / "tests/samples/basic").rglob(f"{BASIC}.jsonl"))
    shutil.copy(source, write(box.path(session=BASIC), ""))
    assert "Running it." in box.afterlog("show", "c5e")
    assert found(box, "Running it") == ["Running it."]
    assert box.json("usage", "--by", "total")[0]["input_tokens"] == 700


def test_the_shell_completes_verbs_and_ids(basic):
    for words, expected in (("afterlog sec", "secrets"), ("afterlog show c5", BASIC)):
        env = {"_AFTERLOG_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert basic.afterlog(env=env) == f"plain,{expected}\n"
