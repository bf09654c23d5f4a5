"""What every program shares: its options and its messages."""

from __future__ import annotations

import os

from .. import __version__
from .errors import Misuse

name = "afterlog"
callers_umask = 0o077
logs_failure = False  # set by a program once it knows that it works for the archive and nobody may be watching


def leave_caller() -> None:
    """Gives a child just forked a session of its own, and closes the descriptors that the caller waits on."""
    os.setsid()
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    try:
        highest = max(map(int, os.listdir("/dev/fd")))
    except OSError:
        highest = os.sysconf("SC_OPEN_MAX")
    os.closerange(3, highest + 1)


def printable(text: str) -> str:
    """Puts text on one line, and escapes all that a terminal would obey."""
    return text if text.isprintable() else "".join(ascii(c)[1:-1] if _is_obeyed(c) else c for c in text)


def _is_obeyed(c: str) -> bool:
    """Knows control characters, line separators, the codes that reorder text, and bytes that were not UTF-8."""
    is_reordering = "\u2028" <= c <= "\u202e" or "\u2066" <= c <= "\u2069"
    return c < " " or "\x7f" <= c <= "\x9f" or is_reordering or "\ud800" <= c <= "\udfff"


def warn(message: str) -> None:
    try:
        os.write(2, f"{name}: {printable(message)}\n".encode())
    except OSError:
        pass  # nobody is listening


def parse_options(arguments: list[str], usage: str) -> tuple[dict[str, str], list[str]]:
    """Splits options from operands, going by the help text: `  --flag` or `  --option VALUE` on a line.

    argparse would double a filter's start-up time.
    """
    declared = [line.split("  ")[1].split() for line in usage.splitlines() if line.startswith("  --")]
    takes_value = {words[0]: len(words) > 1 for words in declared}
    options: dict[str, str] = {}
    operands: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        option, equals, value = argument.partition("=")
        if argument == "--":
            operands += remaining
        elif argument in ("-h", "--help", "--version"):
            text = f"{name} (afterlog) {__version__}\n" if argument == "--version" else usage
            os.write(1, text.encode())
            os._exit(0)
        elif argument == "-" or not argument.startswith("-"):
            operands.append(argument)
        elif option not in takes_value:
            raise Misuse(f"unknown option {option[:40]}")
        elif equals and not takes_value[option]:
            raise Misuse(f"{option} takes no value")
        elif equals or not takes_value[option]:
            options[option[2:]] = value
        elif (following := next(remaining, None)) is None:
            raise Misuse(f"{option} needs a value")
        else:
            options[option[2:]] = following
    return options, operands
