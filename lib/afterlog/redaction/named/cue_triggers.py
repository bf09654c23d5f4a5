"""Rewrites cues as triggers on raw JSON, in the forms that hyperscan searches quickly."""

from __future__ import annotations

import re

from .. import margins
from . import cues
from .cues import IN_ENGLISH, Cues

_SPACE = r"[ \xf5-\xff]"  # see _UNSOUGHT
# Unbounded, these make hyperscan search for their spaces or quotes, which are everywhere. At a lead of at most 50 bytes
# it only looks back from the word. Each short form matches wherever its lead does.
_SHORT_LEADS = {
    cues.AFTER_GAP: r"(?:[a-z]  {1,24}| {26})\w{0,16}",
    cues.AFTER_CAPITALS: r"(?:\w  [A-Z_ ]{0,12}|[A-Z_ ]{13})",
    cues.AFTER_SPACED_CELLS: rf"\w[,\xf5-\xff]{_SPACE}\w{{0,16}}",
    cues.AFTER_LISTED_CELLS: r"""["'\xf5-\xff][,\xf5-\xff] ?\\{0,7}["'\xf5-\xff][\w -]{0,16}""",
    cues.AFTER_DEF: rf"[d\xf5-\xff]e[f\xf5-\xff]{_SPACE}[\w.]{{0,24}}",
    cues.AFTER_QUOTED_CELL: r'["\\][,;\\]\\{0,2}"[\w -]{0,24}',
    cues.AFTER_A_VALUE: _SPACE.join(
        [r"""[\w!@#$%*"'`]""", "[aif][a-z]{1,2}", "[aimoty][a-z]{0,3}", "(?:[A-Za-z]{1,12} ){0,2}"]
    ),
}
# hyperscan would stop wherever one of these stands, but not for a class this large. UTF-8 has none of the added bytes.
_UNSOUGHT = {
    r"\\+n": r"\\+[n\xf5-\xff]",
    cues.AFTER_AN_ARTICLE: r"[\w ][hm\xf5-\xff][ey\xf5-\xff] ",
    "[Pp]ath": r"[Pp][a\xf5-\xff]t[h\xf5-\xff]",
    "NAME|Name": r"N[Aa\xf5-\xff][Mm\xf5-\xff][Ee\xf5-\xff]",
}
_WORD_START, _RAW_WORD_START = r"\\b(?=(?:\(\?:)?[a-z])", r"(?:\b|\\[nrt])"  # an escape ends in a letter
# Every reply counts its input_tokens and output_tokens, and starting an automaton at each costs more than looking back.
_NO_COUNT = "(?:^|[^_]|[^t]_|[^u]t_|[^p]ut_)token"
_SLOW_AT_COUNTS = (cues.TOKEN, cues.SPOKEN_TOKEN, cues.STRONG)
# One trigger stands for those cues where only the plural's absence tells a token from a count.
LIKE_A_COUNT = "(?i:put_token(?:[^s]|$))"
STARTING_AT_TOKEN: Cues = {
    reader: starting
    for reader, shown in IN_ENGLISH.items()
    if (starting := [cue for cue in shown if cue.startswith(_SLOW_AT_COUNTS)])
}


def trigger(cue: str) -> str:
    """Rewrites a cue for raw JSON. It loses bounds of ten or more, which would make hyperscan's database too large.

    A character that is not ASCII needs no escaped form here: a line with such an escape is searched again without it.
    """
    lead = next((lead for lead in _SHORT_LEADS if cue.startswith(lead)), "")
    cue = cue.replace("token", _NO_COUNT, 1) if cue.startswith(_SLOW_AT_COUNTS) else cue.removeprefix(lead)
    cue = cue.replace(margins.RAW_SHORT, margins.RAW_ANY + margins.RAW_SHORT)
    cue = re.sub(_WORD_START, lambda _: _RAW_WORD_START, cue)
    cue = re.sub(r"\{([0-9]+),[0-9]{2,}\}", lambda repeat: "*" if repeat[1] == "0" else f"{{{repeat[1]},}}", cue)
    for common, unsought in _UNSOUGHT.items():
        cue = cue.replace(common, unsought)
    return f"(?m){_SHORT_LEADS.get(lead, '')}{cue}"
