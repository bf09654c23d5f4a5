"""One pass over raw bytes that says where a rule could match. Both engines give the same answers."""

from __future__ import annotations

import re

from ..base.submodules import load_alone
from . import layers
from .patterns import options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


_WORTH_COMPILING = 1 << 16
_MOST_REPORTS = 1 << 14  # in a block; bounds the memory of those that wait their turn
_SET_SIZE, _RESTLESS_SET_SIZE = 8000, 1000  # characters of pattern
# A pattern that begins with a class, or nearly, and goes on to a repeat is under way at almost every byte.
_RESTLESS = r"(?=.*(?:\{|\]\*))(?:\(\?[im]?[:)])*(?:\^\||.{0,2}(?:\[|\\[w|]))"
_PIECE_SIZES = (1 << 17, 1 << 14, 0)  # many lines are tried together first, as most show nothing
ESCAPED = 1 << 20  # the number that all the layers' triggers answer to

Report = tuple[int, int]  # where a match ends (with layers.ONCE, that is its line's end), and its trigger's number


def hyperscan() -> Any:
    """Gives the library, or raises ImportError. Its package adds nothing that we use, and imports `typing`."""
    return load_alone("hyperscan", "_hs_ext")


class Hits(set[int]):
    """The offset of each line in which a rule's trigger occurs."""

    def __init__(self) -> None:
        self.escaped: set[int] = set()  # and of each in which an escape may hide one
        # Only an engine that `locates` fills these in.
        self.numbers: set[int] = set()  # of the triggers that occur
        self.reports: dict[int, list[Report]] = {}  # for each line, from its start; none if there are too many


def _numbered(patterns: list[str]) -> list[int]:
    return [ESCAPED if pattern in layers.TRIGGERS else number for number, pattern in enumerate(patterns)]


class Literals:
    """Searches for strings that are known only at run time, and so are in no cached database."""

    def __init__(self, needles: list[bytes]) -> None:
        self.needles = needles

    def ranges(self, text: bytes) -> list[tuple[int, int]]:
        """Lists the range of every occurrence of a needle, in no order."""
        found = []
        for needle in self.needles:
            start = text.find(needle)
            while start >= 0:
                found.append((start, start + len(needle)))
                start = text.find(needle, start + 1)
        return found

    def lines(self, block: bytes) -> set[int]:
        starts = set()
        for needle in self.needles:
            position = 0
            while position < len(block) and (found := block.find(needle, position)) >= 0:
                starts.add(block.rfind(b"\n", 0, found) + 1)
                position = block.find(b"\n", found) + 1 or len(block)
        return starts


class _HyperscanLiterals(Literals):
    """One pass for all of them, once there is enough text to pay for compiling."""

    _database: Any = None

    def _compiled(self, text: bytes) -> Any:
        if not self._database and len(text) >= _WORTH_COMPILING and self.needles and all(self.needles):
            patterns = [b"".join(b"\\x%02x" % byte for byte in needle) for needle in self.needles]
            self._database = hyperscan().Database()
            self._database.compile(patterns, ids=list(range(len(patterns))))
        return self._database

    def ranges(self, text: bytes) -> list[tuple[int, int]]:
        if not (database := self._compiled(text)):
            return super().ranges(text)
        found: list[tuple[int, int]] = []
        sizes = [len(needle) for needle in self.needles]
        database.scan(text, lambda number, _start, end, _flags, _context: found.append((end - sizes[number], end)))
        return found

    def lines(self, block: bytes) -> set[int]:
        return _lines_hit(database, block) if (database := self._compiled(block)) else super().lines(block)


class Triggers:
    name: str
    literals = Literals
    locates = False  # whether `lines` costs no more than `which`

    def which(self, text: bytes) -> set[int]:
        """Gives the numbers of the triggers that occur in text."""
        raise NotImplementedError

    def lines(self, block: bytes) -> Hits:
        raise NotImplementedError

    def reports(self, text: bytes) -> list[Report]:
        """Lists each match's end and its trigger's number. Only an engine that `locates` can."""
        raise NotImplementedError

    def twin(self) -> Triggers:
        """Gives a copy for another thread to scan with. Both engines leave the interpreter free while they scan."""
        raise NotImplementedError


