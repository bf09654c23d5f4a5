"""A story as one HTML file. It has no script, and tells the browser to run and load nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from ..agents import records
from ..base.program import printable
from . import highlight, prose, wording
from .highlight import marked
from .story import Aside, Fold, Listing, Part, Speech, Story

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
_FEW_FOLDS = 3  # a longer run is folded as a whole
_FEW_PROMPTS = 2  # more get a table of contents
_LONG_PROMPT = 25  # rows


class _Replies(RendererHTML):
    """Each method renders the tokens that it is named after."""

    highlighter = highlight.Highlighter()

    def text(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return marked(tokens[index].content)

    def fence(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        text, language = tokens[index].content.removesuffix("\n"), tokens[index].info.strip().partition(" ")[0]
        code = self.highlighter.diff(text, "") if language == "diff" else self.highlighter.code(text, language)
        return f"<pre><code>{code}</code></pre>\n"

    def code_block(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return self.fence(tokens, index)

    def link_open(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return f'<a href="{escape(str(tokens[index].attrs["href"]))}" rel="noreferrer nofollow">'


def render(story: Story, facts: list[str]) -> Iterator[str]:
    yield '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta http-equiv="x-dns-prefetch-control" content="off">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{escape(story.title)}</title>"
    yield from ("<style>", Path(__file__).with_suffix(".css").read_text("utf-8"), *highlight.styles(), "</style>")
    yield f'</head>\n<body>\n<header>\n<h1 dir="auto">{marked(story.title)}</h1>'
    yield f'<p class="facts">{"".join(f"<span>{marked(fact)}</span> " for fact in facts)}</p>\n</header>'
    yield from _contents([part for part in story.parts if isinstance(part, Speech) and part.kind == records.USER])
    yield from ("<main>", *_parts(story.parts), "</main>")
    yield f"<footer>Made by afterlog. {escape(wording.of_masking(story))}</footer>\n</body>\n</html>"


def _contents(prompts: list[Speech]) -> Iterator[str]:
    if len(prompts) > _FEW_PROMPTS:
        yield f"<nav><details><summary>{len(prompts):,} prompts</summary><ol>"
        for prompt in prompts:
            yield f'<li><a href="#m{prompt.number}" dir="auto">{escape(records.shortened(prompt.text))}</a></li>'
        yield "</ol></details></nav>"


def _parts(parts: Sequence[Part]) -> Iterator[str]:
    for run in wording.runs(parts):
        if isinstance(run, Speech):
            yield from _speech(run)
        elif isinstance(run, Aside):
            yield f'<details class="aside"><summary>{escape(run.heading)}</summary>'
            yield from (*_parts(run.parts), "</details>")
        elif len(run) > _FEW_FOLDS:
            yield f'<details class="run"><summary><span class="gist">{escape(wording.of_run(run))}</span></summary>'
            yield from (*(row for fold in run for row in _fold(fold)), "</details>")
        else:
            yield from (row for fold in run for row in _fold(fold))


def _speech(speech: Speech) -> Iterator[str]:
    when = escape(printable(wording.time_of(speech.at)))
    yield f'<article class="{speech.kind}" id="m{speech.number}">'
    yield f'<p class="who"><b>{wording.SPEAKERS[speech.kind]}</b> <a href="#m{speech.number}">#{speech.number}</a>'
    yield f"{when}</p>"
    if speech.kind == records.USER:
        yield from _prompt(speech.text)
    else:
        reply = _Replies().render(prose.parse(speech.text), prose.PARSER.options, {})
        yield f'<div class="reply" dir="auto">{reply}</div>'
    yield from (*_images(speech.images), "</article>")


def _prompt(text: str) -> Iterator[str]:
    """Shows it as it was typed: people paste logs and code that Markdown would mangle."""
    head, *rest = re.findall(rf"(?:.*\n){{{_LONG_PROMPT}}}(?=(?:.*\n){{5}})|[\s\S]+", text.strip("\n")) or [""]
    yield f'<div class="typed" dir="auto">{marked(head)}</div>'
    if more := "".join(rest):
        count = more.count("\n") + 1
        yield f'<details><summary>{count:,} more lines</summary><div class="typed">{marked(more)}</div></details>'


def _fold(fold: Fold) -> Iterator[str]:
    classes = ("call" if fold.is_call else "notice") + (" failed" if fold.has_failed else "")
    label = escape(fold.label) + (" failed" if fold.has_failed else "")
    yield f'<details class="{classes}" id="m{fold.number}"><summary><b>{label}</b>'
    yield f'<span class="gist">{marked(fold.gist)}</span>{_sizes(fold.listings)}</summary>'
    has_several = len({listing.path for listing in fold.listings if listing.path}) > 1
    for listing in fold.listings:
        yield from [f'<p class="note">{marked(listing.path)}</p>'] if has_several else []
        yield f"<pre><code>{_code(listing)}</code></pre>"
        yield from [f'<p class="note">{wording.of_cut(listing)}</p>'] if listing.rows_left_out else []
    yield from (*_images(fold.images), "</details>")


def _code(listing: Listing) -> str:
    if listing.is_diff:
        return _Replies.highlighter.diff(listing.text, listing.path)
    return _Replies.highlighter.code(listing.text, listing.language, listing.path)


def _sizes(listings: list[Listing]) -> str:
    """Counts the rows that an edit adds and removes, if all are shown."""
    diffs = [listing for listing in listings if listing.is_diff]
    if not diffs or any(diff.rows_left_out for diff in diffs):
        return ""
    added, removed = (sum(f"\n{diff.text}".count(f"\n{sign}") for diff in diffs) for sign in "+-")
    return f'<span class="sizes"><ins>+{added:,}</ins> <del>−{removed:,}</del></span>'


def _images(urls: list[str]) -> Iterator[str]:
    return (f'<img src="{url}" alt="An image from the session">' for url in urls)
