"""Imports point one way, and the filters load nothing that is slow or could reach a network."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

LIB = Path(__file__).resolve().parent.parent / "lib"
SOURCES = {".".join(path.relative_to(LIB).with_suffix("").parts): path for path in LIB.glob("afterlog/**/*.py")}
MODULES = {name.removesuffix(".__init__"): name for name in SOURCES}


def imports_of(module: str) -> set[str]:
    """Those inside functions too. Ours by their full name, others by their top level."""
    source = MODULES[module]
    names = set()
    for node in ast.walk(ast.parse(SOURCES[source].read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), source.rpartition(".")[0])
            names |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
    return {name if name in MODULES else name.partition(".")[0] for name in names}


IMPORTS = {module: imports_of(module) for module in MODULES}


def within(part: str) -> set[str]:
    found = {module for module in MODULES if f"{module}.".startswith(f"afterlog.{part}.")}
    assert found, f"no module is named {part}"
    return found


def reached_from(modules: set[str]) -> set[str]:
    reached = set(modules)
    while more := {name for module in reached for name in IMPORTS.get(module, ())} - reached:
        reached |= more
    return reached


@pytest.mark.parametrize("part", ["commands", "filters"])
def test_nothing_uses_the_programs(part):
    inside = within(part)
    assert [module for module in MODULES.keys() - inside if IMPORTS[module] & inside] == []


def test_redaction_knows_no_paths():
    knows_paths = set().union(*map(within, ["config", "state", "log", "base.files", "archive", "agents", "terminal"]))
    assert reached_from(within("redaction")) & knows_paths == set()


def test_the_archive_knows_no_rules():
    assert reached_from(within("archive")) & {*within("redaction"), "re2", "hyperscan"} == set()


def test_only_the_commands_use_click_and_rich():
    assert reached_from(MODULES.keys() - within("commands")) & {"click", "rich"} == set()


def test_no_network_on_the_capture_path():
    network = {"socket", "ssl", "http", "urllib", "ftplib", "smtplib", "asyncio"}
    assert reached_from(within("filters") | within("capture.worker")) & network == set()


@pytest.mark.parametrize("name", ["payload-parse", "guarded-read", "redact", "store"])
def test_a_running_filter_loads_neither_click_nor_rich(name, tmp_path):
    """A dependency could bring them in, which the source does not show."""
    settings = tmp_path / ".config/afterlog/config.env"
    settings.parent.mkdir(parents=True)
    settings.write_text("AFTERLOG_ENGINE=re2\n")
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-X", "importtime", LIB / "launch.py", name],
        input="{}\n",
        env={"HOME": str(tmp_path), "AFTERLOG_ROOT": str(tmp_path / "archive")},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert f"afterlog.filters.{name.replace('-', '_')}" in loaded
    assert loaded & {"click", "rich"} == set()