class Hyperscan(Triggers):
    name = "hyperscan"
    literals = _HyperscanLiterals
    locates = True

    @staticmethod
    def compile(patterns: list[str]) -> bytes:
        database = hyperscan().Database()
        database.compile([pattern.encode() for pattern in patterns], ids=_numbered(patterns))
        return bytes(hyperscan().dumpb(database))

    def __init__(self, compiled: bytes) -> None:
        """Loads a database. Raises hyperscan.error if it was compiled for another processor or version."""
        self._compiled = compiled
        self._database: Any = hyperscan().loadb(compiled, hyperscan().HS_MODE_BLOCK)
        self._database.scratch = hyperscan().Scratch(self._database)

    def which(self, text: bytes) -> set[int]:
        found: set[int] = set()
        self._database.scan(text, lambda number, _start, _end, _flags, _context: found.add(number))
        return found

    def lines(self, block: bytes) -> Hits:
        return _lines_hit(self._database, block)

    def reports(self, text: bytes) -> list[Report]:
        found: list[Report] = []
        self._database.scan(text, lambda number, _start, end, _flags, _context: found.append((end, number)))
        return found

    def occurs_in(self, text: bytes) -> bool:
        """Says whether any trigger occurs in text, and stops at the first."""
        try:
            self._database.scan(text, lambda *_: True)
        except hyperscan().ScanTerminated:
            return True
        return False

    def twin(self) -> Triggers:
        return Hyperscan(self._compiled)


def _lines_hit(database: Any, block: bytes) -> Hits:
    found = Hits()
    line_start = line_end = count = 0

    def note(number: int, _start: int, end: int, _flags: int, _context: object) -> None:
        nonlocal line_start, line_end, count
        if not line_start < end <= line_end:
            line_start = block.rfind(b"\n", 0, end - 1) + 1
            line_end = block.find(b"\n", end - 1) + 1 or len(block)
        if number == ESCAPED:
            found.escaped.add(line_start)
            return
        found.add(line_start)
        found.numbers.add(number)
        if (count := count + 1) <= _MOST_REPORTS:
            found.reports.setdefault(line_start, []).append((end - line_start, number))

    database.scan(block, note)
    if count > _MOST_REPORTS:
        found.reports.clear()
    return found


class Re2Set(Triggers):
    name = "re2"

    def __init__(self, patterns: list[str], families: list[list[int]]) -> None:
        """Compiles the patterns into several sets.

        Within one set the patterns' states multiply, and building them takes longer than more passes would.
        families: the indexes of patterns that go well together. The others are shared out by size.
        """
        indexed = {index: pattern.replace(layers.ONCE, "") for index, pattern in enumerate(patterns)}
        groups = [{index: indexed.pop(index) for index in family} for family in families]
        restless = {index: pattern for index, pattern in indexed.items() if re.match(_RESTLESS, pattern)}
        calm = {index: pattern for index, pattern in indexed.items() if index not in restless}
        groups += _grouped(calm, _SET_SIZE) + _grouped(restless, _RESTLESS_SET_SIZE)
        numbers = _numbered(patterns)
        self._sets = [_Set(list(group.values()), [numbers[index] for index in group]) for group in groups]

    def which(self, text: bytes) -> set[int]:
        return {number for group in self._sets for number in group.which(text)}

    def lines(self, block: bytes) -> Hits:
        found = Hits()
        for group in self._sets:
            for start, numbers in group.lines(block, 0, len(block), _PIECE_SIZES):
                (found.escaped if set(numbers) == {ESCAPED} else found).add(start)
        return found

    def twin(self) -> Triggers:
        """Gives a copy with the sets in reverse order: two threads that build one set's states hold each other up."""
        twin = object.__new__(Re2Set)
        twin._sets = self._sets[::-1]
        return twin


def _grouped(patterns: dict[int, str], size: int) -> list[dict[int, str]]:
    groups: list[dict[int, str]] = []
    room = 0
    for index, pattern in patterns.items():
        if len(pattern) > room:
            groups.append({})
            room = size
        groups[-1][index] = pattern
        room -= len(pattern)
    return groups


class _Set:
    def __init__(self, patterns: list[str], numbers: list[int]) -> None:
        import re2

        chosen = options()
        chosen.max_mem = 32 << 20  # with little memory the automaton is rebuilt over and over
        self._compiled, self._numbers = re2.Set.SearchSet(chosen), numbers
        # A set that runs out of memory reports no match at all. One that always matches tells the two apart.
        for pattern in (*patterns, r"\A"):
            self._compiled.Add(pattern.encode())
        self._compiled.Compile()

    def which(self, text: bytes) -> list[int]:
        if not (hits := self._compiled.Match(text)):
            return self._numbers
        return [self._numbers[hit] for hit in hits if hit < len(self._numbers)]

    def lines(self, block: bytes, start: int, end: int, sizes: tuple[int, ...]) -> Iterator[tuple[int, list[int]]]:
        """Yields the offset of each line with a hit, and its numbers. A piece with a hit is cut to the next size."""
        for first, last in _pieces(block, start, end, sizes[0]):
            if not (numbers := self.which(block[first:last])):
                continue
            if block.find(b"\n", first, last - 1) < 0:
                yield first, numbers
            else:
                yield from self.lines(block, first, last, sizes[1:])


def _pieces(block: bytes, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Cuts a range of the block into runs of whole lines, each of about this size, or of one line."""
    while start < end:
        stop = block.rfind(b"\n", start, min(start + size, end)) + 1 or block.find(b"\n", start, end) + 1 or end
        yield start, stop
        start = stop
