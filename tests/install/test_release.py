"""One version, everything in the manual, and everything in the package."""

import importlib
import json
import re
import runpy
import subprocess
import tomllib
from pathlib import Path

import click
import pytest

from afterlog import __version__, commands, config

CHECKOUT = Path(__file__).resolve().parents[2]
FILTERS = sorted({path.name for path in (CHECKOUT / "bin").iterdir()} - {"afterlog"})


def test_one_version():
    """The client updates a plugin only when its version goes up. tests/install/nix.bats asks the flake."""
    plugin = json.loads((CHECKOUT / ".claude-plugin/plugin.json").read_text())
    (listed,) = json.loads((CHECKOUT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    package = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    assert plugin["version"] == listed["version"] == __version__
    assert package["tool"]["setuptools"]["dynamic"]["version"] == {"attr": "afterlog.__version__"}


def test_every_dependency_is_pinned():
    pinned = re.findall(r"^([\w-]+)==", (CHECKOUT / "requirements.txt").read_text(), re.MULTILINE)
    wanted = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {re.match(r"[\w-]+", requirement)[0] for requirement in wanted} <= set(pinned)


def test_an_installation_leaves_nothing_out():
    shipped = set(runpy.run_path(str(CHECKOUT / "pkg/contents.py"))["files"]().values())
    folders = ("bin", "hooks", "lib/afterlog", "man", "skills", ".claude-plugin")
    present = {path for folder in folders for path in (CHECKOUT / folder).rglob("[!.]*") if path.is_file()}
    assert {path for path in present - shipped if path.suffix != ".pyc"} == set()


def page(name):
    lines = (CHECKOUT / "man" / name).read_text().replace("\\-", "-").splitlines()
    return "\n".join(line for line in lines if not line.startswith('.\\"'))


def flags_in(name):
    """Those that the page explains: the synopsis only lists them."""
    macros = re.findall(r"^\.(?:\w+ )*?Fl .*", page(name).partition(".Sh DESCRIPTION")[2], re.MULTILINE)
    return {f"-{word}" for line in macros for word in line.split()[1:]}


def verbs(group=commands.afterlog, path=()):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield pytest.param((*path, name), command, id=" ".join((*path, name)))
        if isinstance(command, click.Group):
            yield from verbs(command, (*path, name))


def page_of(verb):
    """A page may cover two verbs, by naming both."""
    if verb == "help":
        return "afterlog.1"
    named = [path.name for path in (CHECKOUT / "man").glob("*.1") if f".Nm afterlog-{verb}" in page(path.name)]
    own = f"afterlog-{verb}.1"
    assert named, f"no page has the name afterlog-{verb}"
    return own if own in named else named[0]


@pytest.mark.parametrize(("path", "command"), list(verbs()))
def test_a_verb_and_its_flags_are_in_the_manual(path, command):
    flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts) if flag[0] == "-"}
    name = page_of(path[0])
    shared = flags_in("afterlog.1") if "Ar selection" in page(name) else set()
    assert flags - flags_in(name) - shared == set()
    assert re.search(rf"\b(Cm |Xr afterlog-){path[0]}\b", page("afterlog.1"))


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_and_its_flags_are_in_the_manual(name):
    usage = importlib.import_module(f"afterlog.filters.{name.replace('-', '_')}").USAGE
    flags = set(re.findall(r"^  (--[a-z-]+)", usage, re.MULTILINE))
    assert flags
    assert flags - flags_in(f"{name}.1") == set()


def test_the_hooks_and_their_flags_are_in_the_manual():
    usage = subprocess.run([CHECKOUT / "hooks/capture", "--help"], env={}, capture_output=True, text=True).stderr
    flags = set(re.findall(r"--[a-z-]+", usage))
    assert flags
    assert flags - flags_in("afterlog-hook.1") == set()
    manual = "".join(page(path.name) for path in (CHECKOUT / "man").glob("*.1"))
    hooks = {path.name for path in (CHECKOUT / "hooks").iterdir()} - {"hooks.json"}
    assert {name for name in hooks if f".Nm hooks/{name}" not in manual} == set()


def test_every_setting_is_in_the_manual():
    sources = [*CHECKOUT.glob("lib/**/*.py"), *CHECKOUT.glob("lib/**/*.sh"), *CHECKOUT.glob("hooks/*")]
    code = "\n".join(path.read_text() for path in sources)
    setting = r"\b(?:AFTERLOG|MIADI)_[A-Z0-9_]+"
    used = {*re.findall(setting, code), *(each.name for each in config.SETTINGS), *config.ROOT.names}
    used -= {
        name for each in config.SETTINGS if each is not config.ROOT for name in each.names[1:]
    }  # one rule covers them
    assert used - set(re.findall(r"\w+", page("afterlog-config.5"))) == set()
