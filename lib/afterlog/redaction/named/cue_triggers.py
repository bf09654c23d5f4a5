"""Rewrites cues as triggers on raw JSON, in the forms that hyperscan searches quickly."""

from __future__ import annotations

import re

from .cues import AFTER_CAPITALS, AFTER_GAP, AFTER_QUOTED_CELL, IN_ENGLISH, MARGIN, SPOKEN_TOKEN, STRONG, TOKEN, Cues

# Unbounded, these make hyperscan search for their spaces or quotes, which are everywhere. At a lead of at most 50 bytes
# it only looks back from the word. Each short form matches wherever its lead does.
_SHORT_LEADS = {
    AFTER_GAP: r"(?:[a-z]  {1,24}| {26})\w{0,16}",
    AFTER_CAPITALS: r"(?:\w  [A-Z_ ]{0,12}|[A-Z_ ]{13})",
    AFTER_QUOTED_CELL: r'["\\][,;\\]\\{0,2}"[\w -]{0,24}',
}
# hyperscan would search for each escaped newline, but not for a class this large. UTF-8 has none of the other bytes.
_ESCAPED_NEWLINE, _UNSOUGHT_NEWLINE = r"\\+n", r"\\+[n\xf5-\xff]"
_GREPS_PREFIX = r"(?:[\w./-]+[:-][0-9]+[:-])?"  # with the bounds that a cue must have, RE2 would refuse it
_WORD_START, _RAW_WORD_START = r"\\b(?=(?:\(\?:)?[a-z])", r"(?:\b|\\[nrt])"  # an escape ends in a letter
# Every reply counts its input_tokens and output_tokens, and starting an automaton at each costs more than looking back.
_NO_COUNT = "(?:^|[^_]|[^t]_|[^u]t_|[^p]ut_)token"
_SLOW_AT_COUNTS = (TOKEN, SPOKEN_TOKEN, STRONG)
# One trigger stands for those cues where only the plural's absence tells a token from a count.
LIKE_A_COUNT = "(?i:put_token(?:[^s]|$))"
STARTING_AT_TOKEN: Cues = {
    reader: starting
    for reader, shown in IN_ENGLISH.items()
    if (starting := [cue for cue in shown if cue.startswith(_SLOW_AT_COUNTS)])
}


def trigger(cue: str) -> str:
    """The cue for raw JSON. It loses its larger bounds, which would make hyperscan's database too large."""
    lead = next((lead for lead in _SHORT_LEADS if cue.startswith(lead)), "")
    cue = cue.replace("token", _NO_COUNT, 1) if cue.startswith(_SLOW_AT_COUNTS) else cue.removeprefix(lead)
    cue = re.sub(_WORD_START, lambda _: _RAW_WORD_START, cue.replace(MARGIN, _GREPS_PREFIX + MARGIN))
    unbounded = re.sub(r"\{([0-9]+),[0-9]{2,}\}", lambda repeat: "*" if repeat[1] == "0" else f"{{{repeat[1]},}}", cue)
    spelled = re.sub(r"[^ -~]+", lambda run: f"(?:{run[0]}|{_escaped(run[0])})", unbounded)
    spelled = spelled.replace(_ESCAPED_NEWLINE, _UNSOUGHT_NEWLINE)
    return f"(?m){_SHORT_LEADS.get(lead, '')}{spelled}"


def _escaped(text: str) -> str:
    """As a JSON writer that keeps to ASCII spells it."""
    return "".join(rf"\\+u{ord(character):04x}" for character in text)
