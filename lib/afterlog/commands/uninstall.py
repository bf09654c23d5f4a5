"""afterlog uninstall"""

from __future__ import annotations

import os

import click

from .. import agents, config
from ..wiring import saved, timer
from ..wiring.change import Change
from ..wiring.hooks import Hooks
from . import changes
from .changes import say


@click.command("uninstall")
@changes.options
def command(names: tuple[str, ...], yes: bool, dry_run: bool) -> int:
    """Undo `afterlog install`. The archive stays, and so do the settings that say where it is.

    \b
    Example:
      afterlog uninstall --dry-run
    """
    wired = [Hooks(agents.get(name)) for name in dict.fromkeys(names or agents.NAMES)]
    planned = [_unwire(hooks) for hooks in wired]
    daily = timer.for_this_system()
    units = [] if names else daily.removing()
    if not names and any(changes.receipts.get(hooks.file.path).get("git_guard") for hooks in wired):
        planned.append(saved.change({saved.GUARD: ""}))
    left = changes.make(planned + units, yes, dry_run)
    if not any(planned + units):
        say("Nothing of `afterlog install` is in place.")
    if not dry_run:
        if units:
            daily.stop()
        for hooks in wired:
            if hooks.file not in left:
                changes.receipts.drop(hooks.file.path)
    for name in (name for hooks in wired for name in hooks.our_plugins()):
        say(f"The plugin still captures. To remove it, run: claude plugin uninstall {name}")
    say("Nothing was changed." if dry_run else f"The archive stays in {config.contract(config.root())}.")
    return int(bool(left))


def _unwire(hooks: Hooks) -> Change:
    receipt = changes.receipts.get(hooks.file.path)
    hooks.remove_ours()
    if os.path.exists(backup := receipt.get("older_hooks_in", "")) and not hooks.our_plugins():
        hooks.turn_on_older(Hooks(hooks.agent, backup))
    change = hooks.change()
    if change and receipt.get("created") and not hooks.settings and not os.path.islink(change.path):
        change.after = None
    return change
