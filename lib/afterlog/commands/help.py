"""afterlog help"""

from __future__ import annotations

import os
from pathlib import Path

import click

from ..base import program
from ..base.spawn import locate
from ..install import location
from . import VERBS, afterlog


@click.command("help")
@click.argument("topic", metavar="[VERB]", default="")
def command(topic: str) -> int:
    """Show a verb's man page, or that of a program or a topic such as config or archive.

    \b
    Examples:
      afterlog help search
      afterlog help config
    """
    pages = _pages()
    topic = "afterlog" if topic in ("", "help") else topic
    if not (page := pages.get(f"afterlog-{topic}") or pages.get(topic)):
        topics = ", ".join(sorted(name.removeprefix("afterlog-") for name in pages))
        raise click.UsageError(f"there is no page for '{program.printable(topic)}', only for {topics}")
    for name, *options in (("man",), ("mandoc", "-a")):
        if reader := locate(name):
            os.execv(reader, [name, *options, str(page)])
    program.warn(f"neither man nor mandoc is installed, to show {page}")
    if topic not in VERBS:
        return 1
    return int(afterlog.main([topic, "--help"], "afterlog", standalone_mode=False) or 0)


def _pages() -> dict[str, Path]:
    """Finds them in a checkout or a plugin, or else below the prefix, which man may not search."""
    top = Path(location.TOP)
    found = sorted(top.glob("man/*.[1-8]")) or sorted(top.parent.parent.glob("share/man/man[1-8]/*.[1-8]*"))
    filters = {path.name for path in top.glob("bin/*")}
    named = ((path.name.partition(".")[0], path) for path in reversed(found))  # the lowest section wins
    return {name: path for name, path in named if name.startswith("afterlog") or name in filters}
