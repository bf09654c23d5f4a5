"""Made-up secrets for tests, so that no secret-shaped literal is ever committed.

In a template, `{alphabet:count}` stands for that many random characters. Any other text, braces included, stays.

    python3 tests/fakes.py 'ghp_{alnum:36}'
"""

import random
import re
import string
import sys

_ALNUM = string.ascii_letters + string.digits

ALPHABETS = {
    "alnum": _ALNUM,
    "alpha": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "digits": string.digits,
    "hex": string.digits + "abcdef",
    "HEX": string.digits + "ABCDEF",
    "loweralnum": string.ascii_lowercase + string.digits,
    "upperalnum": string.ascii_uppercase + string.digits,
    "base32": string.ascii_uppercase + "234567",
    "base58": "".join(c for c in _ALNUM if c not in "0OIl"),
    "bech32": "023456789ACDEFGHJKLMNPQRSTUVWXYZ",  # upper case, as age writes its secret keys
    "base64": _ALNUM + "+/",
    "urlsafe": _ALNUM + "-_",
}

_FIELD = re.compile(r"\{(" + "|".join(ALPHABETS) + r"):([0-9]+)\}")


def expand(template: str, rng: random.Random) -> str:
    """The template with each `{alphabet:count}` replaced by characters drawn from rng."""
    return _FIELD.sub(lambda field: "".join(rng.choices(ALPHABETS[field[1]], k=int(field[2]))), template)


def random_places(template: str) -> list[range]:
    """Where the random characters stand in the expanded template: one range for each field."""
    places, growth = [], 0
    for field in _FIELD.finditer(template):
        start, count = field.start() + growth, int(field[2])
        places.append(range(start, start + count))
        growth += count - len(field[0])
    return places


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: fakes.py TEMPLATE")
    print(expand(sys.argv[1], random.Random()))
