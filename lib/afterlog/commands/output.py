"""Tables for people, JSON Lines for programs. Text from a session is shown as text, never obeyed."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cache, wraps
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from ..base.errors import Refused
from ..base.jsonio import Json
from ..base.spawn import locate
from . import fitting

if TYPE_CHECKING:
    from rich.console import Console

Command = TypeVar("Command", bound=Callable[..., Any])


def json_options(command: Command) -> Command:
    """Gives the command `as_json` and `jq`. --jq implies --json."""

    @click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
    @click.option("--jq", metavar="FILTER", callback=_tried, help="Run the JSON Lines through jq.")
    @wraps(command)
    def with_json(as_json: bool, jq: str | None, **arguments: Any) -> Any:
        return command(as_json=as_json or jq is not None, jq=jq, **arguments)

    return cast("Command", with_json)


def _tried(context: click.Context, _option: click.Parameter, jq: str | None) -> str | None:
    """Tries the filter of --jq on no input.

    A broken filter must stop a verb before it acts, or it would cost the report of what was done.
    """
    if jq is not None and not context.resilient_parsing:
        print_json((), jq)
    return jq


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
    height = fitting.terminal_size().lines if sys.stdout.isatty() else 0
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
        return datetime.fromisoformat(stamp).astimezone().isoformat(" ")[:16] if stamp else None
    except (ValueError, OverflowError):
        return stamp
