"""What one line leaves for the next. Cursors keep it, so it holds fixed words and numbers, never input."""

from __future__ import annotations

_RECORDS_TO_WAIT = 6  # between a tool's call and its result come other calls, and notes of progress


class Carry:
    __slots__ = ("key", "rows", "printed", "records_left")

    def __init__(self, text: str = "") -> None:
        key, output, self.rows = (*text.split("|", 2), "", "")[:3]  # rows: the states of the readers in named/
        self.key = key if key.startswith("key") else ""  # the state within a private key
        self.printed, _, left = output.partition(" ")  # the kind of secret that a tool's result is expected to be
        self.records_left = int(left or 0)

    def __str__(self) -> str:
        output = f"{self.printed} {self.records_left}" if self.records_left else ""
        return f"{self.key}|{output}|{self.rows}".rstrip("|")

    def expect_output(self, kind: str) -> None:
        self.printed, self.records_left = kind, _RECORDS_TO_WAIT


def join(key: str = "", rows: str = "") -> str:
    return f"{key}||{rows}" if rows else key


def states_in(rows: str) -> dict[str, str]:
    """Gives each reader's state, by the reader's name."""
    return dict(state.partition("=")[::2] for state in rows.split("|") if state)


def rows_of(states: dict[str, str]) -> str:
    return "|".join(f"{reader}={state}" for reader, state in states.items())


def either(first: str, second: str) -> str:
    """Joins what two readings of one line leave. Where both have a state for a reader, the first's counts."""
    one, other = Carry(first), Carry(second)
    return join(one.key or other.key, rows_of(states_in(other.rows) | states_in(one.rows)))


def is_open(carry: str) -> bool:
    """Says whether the carry could lead to a finding in later rows that no trigger shows.

    A continuation's cannot, as its trigger spans its rows.
    """
    return any(state and not state.startswith("continuations=") for state in carry.split("|"))


def is_in_doubt(key: str) -> bool:
    """Says whether a state within a private key counts odd rows."""
    return key[-1:].isdigit()


def after_masking(unmasked: str, masked: str) -> str:
    """Works out what a line leaves, from what it left before and after it was masked.

    It goes by the masked line, so that a second pass over the output walks the same way. But a marker hides which row
    of a key it stands for, and to mask a header must not leave the rows below it in the clear.
    """
    carried = Carry(masked or unmasked)
    key = Carry(unmasked).key
    carried.key = (carried.key or key) if is_in_doubt(key) else (key or carried.key)
    return str(carried)
