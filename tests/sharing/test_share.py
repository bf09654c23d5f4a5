"""afterlog share, through the program."""

import base64
import json
from html.parser import HTMLParser

import mischief
import pytest
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from afterlog.sharing import highlight, markdown, prose
from drivers import DRIVERS, Claude
from sandbox import SESSION, STUBBORN_RULES, write

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(60))).decode()
# As a forge reads it: with tags allowed, and with no check of links.
FORGE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FORGE.validateLink = lambda _: True
HARMLESS_TAGS = set(
    "a article b blockquote body br code del details div em footer h1 h2 h3 h4 h5 h6 head header hr html ins li main "
    "mark meta nav ol p pre s span strong style summary table tbody td th thead title tr ul".split()
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.open, self.places = [], "", [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "img", "br", "hr"):
            self.open.append((tag, dict(attributes).get("class") or ""))

    def handle_endtag(self, tag):
        assert tag in ("br", "hr") or self.open.pop()[0] == tag

    def handle_data(self, data):
        self.text += data
        self.places.append((data, {word for tag, classes in self.open for word in (tag, *classes.split())}))

    def around(self, text):
        """The tags and classes that hold the last such text."""
        return [place for data, place in self.places if text in data][-1]

    def named(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def shared(box, name, *options):
    said = box.afterlog("share", SESSION[:8], "-o", name, *options)
    text = (box.top / name).read_text()
    return Page(text if name.endswith(".html") else FORGE.render(text)), said


@pytest.mark.parametrize("name", DRIVERS)
def test_a_page_renders_replies_folds_calls_and_says_what_was_masked(box, name):
    agent, token = DRIVERS[name](box), box.secret()
    agent.begin(
        agent.prompt(f"Why does *it* fail with {token}? 为什么"),
        agent.run("make check", "\x1b[31mone broken\x1b[0m"),
        agent.edit("app.py", "return slow", "return quick"),
        agent.reply("It was **late**.\n\n```python\nimport time\n```\n\n| a | b |\n|---|---|\n| left | right |"),
    )
    agent.capture()
    page, said = shared(box, "page.html")
    assert "Masked: github-token" in said and "Masked: github-token" in page.text
    assert "Why does *it* fail" in page.text and "为什么" in page.text and token not in page.text
    assert "mark" in page.around("[REDACTED:github-token]")
    assert "strong" in page.around("late") and "td" in page.around("right") and "kn" in page.around("import")
    assert {"details", "pre"} <= page.around("one broken") and "[31m" not in page.text
    assert "added" in page.around("quick") and "removed" in page.around("slow")

    page, _ = shared(box, "page.md")
    assert "strong" in page.around("late") and "td" in page.around("right") and "blockquote" in page.around("为什么")
    assert {"details", "language-diff"} <= page.around("-return slow\n+return quick")


def test_nothing_in_a_session_becomes_markup(box):
    mischief.session(Claude(box), "http://localhost:9")
    for name in ("page.html", "page.md"):
        page, _ = shared(box, name, "--full")
        assert {tag for tag, _ in page.tags} <= HARMLESS_TAGS and page.open == []
        assert len(page.named("style")) + len(page.named("meta")) == (5 if name == "page.html" else 0)
        attributes = {name for tag, attributes in page.tags if tag != "meta" for name in attributes}
        assert attributes <= {"class", "dir", "href", "id", "lang", "rel"}
        assert all(link["href"].startswith(("#m", "http://localhost:9")) for link in page.named("a"))
        assert "language-mermaid" not in {code.get("class") for code in page.named("code")}
        assert "<script>fetch" in page.text and "/deep>" in page.text
        assert not set("\x1b\x07\r\u2028\u202e") & set(page.text)


def test_a_finding_anywhere_refuses_until_it_is_masked(box):
    agent = Claude(box)
    agent.begin(agent.turn("Ticket ACME-123456", "Seen"), agent.turn("More", "Done"))
    agent.capture()
    write(box.config / "pii.json", json.dumps({"patterns": {"acme": {"regex": "ACME-[0-9]{6}"}}}))
    done = box.run("bin/afterlog", "share", SESSION, "--range", "3:", "-o", "page.html", code=1)
    assert b"_transcript_final.jsonl:1: holds a secret: acme" in done.stderr and b"123456" not in done.stderr
    assert f"run: afterlog rescrub {SESSION}".encode() in done.stderr and not (box.top / "page.html").exists()
    box.afterlog("rescrub", SESSION)
    [report] = box.json("share", SESSION, "-o", "page.html")
    assert (report["masked"], report["messages"], report["format"]) == ({"acme": 2}, 4, "html")  # the title too

    write(box.config / "pii.json", json.dumps(STUBBORN_RULES)[:-1])
    assert b"pii.json" in box.run("bin/afterlog", "share", SESSION, "-o", "-", code=1).stderr


def test_a_range_thinking_long_output_and_images_are_shown_as_asked(box):
    agent = Claude(box)
    image = {"type": "image", "source": {"type": "base64", "media_type": 'x" onerror="y', "data": PNG}}
    agent.begin(
        agent.turn("First", "Early answer"),
        agent.prompt([{"type": "text", "text": "Look"}, image]),
        agent._record("assistant", [{"type": "thinking", "thinking": "Musing"}]),
        agent.run("seq 500", "\n".join(f"row {number}" for number in range(1, 501))),
        agent.reply("Late answer"),
    )
    agent.capture()
    page, said = shared(box, "page.html", "--range", "3:6")
    assert "messages 3 to 6" in page.text and "row 400" in page.text and "and 100 more lines" in page.text
    assert not any(text in page.text for text in ("Early", "Late", "Musing", "row 401"))
    assert "1 image is left out" in said and not page.named("img")
    page, said = shared(box, "page.html", "--full", "--images")
    assert all(text in page.text for text in ("Early", "Late", "Musing", "row 500"))
    assert [image["src"] for image in page.named("img")] == [f"data:image/png;base64,{PNG}"]
    assert not shared(box, "page.html", "--images", "--range", "5:")[0].named("img")

    for arguments, code, reason in [
        (["-o", "page.pdf"], 2, "must end in .html or .md"),
        (["-o", "page.md", "--images"], 2, "needs an .html file"),
        (["-o", "nowhere/page.md"], 1, "no such folder"),
        (["-o", "page.md", "--range", "90:"], 1, "only 7 messages"),
    ]:
        assert reason in box.run("bin/afterlog", "share", SESSION, *arguments, code=code).stderr.decode()


def test_markdown_gives_up_output_to_fit_a_comment(box):
    agent = Claude(box)
    agent.begin(*(agent.run(f"job {number}", f"{'wide ' * 30}\n" * 20) for number in range(40)), agent.reply("All ran"))
    agent.capture()
    done = box.run("bin/afterlog", "share", SESSION, "-o", "-")
    assert len(done.stdout) < 65_536 and done.stdout.count(b"and 17 more lines") == 40 and b"All ran" in done.stdout
    assert b"try --range" in box.run("bin/afterlog", "share", SESSION, "-o", "-", "--full").stderr


def test_a_subagent_is_folded_below_its_call(box):
    agent = Claude(box)
    agent.begin(agent.turn("Delegate", "Asked"))
    write(box.side("subagents/agent-a1b2c3d.jsonl"), Claude(box, count=50).turn("Look into it", "Found by the helper"))
    agent.capture()
    page, _ = shared(box, "page.html")
    assert "aside" in page.around("Found by the helper") and "aside" not in page.around("Asked")


def rewritten(text):
    return "\n".join(markdown._blocks(SyntaxTreeNode(prose.parse(text))))


@pytest.mark.parametrize(
    "text",
    [
        "1. one\n2. two\n   - inner `a|b`\n\n> quoted *and* **strong** ~~gone~~",
        "snake_case, a * b, 2 < 3 & [x], $5 and _em_! 1\\. no list",
        "| a | b |\n|---|---|\n| `x\\|y` | z \\| w |",
        "````python\n```\n````\n\n[a link](https://example.com/a_(b))",
    ],
)
def test_a_reply_that_is_written_again_reads_the_same(text):
    assert FORGE.render(rewritten(text)) == FORGE.render(text)


def test_markdown_notifies_nobody_and_closes_nothing():
    assert rewritten("@ann, fixes #12 and org/app#3; ann@example.com") == (
        "`@ann`, fixes `#12` and `org/app#3`; ann@example.com"
    )


def test_a_lexer_that_takes_too_long_is_given_up(monkeypatch):
    calls = []

    def endless(*_):
        calls.append(1)
        while True:
            pass

    monkeypatch.setattr(highlight, "_PATIENCE", 0.01)
    monkeypatch.setattr(highlight, "highlight", endless)
    highlighter = highlight.Highlighter()
    assert [highlighter.code("a < b", "python") for _ in range(2)] == ["a &lt; b"] * 2 and len(calls) == 1
