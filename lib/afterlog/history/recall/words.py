"""What a word is, in a session and in a query."""

from __future__ import annotations

import re
import string
import unicodedata

# Marks belong to their word, as the vowels of Indic scripts must. The one that follows an emoji does not.
TOKENIZER = "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co Mc Mn' separators '\ufe0f'\""
GAP = "\x1f"  # parts two words for the tokenizer, and can be taken out again

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: where a word ends does not show, or a particle clings to it.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUN = re.compile(f"([{_UNSPACED}]+)")
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_LONGEST = 64  # bytes; a longer run of ASCII is data
_SHORTEST_STEM = 4
_COMMON = frozenset(
    "a about an and are as at be but by can did do for from had has have how i in is it me my of on or our so some "
    "that the then there this to us was we were what when where which who why with you".split()
)


def spaced(text: str) -> str:
    """Prepares text for the tokenizer. In a script without spaces, each character becomes a word."""
    if text.isascii():
        return text.replace("\0", " ")
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode().replace("\0", " "))
    return _RUN.sub(lambda run: GAP + GAP.join(run[0]) + GAP, text)


def distinct(text: str) -> str:
    """Prepares each of its words once, which takes a fraction of the room."""
    found = dict.fromkeys(text.encode(errors="replace").translate(_PUNCTUATION).lower().split())
    return spaced(b" ".join([word for word in found if len(word) <= _LONGEST or not word.isascii()]).decode())


def phrases(query: str) -> list[str]:
    """Splits a query into what is looked for, each by itself. A compound counts whole, and by its parts."""
    found = []
    for word in unicodedata.normalize("NFKC", query.encode(errors="replace").decode()).lower().split():
        parts, word = [], word.removesuffix("'s").removesuffix("’s")
        for piece in _RUN.split("".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in word)):
            if _RUN.match(piece):  # most words of these scripts are, or hold, two characters
                parts += [" ".join(piece[start : start + 2]) for start in range(max(1, len(piece) - 1))]
            else:
                parts += piece.split()
        found += [*(part for part in parts if part[1:] or not part.isascii()), spaced(word)] if parts[1:] else parts
    return list(dict.fromkeys([phrase for phrase in found if phrase not in _COMMON] or found))


def expression(phrase: str) -> str:
    """Writes a phrase for MATCH, in which nothing of it is syntax.

    The stemmer knows English endings alone, so another language's word is taken with any ending.
    """
    if not phrase.isascii() and not _RUN.search(phrase) and len(phrase) >= _SHORTEST_STEM:
        return quoted(phrase[: max(_SHORTEST_STEM, len(phrase) - 2)]) + "*"
    return quoted(phrase)


def quoted(phrase: str) -> str:
    return '"' + phrase.replace('"', '""') + '"'
