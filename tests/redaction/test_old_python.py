"""Python 3.11.2, which Debian 12 has, loses its place in a plain group that is repeated possessively."""

import re

from sandbox import CHECKOUT

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\((?:\?>)?|\)(?:(?:[*+?]|\{[^}]*\})\+)?")


def has_a_plain_possessive_group(line):
    opened = []
    for token in _TOKEN.findall(line):
        if token.startswith("("):
            opened.append(token)
        elif token.startswith(")") and opened and opened.pop() == "(" and token != ")":
            return True
    return False


def test_each_possessive_group_is_atomic():
    assert has_a_plain_possessive_group(r"(?>a(?:[)]|\))*+)") and not has_a_plain_possessive_group("(?>(?:a)|b){1,3}+")
    lines = (line for path in CHECKOUT.glob("lib/**/*.py") for line in path.read_text().splitlines())
    assert list(filter(has_a_plain_possessive_group, lines)) == []
