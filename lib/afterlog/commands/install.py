"""afterlog install"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

import click

from .. import agents, config, receipts
from ..agents.agent import Agent
from ..base import dirs, program
from ..base.errors import Refused
from ..base.spawn import locate
from ..capture import backlog, sweep
from ..fleet import remembered
from ..history.catalog import count_listed
from ..install import location, saved, skill, timer
from ..install.change import Change
from ..install.extensions import Extended, extended_of, inspect
from ..install.hooks import Hooks
from . import changes
from . import sweep as sweeping
from .changes import say
from .output import plural, size

_NEEDS_INSTALL = "this afterlog is a plugin's copy, which moves at each update; install one with pipx, uv, make or Nix"


@click.command("install")
@changes.options
@click.option("--timer", "wants_timer", is_flag=True, help="Also run `afterlog sweep --all` daily.")
@click.option("--sync/--no-sync", default=None, help="Have the daily timer run `afterlog sync`, or only sweep.")
@click.option("--git-guard/--no-git-guard", default=None, help="Turn the guard against `git add -A` on, or do not.")
@click.option("--shield/--no-shield", default=None, help="Turn the masking of secrets in tool output on, or off.")
@click.option("--keep-older", is_flag=True, help="Leave older capture hooks on.")
@click.option("--no-skill", is_flag=True, help="Do not give the agents the skill for recalling past work.")
@click.option("--no-sweep", is_flag=True, help="Do not take in the sessions that are already on this machine.")
def command(
    names: tuple[str, ...],
    yes: bool,
    dry_run: bool,
    shows_diff: bool,
    wants_timer: bool,
    sync: bool | None,
    git_guard: bool | None,
    shield: bool | None,
    keep_older: bool,
    no_skill: bool,
    no_sweep: bool,
) -> int:
    """Wire afterlog into the agents on this machine, and take in the sessions that they have.

    Sums up each change, asks first and keeps a backup. It is safe to run again.

    \b
    Examples:
      afterlog install --dry-run
      afterlog install --timer --yes
    """
    ask = partial(_ask, is_agreed=yes or dry_run)
    config.root()  # a broken config.env stops everything, before anything is changed
    present = _chosen(names)
    wired = [Hooks(wiring) for agent in present if (wiring := agent.wiring())]
    extended = _extendable(present)
    _adopt_settings(wired)
    if sync and not remembered.remote():
        raise Refused("--sync needs a remote that is remembered; first run: afterlog sync REMOTE")

    switched = [hooks for hooks in wired if not keep_older and _offer_switch(hooks, ask)]
    for hooks in wired:
        _wire(hooks)
    if git_guard is None and switched:
        git_guard = _offer_git_guard(ask)
    if shield is None:
        shield = _offer_shield(may_ask=not (yes or dry_run) and os.isatty(0))
    settings, turned_on = _settings({config.GIT_GUARD: git_guard or None, config.SHIELD: shield})
    daily = timer.for_this_system()
    units = _timer_files(daily, wants_timer, sync)
    extensions = [file for each in extended for file in each.adding()]
    skills = [] if no_skill else _skill_files(wired, extended)

    planned = [settings, *(hooks.change() for hooks in wired), *extensions, *skills, *units]
    left = _make(planned, yes, dry_run, shows_diff)
    if not dry_run:
        _keep_receipts([*wired, *extended], switched, turned_on)
        if units and not any(unit in left for unit in units):
            _start(daily)
    code = 0 if no_sweep else _take_in(ask, dry_run)
    if dry_run:
        say("Nothing was changed.")
    else:
        _say_what_follows([hooks for hooks in wired if hooks.file not in left], extended)
    return code or int(bool(left))


def _ask(question: str, is_agreed: bool) -> bool:
    try:
        return is_agreed or click.confirm(question, default=True, err=True)
    except click.Abort as abort:
        if isinstance(abort.__context__, KeyboardInterrupt):
            raise
        click.echo(err=True)
        return False  # nobody is there to answer


def _chosen(names: tuple[str, ...]) -> list[Agent]:
    """Picks the agents to wire: in the folder that config.env names, and in the one that this shell would use."""
    named = [agents.get(name) for name in dict.fromkeys(names or agents.NAMES)]
    usual = [agent.at(agent.home_for(os.environ.get(config.AGENT_HOMES[agent.name].name, ""))) for agent in named]
    chosen = [agent for agent in named if names or os.path.isdir(agent.home()) or locate(agent.name)]
    chosen += [agent for agent in usual if os.path.isdir(agent.home())]
    return list({agent.home(): agent for agent in chosen}.values()) or [agents.get(None)]


def _extendable(present: list[Agent]) -> list[Extended]:
    if not location.is_plugin():
        return extended_of(present)
    for title in dict.fromkeys(agent.title for agent in present if agent.extension()):
        say(f"{title} is not wired: {_NEEDS_INSTALL}.")
    return []


def _adopt_settings(wired: list[Hooks]) -> None:
    """Takes on the settings that the agents give to their hooks, and refuses to go on with a faulty one."""
    for hooks in wired:
        saved.adopt(hooks.wiring.hook_environment(hooks.settings))
    if faults := config.faults():
        raise Refused(faults[0])


def _offer_switch(hooks: Hooks, ask: Callable[[str], bool]) -> bool:
    if not (places := hooks.older()):
        return False
    say(f"Older capture hooks are on in {' and '.join(places)}. Beside afterlog they would write every event twice.")
    if hooks.older_plugins():
        say("A plugin is turned off as a whole, with its skills and commands.")
    if is_wanted := ask("Turn them off?"):
        hooks.turn_off_older()
    return is_wanted


def _offer_git_guard(ask: Callable[[str], bool]) -> bool | None:
    if config.GIT_GUARD.get():
        return None
    return ask("Those hooks also stopped `git add -A` and `git commit -a`. Turn on afterlog's git guard?")


def _offer_shield(may_ask: bool) -> bool | None:
    """Asks whether to turn the shield on.

    It changes what the model sees, so neither --yes nor a script's answers turn it on.
    """
    if config.SHIELD.text():
        return None
    say("The shield masks secrets in tool output before the model gets them; see afterlog-shield(1).")
    if may_ask:
        return click.confirm("Turn it on?", default=False, err=True) or None
    say("To turn it on, run: afterlog install --shield")
    return None


def _wire(hooks: Hooks) -> None:
    if hooks.our_plugins() and not hooks.has_plugin_files():
        program.warn(f"{hooks.file.name} turns on {hooks.our_plugins()[0]}, whose files were not found")
        program.warn("its hooks are left as they are; if the plugin is not installed, take it out and run this again")
    elif hooks.our_plugins():
        say(f"The plugin runs the hooks in {hooks.agent.title}, so {hooks.file.name} needs none.")
        hooks.remove_ours()
    elif location.is_plugin():
        say(f"{hooks.agent.title} is not wired: {_NEEDS_INSTALL}.")
    else:
        hooks.add_ours()


def _settings(flags: dict[config.Flag, bool | None]) -> tuple[Change, list[config.Flag]]:
    """Plans config.env, and gives the flags that this turns on. None leaves a flag as it is."""
    chosen = {flag.name: str(int(is_on)) for flag, is_on in flags.items() if is_on is not None}
    turned_on = [flag for flag, is_on in flags.items() if is_on and not flag.get()]
    return saved.change(saved.in_force() | chosen), turned_on


def _skill_files(wired: list[Hooks], extended: list[Extended]) -> list[Change]:
    """Plans the skill's file for each agent but those that have the plugin, which brings it along."""
    if location.is_plugin():
        return []
    taught = [hooks.agent for hooks in wired if not hooks.our_plugins()] + [each.agent for each in extended]
    return list(map(skill.adding, taught))


