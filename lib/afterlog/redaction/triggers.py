"""One pass over raw bytes that says where a rule could match. Both engines give the same answers."""

from __future__ import annotations

from . import layers
from .patterns import options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


_WORTH_COMPILING = 1 << 16
_SET_SIZE = 4000  # characters of pattern
_FEW_LINES = 4096  # short lines are tried together first, as most show nothing
ESCAPED = 1 << 20  # the number that all the layers' triggers answer to


class Hits(set[int]):
    """The offset of each line in which a rule's trigger occurs."""

    def __init__(self) -> None:
        self.escaped: set[int] = set()  # and of each in which an escape may hide one
        self.numbers: set[int] = set()  # of the triggers that occur; only an engine that `locates` says


def _numbered(patterns: list[str]) -> list[int]:
    return [ESCAPED if pattern in layers.TRIGGERS else number for number, pattern in enumerate(patterns)]


class Literals:
    """Searches for strings that are known only at run time, and so are in no cached database."""

    def __init__(self, needles: list[bytes]) -> None:
        self.needles = needles

    def ranges(self, text: bytes) -> list[tuple[int, int]]:
        """Every occurrence, in no order."""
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
            import hyperscan

            patterns = [b"".join(b"\\x%02x" % byte for byte in needle) for needle in self.needles]
            self._database = hyperscan.Database()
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
        """The numbers of the triggers that occur in text."""
        raise NotImplementedError

    def lines(self, block: bytes) -> Hits:
        raise NotImplementedError

    def twin(self) -> Triggers | None:
        """One for another thread, if this engine's scan leaves the interpreter free."""
        return None


class Hyperscan(Triggers):
    name = "hyperscan"
    literals = _HyperscanLiterals
    locates = True

    @staticmethod
    def compile(patterns: list[str]) -> bytes:
        import hyperscan

        database = hyperscan.Database()
        database.compile([pattern.encode() for pattern in patterns], ids=_numbered(patterns))
        return bytes(hyperscan.dumpb(database))

    def __init__(self, compiled: bytes) -> None:
        """Raises hyperscan.error if this was compiled for another processor or version."""
        import hyperscan

        self._compiled = compiled
        self._database: Any = hyperscan.loadb(compiled, hyperscan.HS_MODE_BLOCK)
        self._database.scratch = hyperscan.Scratch(self._database)

    def which(self, text: bytes) -> set[int]:
        found: set[int] = set()
        self._database.scan(text, lambda number, _start, _end, _flags, _context: found.add(number))
        return found

    def lines(self, block: bytes) -> Hits:
        return _lines_hit(self._database, block)

    def occurs_in(self, text: bytes) -> bool:
        """Stops at the first."""
        import hyperscan

        try:
            self._database.scan(text, lambda *_: True)
        except hyperscan.ScanTerminated:
            return True
        return False

    def twin(self) -> Triggers:
        return Hyperscan(self._compiled)


def _lines_hit(database: Any, block: bytes) -> Hits:
    found = Hits()
    line_start = line_end = 0

    def note(number: int, _start: int, end: int, _flags: int, _context: object) -> None:
        nonlocal line_start, line_end
        if not line_start < end <= line_end:
            line_start = block.rfind(b"\n", 0, end - 1) + 1
            line_end = block.find(b"\n", end - 1) + 1 or len(block)
        (found.escaped if number == ESCAPED else found).add(line_start)
        found.numbers.add(number)

    database.scan(block, note)
    return found


class Re2Set(Triggers):
    name = "re2"

    def __init__(self, patterns: list[str]) -> None:
        # Within one set the patterns' states multiply, and building them takes longer than more passes would.
        groups: list[dict[int, str]] = []
        room = 0
        for index, pattern in enumerate(patterns):
            size = _SET_SIZE if pattern == layers.BASE64_TRIGGER else len(pattern)  # that one is active everywhere
            if size > room:
                groups.append({})
                room = _SET_SIZE
            groups[-1][index] = pattern.replace(layers.ONCE, "")
            room -= size
        numbers = _numbered(patterns)
        self._sets = [(_compiled_set(list(group.values())), [numbers[index] for index in group]) for group in groups]

    def which(self, text: bytes) -> set[int]:
        found: set[int] = set()
        for compiled, numbers in self._sets:
            hits = compiled.Match(text) or range(len(numbers))
            found.update(numbers[hit] for hit in hits if hit < len(numbers))
        return found

    def lines(self, block: bytes) -> Hits:
        found = Hits()
        for start, end in _pieces(block, 0, len(block), _FEW_LINES):
            if not (numbers := self.which(block[start:end])):
                continue
            for line_start, line_end in _pieces(block, start, end, 0):
                is_alone = (line_start, line_end) == (start, end)
                if in_line := numbers if is_alone else self.which(block[line_start:line_end]):
                    (found.escaped if in_line == {ESCAPED} else found).add(line_start)
        return found


def _pieces(block: bytes, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """Runs of whole lines, each of about this size, or of one line."""
    while start < end:
        stop = block.rfind(b"\n", start, start + size) + 1 or block.find(b"\n", start, end) + 1 or end
        yield start, stop
        start = stop


def _compiled_set(patterns: list[str]) -> Any:
    import re2

    chosen = options()
    chosen.max_mem = 32 << 20  # with little memory the automaton is rebuilt over and over
    compiled = re2.Set.SearchSet(chosen)
    # A set that runs out of memory reports no match at all. One that always matches tells the two apart.
    for pattern in (*patterns, r"\A"):
        compiled.Add(pattern.encode())
    compiled.Compile()
    return compiled
