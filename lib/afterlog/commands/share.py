"""afterlog share"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

import click

from ..archive import layout
from ..base import atomic, jsonio, program
from ..base.errors import Refused
from ..base.program import printable
from ..governance import governing, share_values
from ..history.session import Session
from ..history.steps import numbered, paired
from ..maintenance import leftovers
from ..policy.redactors import Redactors
from ..policy.scan import place_of, secrets
from . import output, selection
from .show import MessageRange, transcript_name, within

_HTML, _MARKDOWN = "html", "markdown"
_FORMATS = {".html": _HTML, ".htm": _HTML, ".md": _MARKDOWN, ".markdown": _MARKDOWN}
_MOST_ROWS = {_HTML: [400], _MARKDOWN: [15, 3, 0]}  # of a listing: each is tried in turn until the text fits
_LONGEST_COMMENT = 65_536  # characters, on GitHub


@click.command("share")
@click.argument("prefix", metavar="ID", shell_complete=selection.complete)
@click.option("--output", "-o", "path", metavar="FILE", required=True, help="FILE.html or FILE.md; - prints Markdown.")
@click.option("--range", "span", type=MessageRange(), metavar="A:B", help="Only messages A to B, as show numbers them.")
@click.option("--full", is_flag=True, help="Cut no tool's input or output short, and include thinking.")
@click.option("--images", is_flag=True, help="Include images in the HTML. Nothing in them is masked.")
@click.option("--host", metavar="NAME", help="Share this host's copy, if several have one.")
@output.json_options
def command(
    prefix: str,
    path: str,
    span: range | None,
    full: bool,
    images: bool,
    host: str | None,
    as_json: bool,
    jq: str | None,
) -> int:
    """Write a session as one HTML page, or as Markdown for a pull request. It is scanned for secrets first.

    \b
    Examples:
      afterlog share 6b49 -o session.html
      afterlog share last --range 12:40 -o - | gh pr comment -F -
    """
    from ..sharing import markdown, page, wording
    from ..sharing.story import Story

    form = _format_of(path, images, as_json)
    session = selection.named(prefix, host)
    steps = paired(numbered(session, transcript_name(session, None)))
    _require_clean(session)
    chosen = list(within(steps, span, span.start) if span else steps)
    for most_rows in [None] if full else _MOST_ROWS[form]:
        story = Story(session, most_rows, has_thinking=full, has_images=images)
        story.tell(chosen)
        if not story.numbers:
            raise Refused(f"{session.name}: has nothing to show{' in that range' if span else ''}")
        facts = _facts(session, wording.time_of(session.summary["started_at"]), story.numbers if span else [])
        text = "".join(row + "\n" for row in (page if form == _HTML else markdown).render(story, facts))
        if len(text) <= _LONGEST_COMMENT:
            break
    _write(path, content := text.encode())
    if form == _MARKDOWN and len(text) > _LONGEST_COMMENT:
        program.warn(f"GitHub takes {_LONGEST_COMMENT:,} characters in a comment, not {len(text):,}; try --range")
    if as_json:
        counts = {"messages": len(story.numbers), "masked": story.masked, "images_left_out": story.images_left_out}
        report = {"session_id": session.name, "file": path, "format": form, "bytes": len(content), **counts}
        output.print_json([report], jq)
        return 0
    size = f"{output.plural(len(story.numbers), 'message')}, {output.size(len(content))}"
    said = [f"Wrote {'it' if path == '-' else printable(path)}: {size}.", wording.of_masking(story)]
    click.echo(f"{' '.join(said)}\nRead it before you share it: a secret that no rule knows stays.", err=path == "-")
    return 0


def _format_of(path: str, has_images: bool, as_json: bool) -> str:
    form = _MARKDOWN if path == "-" else _FORMATS.get(os.path.splitext(path)[1].lower())
    if not form:
        raise click.UsageError("the file's name must end in .html or .md")
    if has_images and form != _HTML:
        raise click.UsageError("--images needs an .html file: Markdown cannot hold them")
    if as_json and path == "-":
        raise click.UsageError("--json needs a file: the Markdown is on stdout")
    return form


def _require_clean(session: Session) -> None:
    if not (findings := list(_findings(session))):
        return
    for finding in findings:
        program.warn(finding)
    remedy = "its owner must rescrub and push" if session.folder.owner else f"run: afterlog rescrub {session.name}"
    raise Refused(f"{session.name}: nothing was written; {remedy}")


def _findings(session: Session) -> Iterator[str]:
    """Scans all of a session, whatever the range: a secret may be recognised in one place only, and stand in others."""
    redactors = Redactors()
    share_values()
    for holder in (session, *session.parts):
        folder, redactor = holder.folder, governing(holder.folder, redactors)
        manifest = folder.manifest()
        faults = leftovers.before_leaving(manifest, redactor) if manifest else []
        # What the page shows of these may come from the copies, if the manifest is older than its parsers.
        shown = jsonio.dumps([holder.summary["title"], holder.summary["branch"]])
        faults = faults or list(secrets(layout.MANIFEST, [shown], redactor))
        for name in filter(layout.holds_records, folder.names()):
            faults += secrets(name, folder.content(name), redactor)
        for found in leftovers.with_masked_names(faults, redactor):
            yield f"{place_of(found, folder.name)}: {found['fault']}"


def _facts(session: Session, began: str, numbers: list[int]) -> list[str]:
    """Says which session it is, but not whose, nor where it ran."""
    summary = session.summary
    excerpt = numbers and f"messages {min(numbers)} to {max(numbers)}"
    facts = (summary["agent"], began, summary["branch"], f"session {session.name}", excerpt)
    return [printable(fact) for fact in facts if isinstance(fact, str) and fact]


def _write(path: str, content: bytes) -> None:
    if path == "-":
        sys.stdout.buffer.write(content)
        return
    target = os.path.realpath(path)
    if not os.path.isdir(os.path.dirname(target)):
        raise Refused(f"{path}: there is no such folder")
    try:
        atomic.write(target, [content], inherit=True)
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}") from None
