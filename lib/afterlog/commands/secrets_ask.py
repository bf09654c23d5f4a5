"""afterlog secrets --ask: says whether a value leaked, and where. The value stays in memory."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import TypedDict

from .. import config, traces
from ..archive import layout, sessions
from ..archive.folder import Folder
from ..base import dirs
from ..base.errors import Refused, reason_of
from ..base.program import printable
from ..history import leaks
from ..purge.masking import Found, Masker, Sightings
from ..purge.places import AgentFiles
from ..purge.survey import Survey, Wanted
from . import output, secrets_table, values
from .schema import Credential
from .selection import Selection

_LEAKED = 3  # as redact --check exits


class _Answer(TypedDict):
    value: int  # its number among those that were given
    found: bool
    masked_in: list[str]
    clear_in: list[str]
    held_in: list[str]
    credentials: list[Credential]


def answer(selection: Selection, entries: Callable[[Survey], list[Credential]], as_json: bool, jq: str | None) -> int:
    given = values.asked() if sys.stdin and sys.stdin.isatty() else values.piped()
    if not given:
        raise Refused("no value was given")
    forms = [_fingerprints(value) for value in given]
    survey = Survey(Wanted(set().union(*forms), given), AgentFiles())
    survey.search(thorough=False)
    for path, reason in survey.faults.items():
        selection.skip(survey.masker.shown(dirs.contract(path)), reason)
    listed, holders, in_clear = entries(survey), survey.holders(), list(_in_clear(survey.masker, selection))
    passed_through = leaks.fingerprints(config.root())
    for session in sessions.names(config.root()):  # a finding may have taken in more than the value
        for trace in traces.found_in(session):
            passed_through.setdefault(trace["fingerprint"], set()).add(session)
    rows: list[_Answer] = []
    for number, digests in enumerate(forms, 1):
        masked_in = sorted({session for digest in digests for session in passed_through.get(digest, ())})
        clear_in = [path for path, found in in_clear if digests & found]
        held_in = sorted({path for digest in digests for path in holders.get(digest, ())})
        rows.append(
            {
                "value": number,
                "found": bool(masked_in or clear_in or held_in),
                "masked_in": masked_in,
                "clear_in": clear_in,
                "held_in": held_in,
                "credentials": [row for row in listed if row["fingerprint"] in digests],
            }
        )
    if as_json:
        output.print_json(rows, jq)
    else:
        output.page(line for row in rows for line in _lines(row, is_alone=len(rows) == 1))
    return _LEAKED if any(row["found"] for row in rows) else int(selection.has_failed)


def _fingerprints(value: bytes) -> set[str]:
    """Gives the value's own, those of its other spellings, and that of any secret that it is wrapped around."""
    masker = Masker((), (), [value])
    masker.redactor([], is_open=True).redact(value, Sightings(masker.values, Found()))
    return set(masker.values.rules)


def _in_clear(masker: Masker, selection: Selection) -> Iterator[tuple[str, set[str]]]:
    """Searches the archive, which holds a value that no rule knew."""
    redactor = masker.redactor([], is_open=False)
    for session, roots in sessions.everywhere(config.root()).items():
        for folder in (Folder(root, session) for root in roots):
            try:
                for name in (name for name in folder.names() if name != layout.RESPONSES):
                    sightings = Sightings(masker.values, found := Found())
                    for block in folder.blocks(name):
                        redactor.redact(block, sightings)
                    if found.secrets:
                        yield masker.shown(folder.join(name)), set(found.secrets)
            except (Refused, OSError) as error:
                selection.skip(session, reason_of(error))


def _lines(row: _Answer, is_alone: bool) -> Iterator[str]:
    subject = "The value" if is_alone else f"Value {row['value']}"
    if not row["found"]:
        yield f"{subject} is not in the archive, and not in the agents' files."
        return
    yield f"{subject} was found."
    yield from secrets_table.lines(row["credentials"]) if row["credentials"] else ()
    pulled = [path for path in row["clear_in"] if dirs.below(path, f"{config.root()}/{layout.FLEET}") is not None]
    for places, heading in (
        (row["masked_in"], "Masked in these sessions:"),
        ([p for p in row["clear_in"] if p not in pulled], "In the clear in the archive, until: afterlog purge --ask"),
        (pulled, "In the clear in pulled copies, until their owners purge it and push, and you pull:"),
        (row["held_in"], "In the agents' files, until: afterlog purge --ask"),
    ):
        if places:
            yield from (heading, *(f"    {printable(dirs.contract(place))}" for place in places))
