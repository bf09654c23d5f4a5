"""What every program shares: its options, and turning errors into messages and exit codes."""

from __future__ import annotations

import os
import sys

from . import __version__
from .errors import Misuse, reason_of

_MODULES = {
    "payload-parse": "filters.payload_parse",
    "guarded-read": "filters.guarded_read",
    "redact": "filters.redact",
    "store": "filters.store",
    "worker": "worker",
    "git-guard": "guard",
    "afterlog": "commands",
    "plugin-setup": "plugin.setup",
    "plugin-catch-up": "plugin.catch_up",
}

name = "afterlog"
logs_failure = False  # set by a program once it knows that it works for the archive and nobody may be watching


def launch(program: str, arguments: list[str]) -> None:
    global name
    name = "capture" if program == "worker" else program
    os.umask(0o077)
    # Once it has freed this much at a time, glibc stops handing each block's pages back only to fault them in again.
    bytes(4 << 20)
    try:
        code = __import__(f"afterlog.{_MODULES[program]}", fromlist=["main"]).main(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        code = 0
    except KeyboardInterrupt:
        code = 130
    except Exception as error:  # a traceback could quote the data
        code = getattr(error, "exit_code", 1)
        warn(reason_of(error) + (f"; see {name} --help" if isinstance(error, Misuse) else ""))
        if logs_failure:
            from . import log

            log.failure(f"{name}: {reason_of(error)}")
    os._exit(code)  # tearing the interpreter down takes as long as some programs' whole work


def leave_caller() -> None:
    """For a child just forked: a session of its own, and none of the descriptors that the caller waits on."""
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
    """text with nothing in it that a terminal would obey, on one line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def warn(message: str) -> None:
    try:
        os.write(2, f"{name}: {printable(message)}\n".encode())
    except OSError:
        pass  # nobody is listening


def parse_options(arguments: list[str], usage: str) -> tuple[dict[str, str], list[str]]:
    """The options and operands. The help text is the specification: `  --flag` or `  --option VALUE` on a line.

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
