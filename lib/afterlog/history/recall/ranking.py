"""Which sessions some half-remembered words most likely mean, and which message in each."""

from __future__ import annotations

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import combinations, product, repeat
from typing import NamedTuple

from ...agents import records
from ...agents.records import Message
from ..session import Session
from . import entry, words

_SAID = "bm25(said, 2, 2, 0.6)"  # the weights of its columns
_STRENGTH_OF_RAN = 0.1  # of a term that only tools had, however often; what was said has up to 2.2
_WORTH_OF_TOOLS = 0.25
_WORTH_OF_NEARNESS = 1.2
_NEAR = 10  # words apart
_MOST_PAIRED = 8
_WORTH_OF_A_GUESS = 0.7
_SHORTEST_GUESSED = 5
_WORTH_OF_KIND = {records.USER: 1.0, records.ASSISTANT: 0.9}
_OPEN, _CLOSE = "\x02", "\x03"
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
        said, ran = _strengths(database, term, len(names)), _rows(database, "ran", term)
        if not (said or ran) and (guess := _respelled(database, phrase)):
            term, worth = guess, _WORTH_OF_A_GUESS
            said = _strengths(database, term, len(names))
        if said or ran:
            terms[term] = weight = worth * _rarity(len(said) + _WORTH_OF_TOOLS * len(ran - said.keys()), len(names))
            for row in ran | said.keys():
                scores[row] += weight * (said.get(row, 0) + _STRENGTH_OF_RAN)
    plain = sorted(terms.keys() & map(words.expression, phrases), key=lambda term: (-terms[term], term))
    for row, bonus in _nearness(database, plain[:_MOST_PAIRED], len(names)):
        scores[row] += bonus
    best = sorted(scores, key=lambda row: (-scores[row], -row))
    return [(names[row], scores[row]) for row in best if names[row]], terms


def _nearness(database: sqlite3.Connection, terms: list[str], total: int) -> Iterator[tuple[int, float]]:
    """Rewards each two terms that were said close together, the more so the fewer sessions have them so."""
    for (one, other), columns in product(combinations(terms, 2), ("opening prompts", "replies")):
        rows = _rows(database, "said", f"{{{columns}}}: NEAR({one} {other}, {_NEAR})")
        yield from zip(rows, repeat(_WORTH_OF_NEARNESS * _rarity(len(rows), total) / len(terms)))


def _rows(database: sqlite3.Connection, table: str, expression: str) -> set[int]:
    return {row for (row,) in database.execute(f"SELECT rowid FROM {table} WHERE {table} MATCH ?", (expression,))}


def _rarity(count: float, total: int) -> float:
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def _strengths(database: sqlite3.Connection, term: str, total: int) -> dict[int, float]:
    """Gives how much each row has of a term: its BM25 score without the term's weight."""
    rows = database.execute(f"SELECT rowid, {_SAID} FROM said WHERE said MATCH ?", (term,)).fetchall()
    weight = math.log((total - len(rows) + 0.5) / (len(rows) + 0.5))
    return {row: -found / (weight if weight > 0 else 1e-6) for row, found in rows}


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


def best_passage(index: sqlite3.Connection, session: Session, terms: Terms) -> Passage | None:
    """Finds the message that has the most of what was asked for. What tools did is read only if it could win."""
    (speech,) = index.execute("SELECT packed FROM speech WHERE name = ?", (session.name,)).fetchone()
    every = [] if speech else list(entry.numbered(session))
    spoken = entry.unpacked(session, speech) if speech else [one for one in every if one[2].kind in entry.SPOKEN]
    score, passage = _best_of(spoken, terms)
    if score >= _WORTH_OF_TOOLS * sum(terms.values()):
        return passage
    others = [one for one in every or entry.numbered(session) if one[2].kind not in entry.SPOKEN]
    rival_score, rival = _best_of(others, terms)
    return rival if rival_score > score or not passage else passage


def _best_of(messages: list[entry.Numbered], terms: Terms) -> tuple[float, Passage | None]:
    """Gives the first if none matches, as when the title did."""
    if not messages:
        return 0, None
    texts = [words.spaced(entry.searched_text(message)) for _, _, message in messages]
    texts = [text.replace(_OPEN, " ").replace(_CLOSE, " ") for text in texts]
    scores: dict[int, float] = defaultdict(float)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE messages USING fts5(text, {words.TOKENIZER})")
        database.executemany("INSERT INTO messages (rowid, text) VALUES (?, ?)", enumerate(texts))
        for term, weight in terms.items():
            for row in _rows(database, "messages", term):
                scores[row] += weight * _WORTH_OF_KIND.get(messages[row][2].kind, _WORTH_OF_TOOLS)
        row = max(sorted(scores), key=scores.__getitem__, default=0)
        query = "SELECT highlight(messages, 0, ?, ?) FROM messages WHERE messages MATCH ? AND rowid = ?"
        marked = database.execute(query, (_OPEN, _CLOSE, " OR ".join(terms), row)).fetchone()
    return scores[row], Passage(*messages[row], *_excerpt(marked[0] if marked else texts[row]))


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
