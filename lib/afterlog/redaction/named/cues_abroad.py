"""The readers' cues in other languages than English."""

from __future__ import annotations

from ..vocabulary import PASSWORD_ABROAD, TOKEN_ABROAD
from . import cues


def _any_of(known: list[str]) -> str:
    """Builds a pattern for any of the words, in any case.

    The two engines fold the case of ASCII only, so other words are spelled in each case.
    """
    plain = [f"(?i:{word})" for word in known if word.isascii()]
    cased = [case for word in known if not word.isascii() for case in (word, word.capitalize(), word.upper())]
    return f"(?:{'|'.join(dict.fromkeys(plain + cased))})"


def _any_word_abroad() -> str:
    known = PASSWORD_ABROAD + TOKEN_ABROAD
    short = [word for word in known if word.isascii() and len(word) <= 6]
    capitalised = "|".join(word.capitalize() for word in short if len(word) > 4)
    anywhere = [word for word in known if word not in short]  # also in a compound, as in Datenbankpasswort
    return rf"{cues.EDGE}{_any_of(short)}s?(?:\b|_)|{capitalised}|{_any_of(anywhere)}"


# Words of other languages are rare enough that one trigger serves for all their cues.
ANY_WORD_ABROAD = _any_word_abroad()
_LEADS_ON = rf"(?:{cues.LEADS_ON}|{cues.FILLER} )"  # any word may be the one that links
_PASSWORD, _TOKEN = _any_of(PASSWORD_ABROAD), _any_of(TOKEN_ABROAD)
ABROAD: cues.Cues = {
    "assignments": cues.for_assignments(_PASSWORD, _TOKEN),
    "sentences": [
        *cues.for_sentences(_PASSWORD, _TOKEN, _LEADS_ON),
        rf"{_PASSWORD}[A-Za-z0-9]{{4,}}[0-9!@#]",
    ],
    "tables": [_PASSWORD],
    "documents": cues.for_documents(_PASSWORD),
    "announcements": [_PASSWORD],
}
TELLING_WORD = f"{cues.SPOKEN_WORD}|{_PASSWORD}|{_TOKEN}"
