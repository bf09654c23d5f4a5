"""Cues are searched for a window at a time, and none is lost where two windows meet."""

import pytest

from afterlog.redaction import excerpt
from afterlog.redaction.engine import Progress
from redacting import ENGINES, content, dotted, planted, record, redactor

EDGES = [excerpt._WINDOW, excerpt._WINDOW - excerpt._OVERLAP, 2 * excerpt._WINDOW - excerpt._OVERLAP]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("filler", [" ", "\n"], ids=["one row", "many rows"])
def test_a_setting_is_masked_wherever_a_window_ends(engine, filler):
    masker = redactor(engine)
    setting, masked = planted(" DB_PASSWORD=«{upper:1}{digits:1}{alnum:12}» ")
    for size in (edge + shift for edge in EDGES for shift in range(-len(setting), 2)):
        before, after = (f"x{filler}" * size)[:size], f"y{filler}" * excerpt._WINDOW
        found = content(masker.redact(record(before + setting + after).encode(), Progress()))
        assert dotted(found) == before + masked + after, size
