"""Imports point one way, and the filters load nothing that is slow or could reach a network."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from afterlog import agents, commands, launch
from afterlog.redaction.named import cues

LIB = Path(__file__).resolve().parent.parent / "lib"
SOURCES = {".".join(path.relative_to(LIB).with_suffix("").parts): path for path in LIB.glob("afterlog/**/*.py")}
MODULES = {name.removesuffix(".__init__"): name for name in SOURCES}
TREES = {module: ast.parse(SOURCES[source].read_bytes()) for module, source in MODULES.items()}

# A module imports only from its own room or from a lower floor. The ground floor's loose modules are one room.
FLOORS = [
    ["base"],
    ["redaction", "common"],
    ["agents"],
    ["archive", "policy", "terminal"],
    ["governance"],
    ["source", "seal", "store", "history"],
    ["maintenance", "sharing"],
    ["capture"],
    ["fleet", "install", "purge"],
    ["filters", "commands", "git_guard", "shield"],
    ["launch"],
]
COMMON = "caches config jobs log marks notes receipts schema shielded state stream traces".split()
# What each module that imports by name can load.
LOADED_BY_NAME = {
    "afterlog.agents": {f"afterlog.agents.{name}" for name in agents.NAMES},
    "afterlog.commands": {f"afterlog.commands.{verb}" for verb in commands.VERBS},
    "afterlog.launch": {f"afterlog.{module}" for module in launch.MODULES.values()},
    "afterlog.redaction.named.reading": {f"afterlog.redaction.named.{reader}" for reader in cues.IN_ENGLISH},
}
NETWORK = {"socket", "ssl", "http", "urllib", "ftplib", "smtplib", "asyncio"}
# Of their records, payloads, folders and command lines. Every name in camel case under agents/ counts too.
AGENTS_WORDS = set(
    """
    uuid tool_use tool_result tool_use_id tool_name tool_input tool_response redacted_thinking encrypted_content
    image_url toolu session_meta response_item event_msg old_string new_string file_path bold
    oldstring newstring oldtext newtext matcher
    transcript_path hook_event_name agent_transcript_path last_assistant_message cursor_version
    .claude .codex .gemini .hermes .pi installed_plugins rollout- --add-dir --include-directories --resume
    """.split()
)
ALSO_SPELLED_IN = {
    # Our own formats: the payload that a hook takes from every agent, a ledger's line and a binding line.
    "filters.payload_parse": {"hook_event_name", "transcript_path"},
    "shield": {"hook_event_name"},
    "source.plan": {"transcript_path"},
    "store.feedback": {"hook_event_name"},
    "terminal.binding": {"transcript_path"},
    "redaction.vocabulary": {"uuid"},  # a word of any program's
}


def imports_of(module, nodes):
    """Gives ours by their full name, and others by their top level."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), MODULES[module].rpartition(".")[0])
            names |= {f"{base}.{alias.name}" if f"{base}.{alias.name}" in MODULES else base for alias in node.names}
    return {name if name in MODULES else name.partition(".")[0] for name in names}


# Those inside functions and those for the type checker too.
IMPORTS = {m: imports_of(m, ast.walk(tree)) | LOADED_BY_NAME.get(m, set()) for m, tree in TREES.items()}


def room_of(module):
    room = module.split(".")[1]
    return "common" if room in COMMON else room


def floor_of(module):
    [floor] = [number for number, rooms in enumerate(FLOORS) if room_of(module) in rooms]
    return floor


def within(*parts):
    found = {module for module in MODULES for part in parts if f"{module}.".startswith(f"afterlog.{part}.")}
    assert found, f"no module is named {parts}"
    return found


def reached_from(modules):
    """Loading a module also loads the packages above it."""
    reached = set(modules)
    while True:
        more = {name for module in reached for name in IMPORTS.get(module, ())}
        more |= {module.rpartition(".")[0] for module in reached if "." in module}
        if more <= reached:
            return reached
        reached |= more


def test_imports_point_down():
    upward = [
        (module, other)
        for module in MODULES.keys() - {"afterlog"}
        for other in IMPORTS[module] & MODULES.keys() - {"afterlog"}
        if room_of(other) != room_of(module) and floor_of(other) >= floor_of(module)
    ]
    assert upward == []


def test_no_room_has_a_cycle_at_load_time():
    TopologicalSorter({module: imports_of(module, tree.body) for module, tree in TREES.items()}).prepare()


