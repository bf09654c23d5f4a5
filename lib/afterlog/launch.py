"""Starts one of the programs, and turns its errors into messages and exit codes."""

from __future__ import annotations

import gc
import os
import sys

from .base import program
from .base.errors import Misuse, reason_of

MODULES = {
    "payload-parse": "filters.payload_parse",
    "guarded-read": "filters.guarded_read",
    "redact": "filters.redact",
    "store": "filters.store",
    "worker": "capture.worker",
    "git-guard": "git_guard",
    "shield": "shield",
    "afterlog": "commands",
    "plugin-setup": "install.plugin_setup",
    "plugin-catch-up": "capture.catch_up",
}


def launch(name: str, arguments: list[str]) -> None:
    program.name = "capture" if name == "worker" else name
    program.callers_umask = os.umask(0o077)
    # Once it has freed this much at a time, glibc stops handing each block's pages back only to fault them in again.
    bytes(4 << 20)
    gc.set_threshold(50_000)  # or the collector runs dozens of times over what the imports make
    try:
        code = __import__(f"afterlog.{MODULES[name]}", fromlist=["main"]).main(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        code = 0
    except KeyboardInterrupt:
        code = 130
    except Exception as error:  # a traceback could quote the data
        code = getattr(error, "exit_code", 1)
        program.warn(reason_of(error) + (f"; see {program.name} --help" if isinstance(error, Misuse) else ""))
        if program.logs_failure:
            from . import log

            log.failure(f"{program.name}: {reason_of(error)}")
    os._exit(code)  # tearing the interpreter down takes as long as some programs' whole work
