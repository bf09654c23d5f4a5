"""The afterlog command. Each verb is a module here, imported only when it is wanted."""

from __future__ import annotations

import gc
import importlib
import io
import os
import sys

import click

from .. import __version__

_COMPLETION = "_AFTERLOG_COMPLETE"  # set by the shell's completion script
VERBS = (
    "capture",
    "sweep",
    "list",
    "search",
    "show",
    "share",
    "grep",
    "usage",
    "secrets",
    "panes",
    "resume",
    "restore",
    "rescrub",
    "purge",
    "forget",
    "verify",
    "status",
    "install",
    "uninstall",
    "push",
    "pull",
    "sync",
    "help",
)


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="afterlog %(version)s")
def afterlog() -> None:
    """Keeps every coding-agent session, with the secrets taken out, as plain files.

    \b
    To begin:
      afterlog install    wire the agents, and take in their sessions
      afterlog list       see them
      afterlog status     check that capture works
      afterlog help VERB  read the manual
    """


def main(arguments: list[str]) -> int:
    gc.set_threshold(200_000)  # the verbs build large tables with no cycles, which the collector would walk in vain
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if instruction := os.environ.get(_COMPLETION):
        from click.shell_completion import shell_complete

        return shell_complete(afterlog, {}, "afterlog", _COMPLETION, instruction)
    try:
        # Not afterlog.main(): it would turn a closed pipe into exit 1.
        with afterlog.make_context("afterlog", arguments) as context:
            return int(afterlog.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return 1
