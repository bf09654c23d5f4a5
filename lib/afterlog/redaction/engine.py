"""Redacts blocks of lines: picks the few that need a close look, masks them, and checks its own work."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate

from ..base.errors import Refused
from ..base.keyed import fingerprint
from ..base.lines import count_lines
from . import awaited, wrapped
from .carry import after_masking
from .catalog import Catalog
from .lookahead import with_candidates
from .memory import Memory
from .passages import Passages
from .policy import Policy
from .scanner import Scanner
from .spans import HOME_RULE, KNOWN, KNOWN_RULE, USER, Span, merge, number_markers, splice
from .triggers import Hits, Triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from ..base.findings import Finding


MAX_ROUNDS = 6
MAX_FINGERPRINTS = 2000  # for each item; beyond that, findings are only counted


class Survivor(Refused):
    """Stage two found what stage one should have masked."""

    def __init__(self, rule: str, masked: bytes) -> None:
        super().__init__(rule)
        self.rule, self.masked, self.line = rule, masked, 0
        self.output = b""  # the block's lines before this one, redacted

    def __str__(self) -> str:
        return f"line {self.line}: rule {self.rule} still matches after masking"


class Progress:
    """What is known of one file so far. Blocks may be cut at any line: the result is the same."""

    def __init__(self, key: bytes = b"", lines: int = 0, carry: str = "") -> None:
        self.lines, self.carry, self._key = lines, carry, key
        self.above = b""  # what `wrapped` leaves for the next line. It is input, so unlike the carry it is never saved.
        self.awaited: list[awaited.Awaited] = []  # nor is this, as a record never leaves any
        self.counts: dict[str, int] = {}
        self.withhold: Callable[[bytes, str], bytes] | None = None  # gives a refused line's placeholder
        self.withheld: list[int] = []
        self._sightings: dict[tuple[str, str], list[int]] = {}

    def note(self, span: Span, line: int) -> None:
        if not span.value:
            return
        self.counts[span.rule] = self.counts.get(span.rule, 0) + 1
        identity = span.rule, fingerprint(span.value, self._key)
        if seen := self._sightings.get(identity):
            seen[0] += 1
            seen[2] = line
        elif len(self._sightings) < MAX_FINGERPRINTS:
            self._sightings[identity] = [1, line, line, span.marker]

    def findings(self) -> list[Finding]:
        return [
            {
                "rule": rule,
                "fingerprint": digest,
                "count": count,
                "first_line": first,
                "last_line": last,
                "marker": marker,
            }
            for (rule, digest), (count, first, last, marker) in self._sightings.items()
        ]


class _Report(Progress):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[int, str]] = []
        self.withhold = self._note_refusal

    def note(self, span: Span, line: int) -> None:
        if span.value or span.rule == HOME_RULE:
            self.found.append((line, span.rule))

    def _note_refusal(self, line: bytes, reason: str) -> bytes:
        self.found.append((self.lines, reason.removeprefix("rule ")))
        return b""


def _gap_hits(escaped: list[int], start: int, end: int) -> Hits:
    """Builds the hits that a scan would give for the lines from start to end, given that it passed over them."""
    hits = Hits()
    hits.escaped = {offset - start for offset in escaped[bisect_left(escaped, start) : bisect_left(escaped, end)]}
    return hits


class Redactor:
    def __init__(self, catalog: Catalog, triggers: Triggers, policy: Policy) -> None:
        self._triggers = triggers
        self._scanner = Scanner(catalog, triggers, policy)
        self._passages = Passages(catalog, triggers, self._scanner, policy.fields)
        self._mask_home = self._scanner.home.mask
        self._sieve = self._scanner.sieve
        self.memory: Memory | None = None

    def remembering(self, memory: Memory) -> Redactor:
        """Gives a redactor with the same rules that also masks the memory's values, and adds those that it finds."""
        twin = object.__new__(Redactor)
        vars(twin).update(vars(self), memory=memory)
        return twin

    def _learned(self) -> int:
        return len(self.memory.learned) if self.memory else 0

    def redact(self, block: bytes, progress: Progress, triggered: set[int] | None = None) -> bytes:
        """Masks the secrets and the home in a block, and notes the findings in progress.

        block is whole lines; only a file's last line may lack its newline. triggered comes from a lookahead.
        """
        self._sieve.memory = self.memory
        pieces: list[bytes] = []
        done, learned = 0, self._learned()
        hits = triggered if isinstance(triggered, Hits) else self._triggers.lines(block)
        hits -= self._passages.false_alarms(block, hits)
        starts, escaped = self._sieve.lines(block, hits), sorted(hits.escaped)
        if isinstance(progress, _Report):
            starts |= {block.rfind(b"\n", 0, span.start) + 1 for span in self._scanner.home.find(block)}
        for start in [*sorted(starts), len(block)]:
            while done < len(block) and done <= start:
                if done < start and not (progress.carry or progress.above or progress.awaited):
                    plain = block[done:start]
                    if self._learned() > learned:  # these lines were passed over before those values were known
                        pieces.append(self._redact_after(pieces, plain, progress, _gap_hits(escaped, done, start)))
                    else:
                        pieces.append(self._mask_home(plain))
                        progress.lines += count_lines(plain)
                    done = start
                    continue
                end = block.find(b"\n", done)
                end = len(block) if end < 0 else end
                progress.lines += 1
                try:
                    pieces += self._line_or_placeholder(block[done:end], progress), block[end : end + 1]
                except Survivor as survivor:
                    survivor.line, survivor.output = progress.lines, b"".join(pieces)
                    raise
                done = end + 1
        return b"".join(pieces)

    def _redact_after(self, pieces: list[bytes], block: bytes, progress: Progress, hits: Hits) -> bytes:
        try:
            return self.redact(block, progress, hits)
        except Survivor as survivor:
            survivor.output = b"".join([*pieces, survivor.output])
            raise

    def redact_all(self, blocks: Iterable[bytes], progress: Progress) -> Iterator[bytes]:
        for block, triggered in with_candidates(blocks, self._triggers):
            yield self.redact(block, progress, triggered)

    def redact_text(self, text: str) -> str:
        """Redacts a text that stands alone, such as a name or a message."""
        redacted = self.redact(text.encode(errors="surrogateescape"), Progress())
        return redacted.decode(errors="surrogateescape")

    def suspects(self, texts: list[bytes]) -> set[bytes]:
        """Picks, in one pass, those of many short texts that may hold a secret."""
        self._sieve.memory = self.memory
        block, ends = b"\n".join([*texts, b""]), list(accumulate(len(text) + 1 for text in texts))
        return {texts[bisect_right(ends, start)] for start in self._sieve.lines(block, self._triggers.lines(block))}

    def plainly_in(self, raw: bytes) -> list[Span]:
        self._sieve.memory = self.memory
        return self._scanner.plainly_in(raw)

    def is_clean(self, text: str) -> bool:
        """Says whether the text holds nothing to mask but the home."""
        return all(rule == HOME_RULE for _, rule in self.check([text.encode(errors="surrogateescape")]))

    def check(self, blocks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
        """Yields the line and rule of each finding."""
        progress = _Report()
        for _ in self.redact_all(blocks, progress):
            yield from progress.found
            progress.found.clear()

    def _line_or_placeholder(self, line: bytes, progress: Progress) -> bytes:
        try:
            return self._line(line, progress)
        except Survivor as survivor:
            if not progress.withhold:
                raise
            progress.withheld.append(progress.lines)
            return progress.withhold(survivor.masked, f"rule {survivor.rule}")

    def _line(self, line: bytes, progress: Progress) -> bytes:
        if self._sieve.home_first and not isinstance(progress, _Report):
            line = self._mask_home(line)
        found: list[Span] = []
        unmasked = ""
        for stage in range(MAX_ROUNDS):
            spans, carry = self._scanner.scan(line, progress.carry)
            if not stage:
                straddling, progress.above = wrapped.find(line, progress.above, self._scanner)
                beside, progress.awaited = awaited.find(line, progress.awaited, self._scanner)
                spans, unmasked = merge(straddling + beside + spans), carry
            if not spans:
                progress.carry = after_masking(unmasked, carry) if stage else carry
                for span in found:
                    progress.note(span, progress.lines)
                return line
            if stage and self._scanner.refusing:
                raise Survivor(self._scanner.refusing[0], line)
            number_markers(line, spans, found)
            line = splice(line, spans)
            found += spans
            if self.memory is not None:
                self._learn(spans, self.memory)  # the next round masks them in the rest of the line
        raise Survivor(found[-1].rule, line)

    def _learn(self, spans: list[Span], memory: Memory) -> None:
        for span in spans:
            is_secret = span.rank != USER and (span.rank != KNOWN or span.rule == KNOWN_RULE)
            if (
                is_secret
                and span.value
                and not memory.is_full()
                and not (span.rank < 0 and self._is_found_alone(span.value))
            ):
                memory.learn(span.value, span.rule)

    def _is_found_alone(self, value: bytes) -> bool:
        """Says whether the value is a token that its format gives away wherever it stands."""
        return any((span.start, span.end) == (0, len(value)) for span in self._scanner.scan(value, "")[0])
