"""Reads the cases in cases/, and makes up their secrets.

A case is one line, with ⏎ for a line break and ⇥ for a tab. «shape» stands for a secret of one of the shapes below, and
{alphabet:count} for random text that is no secret. A line that starts with ## is a heading.
"""

import base64
import random
import re
from pathlib import Path

import fakes

KINDS = ["assignments", "tables", "documents", "commands", "sentences", "harmless"]

_SIGNS = "!#$%&()*+,-./:;<=>?@[]^_{|}~"
_WORDS = (
    "maple river candle orbit velvet tiger harbor pencil meadow copper lantern walnut falcon ginger island marble "
    "summer dragon purple rocket"
).split()

# In a shape, {word} and {Word} are ordinary words and {sign} is punctuation.
_SHAPES = {
    "pw": "{upper:1}{digits:1}{alnum:14}",
    "human": "{Word}{Word}{digits:2}!",
    "plain": "{word}{digits:3}",
    "joined": "{Word}_{word}{digits:1}",
    "snake": "{word}_{word}{digits:1}",
    "bitwarden": "{Word}-{Word}{digits:1}-{Word}",
    "letters": "VZ{lower:3}R{upper:2}aGZ{lower:1}L{upper:1}x",
    "run": "{word}{word}bay",
    "two words": "walnut_{lower:3}bay",
    "twoWords": "falconM{lower:2}dow",
    "weak": "hunt{lower:2}{digits:1}",
    "escaped dollar": "\\${word}{digits:4}",
    "vault": "s.Q{digits:1}xK{alnum:20}",
    "after None": "None{upper:1}{digits:3}{alnum:6}",
    "under": "{Word}_{digits:4}",
    "seasoned": "{word} pepper {word} salt {word}",
    "sym": "{alnum:3}{digits:1}{sign}{alnum:4}{sign}{upper:1}{lower:2}{sign}{alnum:4}",
    "words": "{word}-{word}-{word}-{word}",
    "holds": "{word}-{word}-secret-{word}",
    "camel": "{Word}{Word}{Word}",
    "spaced": "{word} {word} {word} {word}",
    "numbered": "{Word} {word} {digits:2}",
    "groups": "{lower:4} {lower:4} {lower:4} {lower:4}",
    "dotted": "{Word}.{Word}{digits:4}",
    "bracketed": "[{upper:1}{digits:1}{alnum:14}",
    "braced": "{{lower:2}{digits:1}pG;{lower:4}Ng};Encrypt=yes",
    "versioned": "{Word}Secret_v2",
    "hyphened": "{word}-{word}{digits:1}",
    "old/new": "{alnum:9}7/{alnum:9}/API_SECRET=x",
    "comma": "Xk{digits:1},{alnum:6}=Zr{alnum:4}",
    "padded": "Qz{digits:1}{alnum:40}=",
    "dollar": "{alnum:20}$({alnum:20}",
    "at": "@{upper:1}{digits:1}{alnum:14}",
    "scrambled": "Q{digits:1}zK!{alnum:3}x{digits:1}@Vj{alnum:3}%qX{alnum:3}",
    "!1,": "!1,{upper:1}{digits:1}{alnum:14}",
    "escaped": "{word}\\!{upper:1}{digits:1}{alnum:8}",
    "segments": "user:42:{alnum:32}",
    "colon": "{word}:{digits:4}",
    "entity": "&#36;{upper:1}{digits:1}{alnum:12}",
    "dashed": "-{upper:1}{digits:1}{alnum:14}",
    "lone digit": "Kq{lower:3}{digits:1}{upper:1}{lower:2}{upper:2}",
    "long": "{alnum:300}",
    "wallet": "0x{hex:64}",
    "address": "0x{hex:40}",
    "pin": "{digits:1}70{digits:1}92",
    "key": "{alnum:32}",
    "digits": "73{digits:18}",
    "32 digits": "58{digits:30}",
    "hex": "{hex:40}",
    "hex32": "{hex:32}",
    "b64": "{base64:43}=",
    "url64": "{urlsafe:43}",
    "guid": "{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}",
    "code": "{digits:1}{hex:4}-{hex:5}",
    "bar": "17|{alnum:40}",
    "key,key": "{alnum:32},{alnum:32}",
    "key.key": "{alnum:20}.{alnum:20}",
    "user:pw": "ci:{upper:1}{digits:1}{alnum:14}",
    "user:plain": "admin:{word}{digits:4}",
    "accented": "{Word}Café{digits:2}!",
    "salt": "2)w{loweralnum:4}$&f@*g{lower:2})u{lower:3}-8z^{loweralnum:9}##k{lower:3}_n7q{loweralnum:9}",
    "slash@": "l8C{alnum:4}/b{lower:3}1x@iN{alnum:5}",
    "sentence": "{Word} {word} {Word} {digits:2}!",
    "long run": "{word}{word}{word}bay",
    "Word_NN": "{Word}_{digits:2}",
    "Correct": "{Word} {word} {word} {word}",
    "user:human": "bob:{Word}{Word}{digits:2}",
    "slashed": "{word}/{upper:1}{digits:1}{alnum:12}",
    "quoted": '{Word}{Word}{digits:2}!"{word}{digits:3}',
    "key!key": "{alnum:20}!{alnum:20}",
    "todo": "todo_{Word}{digits:2}",
    "aws-id": "AKIA{base32:16}",
    "aws": "{base64:40}",
}


def read(name):
    lines = (Path(__file__).parent / "cases" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("## ")]


def draw(case, seed):
    """The case's text, and that text with • for each secret."""
    rng = random.Random(f"{case}{seed}")
    template = fakes.expand(case.replace("⏎", "\n").replace("⇥", "\t"), rng)
    return re.sub("«(.*?)»", lambda shape: _secret(shape[1], rng), template), re.sub("«.*?»", "•", template)


def _secret(shape, rng):
    if shape == "card":
        digits = [4, *rng.choices(range(10), k=14)]
        doubled = sum(sum(divmod(digit * (2 - place % 2), 10)) for place, digit in enumerate(digits))
        return "".join(map(str, [*digits, -doubled % 10]))
    if shape == "enc":
        return base64.b64encode(_secret("pw", rng).encode()).decode()
    words = iter(rng.sample(_WORDS, 4))
    makers = {"word": lambda: next(words), "Word": lambda: next(words).title(), "sign": lambda: rng.choice(_SIGNS)}
    return re.sub(r"\{(word|Word|sign)\}", lambda field: makers[field[1]](), fakes.expand(_SHAPES[shape], rng))