def test_no_import_within_a_function_hides_a_cycle():
    """Except in agents/, where a role loads the next one only when asked, to keep the hook's start short."""

    def at_run_time(module):
        functions = (node for node in ast.walk(TREES[module]) if isinstance(node, ast.FunctionDef))
        late = () if module in within("agents") else (node for function in functions for node in ast.walk(function))
        return imports_of(module, [*TREES[module].body, *late])

    TopologicalSorter({module: at_run_time(module) for module in TREES}).prepare()


def test_every_import_by_name_is_accounted_for():
    def imports_by_name(tree):
        names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(tree)}
        return bool(names & {"__import__", "import_module"})

    assert {module for module, tree in TREES.items() if imports_by_name(tree)} == LOADED_BY_NAME.keys()


def test_redaction_knows_no_paths():
    ours = reached_from(within("redaction")) & MODULES.keys()
    plumbing = (f"base.{name}" for name in ("errors", "findings", "jsonio", "keyed", "lines", "markers", "submodules"))
    allowed = within("redaction", *plumbing) | {"afterlog", "afterlog.base"}
    assert ours - allowed == set()


def words_in(module):
    """Those of its strings and bytes, patterns too. Docstrings may speak of anything."""
    nodes = list(ast.walk(TREES[module]))
    prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in prose)
    texts = (value.decode("latin-1") if isinstance(value, bytes) else str(value) for value in values)
    return {word for text in texts for word in re.findall(r"\.?[\w-]+", text)}


def test_only_agents_knows_their_shapes():
    inside = set().union(*map(words_in, within("agents")))
    theirs = AGENTS_WORDS | {word for word in inside if re.fullmatch(r"[a-z]{2,}(?:[A-Z][a-z]+)+|CLAUDE_\w+", word)}
    found = {module: words_in(module) & theirs for module in MODULES.keys() - within("agents")}
    assert {module.removeprefix("afterlog."): words for module, words in found.items() if words} == ALSO_SPELLED_IN


def test_only_agents_imports_an_agents_package():
    packages = within(*(f"agents.{name}" for name in agents.NAMES))
    assert [module for module in MODULES.keys() - within("agents") if IMPORTS[module] & packages] == []


def test_the_archive_and_store_know_no_rules():
    assert reached_from(within("archive", "store")) & {*within("redaction", "policy"), "re2", "hyperscan"} == set()


def test_only_the_commands_use_click_and_rich():
    assert reached_from(MODULES.keys() - within("commands", "launch")) & {"click", "rich"} == set()


def test_no_network_on_the_capture_path():
    reached = reached_from(within("filters", "capture", "git_guard", "shield"))
    assert within("agents") - reached == set()
    assert reached & NETWORK == set()
    assert reached & {"genai_prices", *within("history.recall")} == set()


def loaded_by(name, stdin, home, engine="re2"):
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-X", "importtime", LIB / "launch.py", name],
        input=stdin,
        env={"HOME": str(home), "AFTERLOG_ROOT": str(home / "archive"), "AFTERLOG_ENGINE": engine},
        cwd=home,
        capture_output=True,
        check=True,
        timeout=60,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert f"afterlog.filters.{name.replace('-', '_')}" in loaded
    return done.stdout, loaded


@pytest.mark.parametrize("event", ["PostToolUse", "Stop"])
def test_a_running_pipeline_loads_nothing_slow(event, tmp_path):
    """A dependency could bring these in, which the source does not show. The typed records must cost nothing."""
    (transcript := tmp_path / "s.jsonl").write_text('{"type":"user"}\n')
    data = f'{{"session_id":"s","hook_event_name":"{event}","transcript_path":"{transcript}"}}'.encode()
    for name in ("payload-parse", "guarded-read", "redact", "store"):
        data, loaded = loaded_by(name, data, tmp_path)
        slow = {"click", "rich", "dataclasses", "subprocess", "afterlog.schema", "afterlog.archive.schema"}
        assert loaded & (slow if name == "redact" else slow | {"typing", "json"}) == set(), name
    assert (tmp_path / "archive/s/session.json").exists()


def test_redact_loads_neither_typing_nor_openssl_once_its_rules_are_cached(tmp_path):
    """Together they take most of a start, and the agent waits for the shield."""
    loaded_by("redact", b"text\n", tmp_path, engine="hyperscan")
    assert loaded_by("redact", b"text\n", tmp_path, engine="hyperscan")[1] & {"typing", "hashlib"} == set()
