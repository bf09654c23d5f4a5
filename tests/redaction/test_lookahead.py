"""Blocks that are scanned in other threads come back in their order, with the lines that each engine picks."""

import pytest

from afterlog.redaction.lookahead import with_candidates
from redacting import ENGINES, fake, record, triggers

PLAIN = record("nothing to see " * 20).encode()


@pytest.mark.parametrize("engine", ENGINES)
def test_parts_keep_their_order_and_their_own_hits(engine):
    secret = record(fake("ghp_{alnum:36}")).encode()
    counts = [300, 4000, 0, 1, *range(5, 250, 5)]
    parts = [part for count in counts for part in (PLAIN * count + secret + PLAIN * 30, count)]
    hits = [hit for count in counts for hit in ({len(PLAIN) * count}, None)]
    assert list(with_candidates(parts, triggers(engine))) == list(zip(parts, hits, strict=True))


@pytest.mark.parametrize("engine", ENGINES)
def test_an_error_in_reading_comes_after_all_that_was_read(engine):
    def source():
        yield from [PLAIN * 300] * 5
        raise OSError("gone")

    seen = []
    with pytest.raises(OSError, match="gone"):
        for part, _ in with_candidates(source(), triggers(engine)):
            seen.append(part)
    assert len(seen) == 5


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("gap", [2, 25, 26, 27, 42, 43, 44, 80])
@pytest.mark.parametrize("header", ["user{}password", "ID{}KEY"])
def test_a_column_is_seen_across_a_gap_of_any_width(engine, gap, header):
    assert triggers(engine).lines(record(header.format(" " * gap) + "\n1").encode()) == {0}
