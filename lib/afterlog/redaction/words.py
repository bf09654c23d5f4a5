"""Tells names that people write from strings that machines draw. Entropy cannot: a short key has little."""

from __future__ import annotations

import re

# A character of a script in which no space need end a word: Chinese, Japanese, Korean or Thai.
UNSPACED = rb"[\xe3-\xed\xef][\x80-\xbf]{2}|\xe0[\xb8\xb9][\x80-\xbf]"
_WORD = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")

# Row: a letter. Column: the next one. Each digit is 6 plus the log2 of how much more often the pair
# occurs in the identifiers of Python's standard library than by chance, kept within 0 to 9.
_PAIRS = b"""
57873572715988171989665562 73446221651733640553712052 82548428607754942758632040 74469442821634731665622340
85897764514879576999466863 62346631800633731655602040 52328146600546520664522002 71138101702433710535400030
76877770303879862789260606 30004000200000410010400000 42337232500404321252314020 84469532902834850377632071
86359310703463770264501030 83888693715545752389662140 56784661506789670977867522 82448325703733761857623060
00000000000102000120700000 84669562805576850788654160 63749447815554773489734260 84659518904654861887735373
66547550601778470778200100 71308200600021420221001000 61246205700425520652102000 43535402500331260236100331
23335221400445360355123011 40006101400110300001000001
""".split()
_EVEN = ord("5")  # staying in one case is itself twice as likely in a word
_BREAK, _DIGIT = 1.5, 1.5
_NEEDED_PER_CHARACTER = 0.35


def split(name: bytes) -> list[bytes]:
    """Splits a snake_case, kebab-case, dotted or camelCase name into lower-cased words."""
    return [word.lower() for word in _WORD.findall(name)]


def reads_as_words(text: bytes) -> bool:
    score, length, previous_end = 0.0, 0, -1
    for match in _WORD.finditer(text, 0, 256):
        word = match[0].lower()
        if match.start() == previous_end:
            score -= _BREAK
        if word.isdigit():
            score -= _DIGIT * (len(word) - 1)
        else:
            score += sum(_PAIRS[a - 97][b - 97] - _EVEN for a, b in zip(word, word[1:], strict=False))
        length += len(word)
        previous_end = match.end()
    return score >= _NEEDED_PER_CHARACTER * length
