"""Which sessions some half-remembered words most likely mean, and which message in each."""

from __future__ import annotations

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import combinations, product
from typing import NamedTuple

from ...agents import records
from ...agents.records import Message
from ..session import Session
from . import entry, words

# Each table's worth, and the weights of its columns. With one table, long output would dilute what was said.
_TABLES = {"said": (1.0, "2, 2, 0.6"), "ran": (0.15, "1, 0.3")}
_WORTH_OF_TOOLS = 0.25
_WORTH_OF_NEARNESS = 1.2
_NEAR = 10  # words apart
_MOST_PAIRED = 8
_WORTH_OF_A_GUESS = 0.7
_SHORTEST_GUESSED = 5
_WORTH_OF_KIND = {records.USER: 1.0, records.ASSISTANT: 0.9}
_OPEN, _CLOSE = "\x02", "\x03"
_UNMARKED = str.maketrans(_OPEN + _CLOSE, "  ")
_LEAD, _LENGTH = 40, 200  # characters of an excerpt

Terms = dict[str, float]  # expressions for MATCH, and how much each tells


class Passage(NamedTuple):
    copy: Session
    number: int
    message: Message
    excerpt: str
    matches: list[tuple[int, int]]


def rank(database: sqlite3.Connection, phrases: list[str]) -> tuple[list[tuple[str, float]], Terms]:
    """Scores the sessions that have any of the phrases, best first.

    This is BM25, but not FTS5's weight for a word. That is zero if half of the sessions have it, as is common in one
    person's archive, and would let a word in a tool's output outweigh the same word in a prompt.
    """
    names = dict(database.execute("SELECT id, name FROM sessions"))
    scores: dict[int, float] = defaultdict(float)
    terms = {}
    for phrase in phrases:
        term, worth = words.expression(phrase), 1.0
        found = {table: _strengths(database, table, term, len(names)) for table in _TABLES}
        if not any(found.values()) and (guess := _respelled(database, phrase)):
            term, worth = guess, _WORTH_OF_A_GUESS
            found = {table: _strengths(database, table, term, len(names)) for table in _TABLES}
        if any(found.values()):
            count = len(found["said"]) + _WORTH_OF_TOOLS * len(found["ran"].keys() - found["said"].keys())
            terms[term] = worth * _rarity(count, len(names))
            for strengths in found.values():
                for row, strength in strengths.items():
                    scores[row] += terms[term] * strength
    plain = sorted(terms.keys() & map(words.expression, phrases), key=lambda term: (-terms[term], term))
    for row, bonus in _nearness(database, plain[:_MOST_PAIRED], len(names)):
        scores[row] += bonus
    best = sorted(scores, key=lambda row: (-scores[row], -row))
    return [(names[row], scores[row]) for row in best if names[row]], terms


def _nearness(database: sqlite3.Connection, terms: list[str], total: int) -> Iterator[tuple[int, float]]:
    """Rewards each two terms that were said close together, the more so the fewer sessions have them so."""
    for (one, other), columns in product(combinations(terms, 2), ("opening prompts", "replies")):
        near = f"{{{columns}}}: NEAR({one} {other}, {_NEAR})"
        rows = database.execute("SELECT rowid FROM said WHERE said MATCH ?", (near,)).fetchall()
        yield from ((row, _WORTH_OF_NEARNESS * _rarity(len(rows), total) / len(terms)) for (row,) in rows)


def _rarity(count: float, total: int) -> float:
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def _strengths(database: sqlite3.Connection, table: str, term: str, total: int) -> dict[int, float]:
    """Gives how much each row has of a term: its BM25 score without the term's weight."""
    worth, columns = _TABLES[table]
    rows = database.execute(
        f"SELECT rowid, bm25({table}, {columns}) FROM {table} WHERE {table} MATCH ?", (term,)
    ).fetchall()
    weight = math.log((total - len(rows) + 0.5) / (len(rows) + 0.5))
    return {row: -found * worth / (weight if weight > 0 else 1e-6) for row, found in rows}


def _respelled(database: sqlite3.Connection, word: str) -> str | None:
    """Takes a word that no session has for a slip, and finds those that were said and are most like it."""
    if len(word) < _SHORTEST_GUESSED or not word.isalpha():
        return None
    import difflib

    query = "SELECT term FROM vocabulary WHERE term BETWEEN ?1 AND ?1 || char(1114111) AND length(term) >= ?2"
    stems = [stem for (stem,) in database.execute(query, (word[:2], _SHORTEST_GUESSED - 1))]
    # The index has stems, so the word's ending is left out of account.
    found = (stem for end in (None, -2, -3) for stem in difflib.get_close_matches(word[:end], stems, 2, 0.8))
    return " OR ".join(words.quoted(stem) + "*" for stem in dict.fromkeys(found)) or None


def best_passage(session: Session, terms: Terms) -> Passage | None:
    """Finds the message that has the most of what was asked for. What tools did is read only if it could win."""
    every = list(entry.numbered(session))
    scores: dict[int, float] = defaultdict(float)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE messages USING fts5(text, {words.TOKENIZER})")
        for is_spoken in (True, False):
            texts = (
                (row, words.spaced(entry.searched_text(message)).translate(_UNMARKED))
                for row, (_, _, message) in enumerate(every)
                if (message.kind in _WORTH_OF_KIND) == is_spoken
            )
            database.executemany("INSERT INTO messages (rowid, text) VALUES (?, ?)", texts)
            scores.clear()
            for term, weight in terms.items():
                for (row,) in database.execute("SELECT rowid FROM messages WHERE messages MATCH ?", (term,)):
                    scores[row] += weight * _WORTH_OF_KIND.get(every[row][2].kind, _WORTH_OF_TOOLS)
            if max(scores.values(), default=0) >= _WORTH_OF_TOOLS * sum(terms.values()) * min(_WORTH_OF_KIND.values()):
                break
        if not every:
            return None
        row = max(sorted(scores), key=scores.__getitem__, default=0)  # with none, it was the title that matched
        query = "SELECT highlight(messages, 0, ?, ?) FROM messages WHERE messages MATCH ? AND rowid = ?"
        marked = database.execute(query, (_OPEN, _CLOSE, " OR ".join(terms), row)).fetchone()
    return Passage(*every[row], *_excerpt(marked[0] if marked else every[row][2].text.translate(_UNMARKED)))


def _excerpt(marked: str) -> tuple[str, list[tuple[int, int]]]:
    """Cuts out the stretch with the most different matches, and says where they are in it."""
    text, matches = "", []
    for number, piece in enumerate(re.split(f"[{_OPEN}{_CLOSE}]", " ".join(marked.replace(words.GAP, "").split()))):
        if number % 2:
            matches.append((len(text), len(text) + len(piece)))
        text += piece

    def variety(first: int) -> int:
        near = matches[first : first + _LENGTH // 2]
        return len({text[start:end].lower()[:5] for start, end in near if end <= near[0][0] + _LENGTH - _LEAD})

    first = matches[max(range(len(matches)), key=variety)][0] if matches else 0
    begin = 0 if first <= _LEAD else text.find(" ", first - _LEAD, first) + 1 or first - _LEAD
    stop = begin + _LENGTH
    if stop < len(text):
        stop = max(text.rfind(" ", stop - _LEAD, stop), 0) or stop
    lead = "…" if begin else ""
    shift = len(lead) - begin
    inside = [(start + shift, min(end, stop) + shift) for start, end in matches if begin <= start < stop]
    return lead + text[begin:stop] + ("…" if stop < len(text) else ""), inside
