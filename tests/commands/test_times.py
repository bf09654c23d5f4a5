"""Times as people type them."""

from datetime import datetime

import pytest

from afterlog.commands.times import moment

NOW = datetime(2026, 3, 31, 15, 0).timestamp()  # a Tuesday


def typed(text, wants_end=False):
    return datetime.fromtimestamp(moment(text, NOW, wants_end)).isoformat(" ", "minutes")


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("today", "2026-03-31", "2026-03-31"),
        ("yesterday", "2026-03-30", "2026-03-30"),
        ("Monday", "2026-03-30", "2026-03-30"),
        ("tue", "2026-03-31", "2026-03-31"),
        ("last tuesday", "2026-03-24", "2026-03-24"),
        ("wednesday", "2026-03-25", "2026-03-25"),
        ("this week", "2026-03-30", "2026-04-05"),
        ("last  week", "2026-03-23", "2026-03-29"),
        ("this month", "2026-03-01", "2026-03-31"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("dec", "2025-12-01", "2025-12-31"),
        ("last march", "2025-03-01", "2025-03-31"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("2026-01-05", "2026-01-05", "2026-01-05"),
        ("20260105", "2026-01-05", "2026-01-05"),
    ],
)
def test_a_period_has_a_start_and_an_end(text, first, last):
    assert (typed(text), typed(text, wants_end=True)) == (f"{first} 00:00", f"{last} 23:59")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("90m", "2026-03-31 13:30"),
        ("60s", "2026-03-31 14:59"),
        ("2 hours ago", "2026-03-31 13:00"),
        ("1mo", "2026-02-28 15:00"),
        ("3 months ago", "2025-12-31 15:00"),
        ("2y", "2024-03-31 15:00"),
        ("9:05", "2026-03-31 09:05"),
        ("2026-01-05 17:30", "2026-01-05 17:30"),
    ],
)
def test_a_moment_is_its_own_end(text, expected):
    assert typed(text) == typed(text, wants_end=True) == expected


@pytest.mark.parametrize("text", ["", "soon", "next monday", "3x", "5ms", "week", "2026-13", "999999y", "last today"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ValueError):
        typed(text)
