"""afterlog secrets"""

from __future__ import annotations

import click

from .. import config
from ..base.errors import reason_of
from ..base.jsonio import Json
from ..history.catalog import Catalog
from ..history.credentials import SHIELD, TRANSCRIPT, Sighting, of_the_shield, sightings
from ..policy import rulecache
from . import output
from .selection import Selection, options

_OWN_RULE = {"title": "Matched by a pii.json rule", "rotate": "Ask whoever wrote the rule whether this is a credential"}
_SHOWN_SESSIONS = 3


@click.command("secrets")
@options
@output.json_options
def command(selection: Selection, as_json: bool, jq: str | None) -> int:
    """List the credentials that passed through sessions, and where to rotate them. Shows no value.

    \b
    Examples:
      afterlog secrets --since 30d
      afterlog secrets --jq '[.rule, .advice]'
    """
    seen: dict[str, list[tuple[Sighting, str]]] = {}
    admitted = list(filter(selection.admits, selection.load(Catalog(config.root(), apart=True))))
    for session in admitted:
        try:
            for sighting in sightings(session):
                seen.setdefault(sighting.fingerprint, []).append((sighting, session.name))
        except (KeyError, TypeError, AttributeError):
            selection.skip(session.name, "the findings in its manifest are damaged")
        except Exception as error:  # one bad session must not stop the rest
            selection.skip(session.name, reason_of(error))
    names = {session.name for session in admitted}
    for sighting, name in of_the_shield():
        if name in names or not selection.wanted:  # it also works in sessions that are not archived
            seen.setdefault(sighting.fingerprint, []).append((sighting, name))
    rules = {rule["id"]: rule for rule in rulecache.rules().catalog.rules}
    rows = (_row(found, rules) for found in seen.values())
    chosen = [row for row in rows if selection.covers(row["first_seen"], row["last_seen"])]
    chosen.sort(key=lambda row: (row["last_seen"], row["fingerprint"]), reverse=True)
    if as_json or jq is not None:
        output.print_json(chosen, jq)
    elif chosen:
        cells = (
            (
                r["fingerprint"][:8],
                r["kind"],
                output.local_time(r["first_seen"]),
                output.local_time(r["last_seen"]),
                _some(r["sessions"]),
            )
            for r in chosen
        )
        headings = ("SECRET", "KIND", "FIRST SEEN", "LAST SEEN", "SESSIONS")
        output.print_table(headings, cells, notes=list(map(_note, chosen)))
    else:
        selection.say_none("credential has been masked")
    return int(selection.has_failed)


def _row(found: list[tuple[Sighting, str]], rules: dict[str, dict[str, str]]) -> Json:
    # One value may be found by its format in one place, and only by its surroundings in another.
    rule = max(sorted({sighting.rule for sighting, _ in found}), key=lambda name: _precision(rules.get(name, {})))
    times = sorted(sighting.at for sighting, _ in found)
    shielded_in = list(dict.fromkeys(name for sighting, name in found if sighting.place == SHIELD))
    return {
        "fingerprint": found[0][0].fingerprint,
        "rule": rule,
        "kind": rules.get(rule, _OWN_RULE)["title"],
        "first_seen": times[0],
        "last_seen": times[-1],
        "sessions": list(dict.fromkeys(name for _, name in found)),
        "advice": rules.get(rule, _OWN_RULE).get("rotate"),
        "shielded_in": shielded_in,
        "kept_from_model": all(name in shielded_in and sighting.place != TRANSCRIPT for sighting, name in found),
    }


def _note(row: Json) -> str | None:
    if row["kept_from_model"]:
        return "Kept from the model by the shield"
    if row["shielded_in"]:
        return f"Kept from the model by the shield at least once, but recorded elsewhere too. {row['advice'] or ''}"
    return str(row["advice"]) if row["advice"] else None


def _precision(rule: dict[str, str]) -> tuple[bool, bool]:
    return "anchor" in rule, "names" in rule


def _some(names: list[str]) -> str:
    more = len(names) - _SHOWN_SESSIONS
    return " ".join(name[:13] for name in names[:_SHOWN_SESSIONS]) + (f" and {more:,} more" if more > 0 else "")
