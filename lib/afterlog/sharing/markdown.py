"""A story as Markdown for a pull request.

A reply is parsed and written again, so that no tag, image or open fence of its own reaches the page. Mentions and
references to issues become code, or the forge would notify people and close issues.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape

from markdown_it.tree import SyntaxTreeNode

from ..agents import records
from ..base.program import printable
from . import prose, wording
from .quoting import fenced, span
from .story import Aside, Fold, Part, Speech, Story

_ACTIVE_FENCES = ("mermaid", "geojson", "topojson", "stl", "math", "suggestion", "plantuml")  # forges run these
_REFERENCE = re.compile(r"((?<![\w/])@\w[\w/-]*|(?<![\w./-])[\w./-]{0,140}#[0-9]+\b|\bGH-[0-9]+\b)")
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$!]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=[0-9])[.)](?= |$)|#$")
_EMPHASIS = {"em": "*", "strong": "**", "s": "~~"}


def render(story: Story, facts: list[str]) -> Iterator[str]:
    yield from (f"## {_text(story.title)}", "", " · ".join(map(_text, facts)), "")
    yield from _parts(story.parts)
    yield from ("---", "", f"Made by afterlog. {_text(wording.of_masking(story))}")


def _parts(parts: Sequence[Part]) -> Iterator[str]:
    for run in wording.runs(parts):
        if isinstance(run, Speech):
            yield from _speech(run)
        elif isinstance(run, Aside):
            yield from _folded(run.heading, _parts(run.parts))
        else:
            yield from _folded(wording.of_run(run), (row for fold in run for row in _fold(fold)))


def _folded(summary: str, rows: Iterator[str]) -> Iterator[str]:
    yield from (f"<details><summary><code>{escape(summary)}</code></summary>", "", *rows, "</details>", "")


def _speech(speech: Speech) -> Iterator[str]:
    when = _text(printable(wording.time_of(speech.at)))
    yield from (f"**{wording.SPEAKERS[speech.kind]}**" + (f" · {when}" if when else ""), "")
    rows = _blocks(SyntaxTreeNode(prose.parse(speech.text)))
    yield from (*(_quoted(rows) if speech.kind == records.USER else rows), "")


def _fold(fold: Fold) -> Iterator[str]:
    yield from (f"{span(fold.label)}{' failed' if fold.has_failed else ''} {span(fold.gist)}".rstrip(), "")
    has_several = len({listing.path for listing in fold.listings if listing.path}) > 1
    for listing in fold.listings:
        if listing.text in ("", fold.gist):
            continue
        yield from (span(listing.path), "") if has_several else ()
        yield from (*fenced(listing.text, "diff" if listing.is_diff else listing.language or "text"), "")
        yield from (wording.of_cut(listing), "") if listing.rows_left_out else ()


def _blocks(parent: SyntaxTreeNode, is_tight: bool = False) -> list[str]:
    rows: list[str] = []
    for node in parent.children:
        rows += [*([""] if rows and not is_tight else []), *_block(node)]
    return rows


def _block(node: SyntaxTreeNode) -> list[str]:
    if node.type in ("fence", "code_block"):
        language = node.info.strip().partition(" ")[0].lower()
        is_plain = language in _ACTIVE_FENCES or not re.fullmatch(r"[a-z0-9+#.-]{1,32}", language)
        return fenced(node.content.removesuffix("\n"), "text" if is_plain else language)
    if node.type == "heading":
        return ["#" * min(6, int(node.tag[1]) + 2) + " " + _inline(node).replace("\\\n", " ")]
    if node.type == "blockquote":
        return _quoted(_blocks(node))
    if node.type in ("bullet_list", "ordered_list"):
        return list(_items(node))
    if node.type == "table":
        head, *body = ([_cell(cell) for cell in row.children] for part in node.children for row in part.children)
        return [f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *body)]
    return ["***"] if node.type == "hr" else _inline(node).split("\n")


def _quoted(rows: list[str]) -> list[str]:
    return [f"> {row}" if row else ">" for row in rows]


def _items(node: SyntaxTreeNode) -> Iterator[str]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        sign = f"{number}. " if node.type == "ordered_list" else "- "
        is_tight = len(item.children) == 2 and item.children[0].hidden and item.children[1].type == "bullet_list"
        first, *rest = _blocks(item, is_tight) or [""]
        yield from (sign + first, *(" " * len(sign) + row if row else "" for row in rest))


def _cell(cell: SyntaxTreeNode) -> str:
    """Escapes the bars in code too, which a table would split at."""
    return re.sub(r"(?<!\\)\|", r"\\|", _inline(cell))


def _inline(node: SyntaxTreeNode) -> str:
    if node.type == "text":
        return _text(node.content)
    if node.type == "code_inline":
        return span(node.content)
    if node.type in ("softbreak", "hardbreak"):
        return "\\\n"
    inner = ""
    for piece in map(_inline, node.children):
        # Two spans that touched would run together, and what they hold would be markup.
        inner += " " + piece if inner.endswith("`") and piece.startswith("`") else piece
    if node.type == "link":
        return f"[{inner}](<{node.attrs['href']}>)"
    return _EMPHASIS.get(node.type, "") + inner + _EMPHASIS.get(node.type, "")


def _text(text: str) -> str:
    pieces = _REFERENCE.split(printable(text.replace("\t", " ")))  # an entity may have stood for a newline
    pieces[::2] = (_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2])
    pieces[1::2] = map(span, pieces[1::2])
    return "".join((piece or " ") if 0 < number < len(pieces) - 1 else piece for number, piece in enumerate(pieces))