def _timer_files(daily: timer.Timer, is_wanted: bool, sync: bool | None) -> list[Change]:
    """Plans the timer if it is asked for, is to do something else, or is out of date."""
    syncs = daily.syncs() if sync is None else sync
    if not (is_wanted or sync or syncs != daily.syncs() or (not location.is_plugin() and daily.is_stale())):
        return []
    if location.is_plugin():
        raise Refused(f"--timer needs a fixed path, and {_NEEDS_INSTALL}")
    if daily.is_someone_elses():
        say(f"{dirs.contract(daily.paths[0])} was not written by afterlog install, so the timer is left as it is.")
        return []
    return daily.adding(syncs)


def _make(planned: list[Change], yes: bool, dry_run: bool, shows_diff: bool) -> list[Change]:
    """Gives the changes that are left to the user."""
    if location.is_collectable():
        program.warn("this afterlog is in no Nix profile, so garbage collection will remove it from under the hooks")
    left = changes.make(planned, yes, dry_run, shows_diff)
    if not any(planned):
        say("Already installed: nothing to change.")
    return left


def _start(daily: timer.Timer) -> None:
    if reason := daily.start():
        program.warn(f"the timer is written but not running ({reason})")
        program.warn(f"it starts at your next login; or, with no user services, use cron: {daily.cron_line()}")
    else:
        say(f"The daily {'sync' if daily.syncs() else 'sweep'} is on.")


