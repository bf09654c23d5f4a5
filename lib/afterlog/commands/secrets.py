"""afterlog secrets"""

from __future__ import annotations

from contextlib import suppress

import click

from .. import config, marks
from ..archive import tombstones
from ..base import dirs, program
from ..base.errors import Refused, reason_of
from ..history import leaks, whereabouts
from ..history.catalog import Catalog
from ..history.credentials import SHIELD, TRANSCRIPT, Sighting, of_the_shield, sightings
from ..history.session import Session
from ..history.whereabouts import Whereabouts
from ..policy import rulecache
from ..purge import choosing
from ..purge.places import AgentFiles
from ..purge.survey import Survey, Wanted
from ..redaction.keys import KEY_RULE
from ..redaction.spans import KNOWN_RULE
from . import output
from .schema import Credential, Sighted
from .secrets_ask import answer
from .secrets_table import print_entries
from .selection import Selection, options

_OWN_RULE = {"title": "Matched by a pii.json rule", "rotate": "Ask whoever wrote the rule whether this is a credential"}
_SAID = {
    marks.ROTATED: "is marked as rotated",
    marks.NOT_SECRET: "is marked as no secret, and will not be masked from now on",
    None: "has no mark now",
}

Seen = dict[str, list[tuple[Sighting, str]]]  # by fingerprint, each with its session


@click.command("secrets", context_settings={"allow_extra_args": True})  # or click would repeat a value
@click.option("--all", "everything", is_flag=True, help="List the marked ones too.")
@click.option("--ask", is_flag=True, help="Say whether values leaked, and where. They are typed unseen, or piped.")
@click.option("--rotated", metavar="FINGERPRINT", multiple=True, help="Take one off the list.")
@click.option("--not-secret", metavar="FINGERPRINT", multiple=True, help="Take one off the list, and stop masking it.")
@click.option("--unmark", metavar="FINGERPRINT", multiple=True, help="Undo either.")
@options
@output.json_options
def command(
    everything: bool,
    ask: bool,
    rotated: tuple[str, ...],
    not_secret: tuple[str, ...],
    unmark: tuple[str, ...],
    selection: Selection,
    as_json: bool,
    jq: str | None,
) -> int:
    """List the credentials that passed through sessions, and where to rotate them. Shows no value.

    \b
    Examples:
      afterlog secrets --since 30d
      afterlog secrets --ask
      afterlog secrets --rotated 3f9a1c2e
    """
    if click.get_current_context().args:
        raise click.UsageError("it takes no operands; --ask reads a value from the terminal or from stdin")
    is_marking = bool(rotated or not_secret or unmark)
    if (ask and is_marking) or ((ask or is_marking) and (everything or selection.narrows)):
        raise click.UsageError("choose one of listing, asking and marking")
    if is_marking:
        return _mark({marks.ROTATED: rotated, marks.NOT_SECRET: not_secret, None: unmark}, as_json, jq)
    if ask:
        return answer(selection, lambda survey: _entries(selection, everything=True, survey=survey), as_json, jq)
    rows = _entries(selection, everything)
    hidden = 0 if everything else len(marks.every())
    if as_json:
        output.print_json(rows, jq)
    elif rows:
        print_entries(rows)
    else:
        selection.say_none("unmarked credential" if hidden else "credential has been masked")
    if hidden and not as_json:
        program.warn(f"--all also lists the {hidden:,} that you have marked")
    return int(selection.has_failed)


def _mark(prefixes: dict[str | None, tuple[str, ...]], as_json: bool, jq: str | None) -> int:
    known = {*leaks.fingerprints(config.root()), *marks.every()}
    digests, _ = choosing.resolved([prefix for some in prefixes.values() for prefix in some], known)
    pairs = [(digests[prefix], mark) for mark, some in prefixes.items() for prefix in some]
    chosen = dict(pairs)
    if len(chosen) < len(set(pairs)):
        raise click.UsageError("a credential can have only one mark")
    for digest, mark in chosen.items():
        if not marks.put([digest], mark):
            raise Refused("the state folder cannot be written, so the mark is not kept")
        if not as_json:
            undoing = f"; to undo: afterlog secrets --unmark {digest[:8]}" if mark else ""
            print(f"{digest[:8]} {_SAID[mark]}{undoing}")
    if as_json:
        output.print_json(({"fingerprint": digest, "mark": mark} for digest, mark in chosen.items()), jq)
    return 0


