"""What install and uninstall share: show the changes, ask, and make them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import click

from .. import agents
from ..base import dirs, program
from ..install.change import Change
from ..policy.redactors import Redactors
from . import output


def options(command: output.Command) -> output.Command:
    for option in (
        click.option("--dry-run", is_flag=True, help="Show the changes, and make none."),
        click.option("--diff", "shows_diff", is_flag=True, help="Show each file's full difference."),
        click.option("-y", "--yes", is_flag=True, help="Answer yes to every question."),
        click.option("--agent", "names", multiple=True, type=click.Choice(agents.NAMES), help="Only this agent."),
    ):
        command = option(command)
    return command


def say(text: str = "") -> None:
    print(program.printable(text), flush=True)


def _masked(change: Change) -> list[str]:
    """Masks a change's diff: settings hold tokens, and this may be printed into a log or a session."""
    return Redactors(secrets_only=True).fallback(with_home=False).redact_text("\n".join(change.diff())).split("\n")


def make(
    changes: Sequence[Change], yes: bool, dry_run: bool, shows_diff: bool, first: Callable[[], None] | None = None
) -> list[Change]:
    """Shows, asks and applies. Gives the changes that are left to the user. first: what to do after the yes."""
    wanted = [change for change in changes if change]
    for change in wanted:
        is_brief = change.summary and not (shows_diff or change.obstacle())  # the user must make that one by hand
        for line in [change.summary] if is_brief else _masked(change):
            colour = {"+": "green", "-": "red"}.get(line[:1])
            print(output.styled(program.printable(line.expandtabs(4)), fg=colour))
    if wanted and not (shows_diff or yes):
        say("For the full difference, add --diff.")
    left = [change for change in wanted if change.obstacle()]
    for change in left:
        program.warn(f"{change.name} {change.obstacle()}, and is left alone: make that change where it is managed")
    possible = [change for change in wanted if not change.obstacle()]
    if dry_run or not possible:
        return left
    if not yes:
        output.confirm("Make these changes?")
    if first:
        first()
    for change in possible:
        change.apply()
        backup = f"; the old file is {dirs.contract(change.backup)}" if change.backup else ""
        say(f"{'Removed' if change.after is None else 'Wrote'} {change.name}{backup}")
    return left