def _keep_receipts(wired: list[Hooks | Extended], switched: list[Hooks], turned_on: list[config.Flag]) -> None:
    for hooks in wired:
        receipt: receipts.Receipt = {
            "agent": hooks.agent.name,
            "home": hooks.agent.home(),
            "scripts": sorted(hooks.our_scripts()),
            "created": bool(hooks.file) and hooks.file.before is None,
            "older_hooks_in": hooks.file.backup if hooks in switched else None,
        }
        for name, flag in saved.SWITCHES.items():
            receipt[name] = flag in turned_on
        receipts.add(hooks.file.path, receipt)


def _take_in(ask: Callable[[str], bool], dry_run: bool) -> int:
    work = sweep.Sweep()
    if not (due := [candidate for candidate in work.candidates(everything=True) if backlog.lacking(candidate)]):
        return 0
    # Which of them are subagents or empty shows only once they are read, so they are not counted as sessions yet.
    amount = f"{size(sum(candidate.size for candidate in due))} of sessions with no full copy"
    if dry_run:
        say(f"Would take in {amount}.")
    elif ask(f"Take in {amount} now? An agent deletes its old ones when it starts."):
        return _sweep()
    else:
        say("To take them in later, run: afterlog sweep --all")
    return 0


def _sweep() -> int:
    sweeping.take_turn()
    work = sweep.Sweep()
    reports = sweeping.run(work, work.candidates(everything=True))
    masked = plural(sum(report["redactions"] for report in reports), "redaction")
    say(f"The archive in {dirs.contract(work.root)} now has {plural(count_listed(work.root), 'session')}; {masked}.")
    if has_failed := sweeping.has_failed(work, reports):
        say("For what was refused and how to mend it, run: afterlog status")
    say("The agent's own files still hold the secrets, until: afterlog purge")
    return int(has_failed)


def _say_what_follows(wired: list[Hooks], extended: list[Extended]) -> None:
    inspected = [inspect(each.extension) for each in extended]
    for faults, steps in [(h.faults(), h.notes()) for h in wired] + [(i.problems, i.notes) for i in inspected]:
        for fault in faults:
            say(f"Attention: {fault}")
        for note in steps:
            say(f"Next: {note}")
    if any(hooks.file or hooks.our_plugins() for hooks in wired) or any(each.file for each in extended):
        say("Running sessions load hooks and plugins only at their next start. `afterlog sweep --all` covers the gap.")
    say("To check that capture works, run: afterlog status")
