"""Asks the programs for their public interface. The first release's answers are in fixtures/release-1.

An answer is a set of facts, such as "list: exits 0" or "list: .title is a string". A later release may add facts.
"""

import json
import re
import shutil
import tempfile

from compatibility import story
from compatibility.story import CLAUDE, CODEX, REFUSED, REMOTE
from drivers import Claude
from sandbox import jsonl, records, tree, write

FILTERS = ("payload-parse", "guarded-read", "redact", "store")
_FINGERPRINT = re.compile("^[0-9a-f]{16}$")
_TYPES = {str: "a string", int: "a number", float: "a number", bool: "a boolean", list: "an array", dict: "an object"}


def fields(value, path=""):
    """The path of every member at any depth, and the type of each that is not null."""
    found = set()
    if path:
        found.add(path)
        if value is not None:
            found.add(f"{path} is {_TYPES[type(value)]}")
    if isinstance(value, dict):
        for name, member in value.items():
            found |= fields(member, f"{path}.{_FINGERPRINT.sub('FINGERPRINT', name)}")
    elif isinstance(value, list):
        found.update(*(fields(member, f"{path}[]") for member in value))
    return found


class Tour:
    """Runs programs, and notes their exit codes and the fields of what they print."""

    def __init__(self, box):
        self.box, self.facts = box, set()

    def note(self, label, facts):
        self.facts |= {f"{label}: {fact}" for fact in facts}

    def note_rows(self, label, rows):
        for row in rows:
            self.note(label, fields(row))

    def run(self, command, stdin=b"", case="", env=None):
        """What it printed. case tells one run of a command from another."""
        program, *arguments = command.split()
        label = f"{command} ({case})" if case else command
        path = program if "/" in program else f"bin/{program}"
        done = self.box.run(path, *arguments, stdin=stdin, code=None, env=env)
        self.note(label, [f"exits {done.returncode}"])
        if "--json" in arguments or "--report" in arguments:
            self.note_rows(label, records(done.stdout))
        return done.stdout

    def stream(self, command, stdin, case=""):
        output = self.run(command, stdin, case)
        for control in (json.loads(line[1:]) for line in output.split(b"\n") if line.startswith(b"\x1e{")):
            edge = next((edge for edge in ("begin", "end") if edge in control), None)
            kind = f"{edge} of {control[edge]}" if edge else "header"
            self.note_rows(f"{command.split()[0]}'s {kind}", [control])
        return output

    def pipeline(self, job, case):
        self.run("store --report", self.stream("redact", self.stream("guarded-read", job, case), case), case)

    def note_manifests(self, label, top):
        for name, content in tree(top).items():
            if name.endswith("session.json"):
                self.note_rows(label, [json.loads(content)])


def _flags(usage):
    """Each flag that a help text explains, with = if it takes a value."""
    found = set()
    for names, value in re.findall(r"^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)(?: ([A-Z]+|\[[\w|]+\]))?", usage, re.MULTILINE):
        flags = re.findall(r"-[\w-]+", names)
        found |= {flag + "=" if value else flag for flag in flags}
        found |= {f"{flags[-1]}={choice}" for choice in re.findall(r"[a-z]+", value)}
    return found


def programs(box):
    """Programs, verbs, flags and rule ids."""
    tour = Tour(box)
    usage = tour.run("afterlog --help").decode()
    verbs = re.findall(r"^  ([a-z]+)  ", usage, re.MULTILINE)
    for command in ("afterlog", *FILTERS):
        tour.run(f"{command} --version")
        tour.run(f"{command} -h")
    for command in ("afterlog", *FILTERS, *(f"afterlog {verb}" for verb in verbs)):
        tour.note(command, _flags(tour.run(f"{command} --help").decode()))
        tour.run(f"{command} --no-such-flag")
    tour.note("hooks/capture", re.findall(r"--[a-z-]+", box.run("hooks/capture", "--help").stderr.decode()))
    tour.note("rule", (line.split()[0] for line in tour.run("redact --list-rules").decode().splitlines()))
    return tour.facts