def _entries(selection: Selection, everything: bool, survey: Survey | None = None) -> list[Credential]:
    """Describes each credential. survey: one that has been made already, and that says which are wanted."""
    admitted = list(filter(selection.admits, selection.load(Catalog(config.root(), apart=True))))
    seen, names, marked = _sightings(admitted, selection), dict[str, str](), marks.every()
    for sighting, session, name in leaks.forgotten() if not selection.wanted else ():
        seen.setdefault(sighting.fingerprint, []).append((sighting, session))
        names.update({sighting.fingerprint: name} if name else {})
    rules = {rule["id"]: rule for rule in rulecache.rules().catalog.rules}
    rows = {
        digest: row
        for digest, found in seen.items()
        if (everything or digest not in marked) and (not survey or digest in survey.wanted.fingerprints)
        if selection.covers((row := _row(found, rules))["first_seen"], row["last_seen"])
    }
    places, holders = _places(admitted, set(rows)), _holders(set(rows), survey)
    pulled = {session.name for session in admitted if all(folder.owner for folder, _ in session.copies)}
    gone = tombstones.sessions(config.root())

    def described(digest: str, row: Sighted) -> Credential:
        place, mark = places.get(digest), marked.get(digest)
        # Another host's fingerprints were made with its key, and what is no secret is not looked for.
        is_unknown = pulled.issuperset(row["sessions"]) or bool(mark and mark["mark"] == marks.NOT_SECRET)
        return {
            **row,
            "name": (place.name if place else None) or names.get(digest),
            "excerpt": place.excerpt if place else None,
            "session_id": place.session if place else None,
            "message": place.message if place else None,
            "file": place.file if place else None,
            "line": place.line if place else None,
            "forgotten": gone.issuperset(row["sessions"]),
            "mark": mark["mark"] if mark else None,
            "marked_at": mark["at"] if mark else None,
            "held_in": holders.get(digest, None if is_unknown else []),
        }

    credentials = [described(digest, row) for digest, row in rows.items()]
    newest = sorted(credentials, key=lambda row: (row["last_seen"], row["fingerprint"]), reverse=True)
    return sorted(newest, key=lambda row: row["is_guess"])


def _sightings(admitted: list[Session], selection: Selection) -> Seen:
    seen: Seen = {}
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
    return seen


def _row(found: list[tuple[Sighting, str]], rules: dict[str, dict[str, str]]) -> Sighted:
    # One value may be found by its format in one place, and only by its surroundings in another.
    rule = max(sorted({sighting.rule for sighting, _ in found}), key=lambda name: _precision(rules.get(name, {})))
    times = sorted(sighting.at for sighting, _ in found)
    shielded_in = list(dict.fromkeys(name for sighting, name in found if sighting.place == SHIELD))
    return {
        "fingerprint": found[0][0].fingerprint,
        "rule": rule,
        "kind": rules.get(rule, _OWN_RULE)["title"],
        "is_guess": rule in rules and "anchor" not in rules[rule] and rule not in (KEY_RULE, KNOWN_RULE),
        "first_seen": times[0],
        "last_seen": times[-1],
        "sessions": list(dict.fromkeys(name for _, name in found)),
        "advice": rules.get(rule, _OWN_RULE).get("rotate"),
        "shielded_in": shielded_in,
        "kept_from_model": all(name in shielded_in and sighting.place != TRANSCRIPT for sighting, name in found),
    }


def _precision(rule: dict[str, str]) -> tuple[bool, bool]:
    return "anchor" in rule, "names" in rule


def _places(admitted: list[Session], wanted: set[str]) -> dict[str, Whereabouts]:
    """Takes for each the newest session's place, or an older one's if only that has a name."""
    places: dict[str, Whereabouts] = {}
    unnamed = set(wanted)
    for session in admitted:
        with _passing_over_damage():
            for digest, place in whereabouts.in_session(session, unnamed):
                if digest in unnamed and (place.name or digest not in places):
                    places[digest] = place
                unnamed -= {digest} if place.name else set()
    catalog = Catalog(config.root())  # as `show` numbers a session with its parts
    for name in {place.session for place in places.values()}:
        with _passing_over_damage():
            whereabouts.find_messages(catalog.load(name), [place for place in places.values() if place.session == name])
    return places


def _passing_over_damage() -> suppress:
    """Ignores the errors of a damaged session, which has been named already."""
    return suppress(Refused, OSError, KeyError, TypeError, AttributeError)


def _holders(wanted: set[str], survey: Survey | None) -> dict[str, list[str]]:
    if not wanted:
        return {}
    if not survey:
        survey = Survey(Wanted(leaks.fingerprints(config.root())), AgentFiles())  # all, so that one cache serves
        survey.search_what_changed()
        for path, reason in survey.faults.items():
            program.warn(survey.masker.shown(f"{dirs.contract(path)}: could not be searched: {reason}"))
    return survey.holders()
