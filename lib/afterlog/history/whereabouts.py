"""Where a masked credential stands in the archive: under which name, among which words, and in which message."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from ..agents.records import timestamp
from ..archive import layout
from ..archive.folder import Folder
from ..base import jsonio, markers
from ..base.findings import Finding
from ..redaction import names
from ..redaction.layers import BACKSLASH
from .session import Session
from .steps import numbered

# A finding's number counts whatever begins as a marker does.
_MARKER = re.compile(re.escape(markers.START_BYTES) + rb"([\w.-]*)")
_HERE = "\ue000afterlog\ue000"  # stands for the one marker while the line is decoded
_BEFORE, _AFTER = 60, 20  # characters of an excerpt
_NEAR_WORDS = 4
_DEEPEST = 4  # levels of JSON within strings
# What may stand between a name and its value: a scheme such as Bearer, or a URL up to its password.
_LEAD = r"""(?:(?:[Bb]earer|Basic|[Tt]oken) +|[a-z][\w+.-]*://[^\s/@]*)?\Z"""
_ASSIGNED = re.compile(rf"""([A-Za-z_][\w.-]*)["'`\]]{{0,2}} *(?:[:=]=?|=>|:=) *["'`]?{_LEAD}""")
_OPTION = re.compile(r"""(?:^|\s)(--[A-Za-z][\w-]*) +["']?\Z""")
_WORD = re.compile(r"[A-Za-z_][\w.-]*")


@dataclass
class Whereabouts:
    session: str
    file: str
    line: int
    rule: str
    name: str | None = None
    before: str = ""
    after: str = ""
    at: str | None = None
    message: int | None = None

    @property
    def marker(self) -> str:
        return markers.of(self.rule)

    @property
    def excerpt(self) -> str:
        return f"{self.before}{self.marker}{self.after}"


def in_session(session: Session, wanted: Container[str]) -> Iterator[tuple[str, Whereabouts]]:
    """Gives each credential's first place in each file, by its fingerprint. The transcript comes first."""
    for folder, _ in session.copies:
        files = manifest["files"] if (manifest := folder.manifest()) else {}
        for name in sorted(files, key=lambda name: (name != layout.TRANSCRIPT, layout.is_version(name), name)):
            findings = files[name].get("findings", [])
            yield from _in_file(folder, name, [f for f in findings if f["fingerprint"] in wanted], findings)


def _in_file(
    folder: Folder, name: str, wanted: list[Finding], every: list[Finding]
) -> Iterator[tuple[str, Whereabouts]]:
    by_line: dict[int, list[Finding]] = {}
    for finding in wanted:
        by_line.setdefault(finding["first_line"], []).append(finding)
    for number, line in zip(range(1, max(by_line, default=0) + 1), folder.lines(name), strict=False):
        in_line = list(_MARKER.finditer(line)) if number in by_line else []
        for finding in by_line.get(number, ()):
            if marker := _marker_of(finding, in_line, every):
                place = Whereabouts(folder.name, name, number, finding["rule"])
                _describe(place, line[: marker.start()] + _HERE.encode() + line[marker.end() + 1 :])
                yield finding["fingerprint"], place


def _marker_of(finding: Finding, in_line: list[re.Match[bytes]], every: list[Finding]) -> re.Match[bytes] | None:
    """Picks a finding's own marker in its line. With no number on record, one that could be another's will not do."""
    rule, line = finding["rule"], finding["first_line"]
    alike = [marker for marker in in_line if marker[1].decode() == rule]
    if (number := finding.get("marker", len(in_line))) < len(in_line) and in_line[number][1].decode() == rule:
        return in_line[number]
    rivals = (other for other in every if other["rule"] == rule and other["first_line"] <= line <= other["last_line"])
    return alike[0] if alike and all(other is finding for other in rivals) else None


def _describe(place: Whereabouts, line: bytes) -> None:
    text, member = line.decode(errors="replace"), ""
    for depth in range(_DEEPEST):
        if (record := jsonio.record(text.encode(errors="replace"))) is None:
            break
        place.at = place.at if depth else timestamp(record)
        text, member = _string_with_marker(record)
    before, _, after = (re.sub(r"\\+([nr])", "\n", part) if '\\"' in part else part for part in text.partition(_HERE))
    above, _, before = _unescaped(before[-4 * _BEFORE :]).rpartition("\n")
    after = _unescaped(after.partition("\n")[0])
    place.name = member if not (above or before) and _tells(member) else _name_in(before)
    if not _WORD.search(before):  # a row of its own says nothing, as in a private key
        before = above.rstrip().rpartition("\n")[2] + " " + before if above.strip() else before
    place.before = " ".join((before + "|").split())[:-1][-_BEFORE:]
    place.after = " ".join(("|" + after[: 4 * _AFTER]).split())[1:][:_AFTER]


def _unescaped(text: str) -> str:
    return BACKSLASH.peel(text.encode(errors="replace")).decode(errors="replace") if '\\"' in text else text


def _string_with_marker(record: object) -> tuple[str, str]:
    """Finds the string, and the name of the member that holds it."""
    pending = [("", record)]
    while pending:
        member, value = pending.pop()
        if isinstance(value, dict):
            pending += [*value.items(), *(("", key) for key in value)]
        elif isinstance(value, list):
            pending += [(member, item) for item in value]
        elif isinstance(value, str) and _HERE in value:
            return value, member
    return _HERE, ""


def _name_in(before: str) -> str | None:
    """Takes the name that the value is assigned to, or else the nearest word that tells of a secret."""
    if found := _ASSIGNED.search(before) or _OPTION.search(before):
        if not re.search(r"://[^\s/]*\Z", before[: found.start()]):  # a URL's user is no name
            return found[1]
    nearest = _WORD.findall(re.split(markers.PATTERN, before)[-1])[-_NEAR_WORDS:]
    return next(filter(_tells, reversed(nearest)), None)


def _tells(name: str) -> bool:
    return bool(names.kind_of(name.encode(errors="replace"))) or name.lower() in ("authorization", "cookie")


def find_messages(session: Session, places: Iterable[Whereabouts]) -> None:
    """Gives each place the number of the first message that reads the same, and is not older if there is a choice."""
    pending = list(places)
    for step in numbered(session):
        if markers.START in step.message.text:
            text = " ".join(_unescaped(step.message.text.replace("\\n", "\n")).split())
            for place in [place for place in pending if place.before[-_AFTER:] + place.marker in text]:
                place.message = step.number
                if (step.message.at or "9") >= (place.at or ""):
                    pending.remove(place)
        if not pending:
            return