def filters(box):
    """The job, the stream's control lines, the report, and how each filter fails."""
    tour, claude = Tour(box), Claude(box)
    story.new_repository(box)
    claude.begin(claude.turn("Hello", box.secret()))
    write(box.side("tool-results/out.txt"), box.secret())
    write(box.side("tool-results/shot.png"), story.IMAGE)
    write(box.side("tool-results/blob.bin"), b"\0\1\2\xff" * 16)
    for event in ("SessionStart", "Stop", "SessionEnd"):
        job = tour.run("payload-parse --agent claude", claude.payload(event, prompt=box.secret()))
        tour.note_rows("job", records(job))
        tour.pipeline(job, event)
        claude.go_on(claude.prompt("More"))
    sealed = tour.run("redact --stream", tour.run("guarded-read", job))
    claude.go_on(claude.prompt("Yet more"))
    claude.capture()
    tour.run("store --report", sealed, "stale")
    tour.run("store", sealed, "stale")
    tour.pipeline(tour.run("payload-parse", Claude(box, "absent").payload()), "no transcript")
    box.env["AFTERLOG_EXCLUDE"] = str(box.project)
    tour.pipeline(tour.run("payload-parse", Claude(box, "excluded").payload()), "excluded")
    del box.env["AFTERLOG_EXCLUDE"]

    write(box.config / "pii.json", jsonl(story.STUBBORN_RULES))
    damaged = story.damage(box)
    sweep = {"session": "damaged", "agent": "claude", "event": "sweep", "at": "2026-09-21T14:13:20.000Z"}
    sweep["transcripts"] = [str(damaged.source), str(damaged.second_source())]
    tour.pipeline(jsonl(sweep), "refused")
    tour.pipeline(jsonl(sweep | {"withhold": True}), "withheld")
    tour.note_manifests("manifest", box.root)

    tour.note("payload-parse --field", [tour.run("payload-parse --field session_id", claude.payload()).decode()])
    tour.run("store", tour.run("redact", tour.stream("guarded-read --session typed --agent codex -", b"{}\n")))
    tour.run("guarded-read --max-bytes 2 -", b"too long")
    tour.run("guarded-read missing")
    for command in ("payload-parse", "guarded-read", "redact --stream", "store", "hooks/capture --wait"):
        tour.run(command, b"nonsense\n", "nonsense")
    tour.run("hooks/git-guard", b"nonsense\n", env={"AFTERLOG_GIT_GUARD": "1"})
    tour.run("redact", story.STUBBORN_TEXT.encode(), "a survivor")
    tour.run("redact --check", b"clean\n", "clean")
    tour.run("redact --check", box.secret().encode(), "a finding")
    tour.run("redact --secrets-only --no-context --mask name,email,ip --config alice/.config/afterlog/pii.json")
    return tour.facts


def verbs(box):
    """Each verb's fields and exit codes, and the archive's files and their fields."""
    tour = Tour(box)
    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        story.work(box, f"{short}/tmux")
    for name, content in tree(box.root).items():
        name = re.sub(r"_\d{10}\.md", "_TIME.md", name)
        if "/." not in name:
            tour.note("archive", [name])
        if name.endswith(("_binding.jsonl", "_bindings.jsonl", ".launch.json")) or "/tombstones/" in name:
            tour.note_rows(name, records(content))

    for command in (
        *("list", "show c1a0", "grep -iF shed", "secrets", "panes", "panes --all", "status", "verify"),
        *(f"usage --by {key}" for key in ("day", "session", "model", "repo", "team", "host", "total")),
        *("sweep --all --dry-run", "sweep", f"sweep --withhold {REFUSED}", "restore c0de --to export"),
    ):
        tour.run(f"afterlog {command} --json")
    for command in ("grep nowhere", "grep (", "show unknown", "restore c1a0", "forget c1a0", "capture missing"):
        tour.run(f"afterlog {command}")
    for command in ("install --dry-run", "uninstall --dry-run", "capture alice/logs/run.jsonl", "list --jq .title"):
        tour.run(f"afterlog {command}")
    tour.run("afterlog rescrub", b"short", "a short value")
    tour.run("afterlog rescrub --json", b"rake the leaves")
    shutil.rmtree(box.state / "given", ignore_errors=True)  # only a value that is not remembered can be due again
    claude = Claude(box, CLAUDE, count=100)
    claude.begin(claude.prompt("Again rake the leaves"))
    claude.capture()
    tour.note_manifests("manifest", box.root)

    claude.source.unlink()
    tour.run("afterlog restore c1a0 --json")
    write(box.path(session=CODEX), box.copy(session=CODEX).replace(b"Water", b"TKT-1"))
    write(box.config / "pii.json", jsonl({"patterns": {"bed": {"regex": "gemini bed"}}}))
    tour.run("afterlog verify --json", case="faults")
    tour.run("afterlog forget --yes c0de --json")
    return tour.facts


def fleet(box, desk):
    """Push and pull."""
    tour, folder = Tour(box), box.top / "remote"
    story.move_in(box)
    story.connect(box, folder)
    tour.run(f"afterlog pull {REMOTE}", case="nothing there")
    story.work_elsewhere(desk, folder)
    claude = Claude(box)
    claude.begin(claude.turn("Hello", "See TKT-12345"))
    claude.capture("SessionEnd")
    for verb in ("push", "pull"):
        tour.run(f"afterlog {verb} {REMOTE} --dry-run --json")
        tour.run(f"afterlog {verb} {REMOTE} --json")
    tour.note_manifests("remote manifest", folder)
    tour.note("remote", tree(folder))

    claude.go_on(claude.prompt("More"))
    claude.capture()
    write(box.config / "pii.json", jsonl({"patterns": {"ticket": {"regex": "TKT-[0-9]{5}"}}}))
    tour.run(f"afterlog push {REMOTE} --json", case="refused")
    return tour.facts
