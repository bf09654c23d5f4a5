"""Tables for people, JSON Lines for programs. Text from a session is shown as text, never obeyed."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..base.errors import Refused
from ..base.jsonio import Json
from ..base.program import printable
from ..base.spawn import locate
from .fitting import width as width_of

if TYPE_CHECKING:
    from rich.console import Console

Command = TypeVar("Command", bound=Callable[..., Any])
_NARROWEST = 20


def json_options(command: Command) -> Command:
    command = click.option("--jq", metavar="FILTER", help="Run the JSON Lines through jq.")(command)
    return click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")(command)


def print_json(records: Iterable[Mapping[str, object]], jq: str | None = None) -> None:
    # On a terminal, ASCII only: JSON lets through control characters that some terminals obey.
    ascii_only = sys.stdout.isatty()
    lines = (json.dumps(record, ensure_ascii=ascii_only, separators=(",", ":")) + "\n" for record in records)
    if jq is None:
        sys.stdout.writelines(lines)
        return
    import subprocess

    program = locate("jq")
    if not program:
        raise Refused("--jq needs the jq program, which is not on PATH")
    content = "".join(lines).encode(errors="replace")
    # The space keeps a filter that begins with a minus sign from being read as an option.
    flags = ("-ac" if _has_colour() else "-acM") if ascii_only else "-rc"
    done = subprocess.run([program, flags, " " + jq], input=content, check=False)
    if done.returncode > 0:
        raise click.exceptions.Exit(2 if done.returncode == 3 else 1)


def console(stderr: bool = False) -> Console:
    from rich.console import Console

    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    plain = not is_terminal or bool(os.environ.get("NO_COLOR"))
    options: Json = {"markup": False, "emoji": False, "highlight": False, "color_system": None if plain else "auto"}
    return Console(stderr=stderr, force_terminal=is_terminal, **options)


@cache
def _has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def styled(text: str, **style: Any) -> str:
    return (
        click.style(text, **{name: value for name, value in style.items() if value}) if text and _has_colour() else text
    )


def page(lines: Iterable[str]) -> None:
    """Prints lines, through the user's pager if this is a terminal and they do not fit on it."""
    remaining = (line + "\n" for line in lines)
    height = shutil.get_terminal_size().lines if sys.stdout.isatty() else 0
    first = list(islice(remaining, height))
    if height and len(first) == height:
        os.environ["LESS"] = f"-R {os.environ.get('LESS', '')}".strip()  # or less shows our colours as codes
        click.echo_via_pager(chain(first, remaining), color=_has_colour() or None)
    else:
        sys.stdout.writelines(chain(first, remaining))


def confirm(question: str) -> None:
    try:
        click.confirm(question, abort=True, err=True)
    except click.Abort:
        raise Refused("nothing was changed; --yes goes ahead without asking") from None


def print_table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    right: Sequence[str] = (),
    notes: Sequence[str | None] = (),
    footer: Sequence[str] = (),
) -> None:
    """Prints a table. On a terminal a last column of free text is cut to fit. A row's note goes below it, whole.

    rich's tables would take several times as long as all the rest of `list`.
    """
    cells = [list(headings), *([printable(str("-" if cell is None else cell)) for cell in row] for row in rows)]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    aligns = [str.rjust if name in right else str.ljust for name in headings]
    room = shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths[:-1])

    def lines() -> Iterator[str]:
        for number, row in enumerate(cells):
            if is_cut and width_of(row[-1]) > max(room, _NARROWEST):
                from rich.cells import set_cell_size

                row[-1] = set_cell_size(row[-1], max(room, _NARROWEST) - 1) + "…"
            padded = [
                align(cell, width if cell.isascii() else width + len(cell) - width_of(cell))
                for align, cell, width in zip(aligns, row, widths, strict=True)
            ]
            line = "  ".join(padded).rstrip()
            yield line if number else styled(line, bold=True)
            if 0 < number <= len(notes) and (note := notes[number - 1]):
                yield f"    {printable(note)}"

    is_cut = sys.stdout.isatty() and headings[-1].endswith("TITLE")
    page(chain(lines(), ["", *footer] if footer else []))


def size(count: float) -> str:
    units = ["B", "kB", "MB", "GB", "TB"]
    while count >= 999.5 and len(units) > 1:
        count, units = count / 1000, units[1:]
    decimals = 1 if units[0] != "B" and count < 9.95 else 0
    return f"{count:.{decimals}f} {units[0]}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def local_time(stamp: str | None) -> str | None:
    try:
        return datetime.fromisoformat(stamp).astimezone().strftime("%Y-%m-%d %H:%M") if stamp else None
    except (ValueError, OverflowError):
        return stamp
