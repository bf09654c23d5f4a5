"""What one user and one project add to the built-in rules, or take from them."""

from __future__ import annotations

import re

from ..base.errors import Refused
from . import names, words
from .layers import unescaped_part
from .patterns import options
from .spans import KNOWN, KNOWN_RULE, USER, Span
from .styles import LITERAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .fields import Fields

SEVERITIES = ("hard_fail", "warn", "info")

_EVERY_SHELLS = (b"PATH", b"PWD", b"OLDPWD")  # and a name with pat or pw in it is slow to read
_SHORTEST_VALUE = 8
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
_HEXTET = "[0-9A-Fa-f]{1,4}"
OPTIONAL_PATTERNS = {
    "email": ("email-address", r"[A-Za-z0-9][A-Za-z0-9._%+-]*@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}"),
    "ip": (
        "ip-address",
        rf"\b(?:(?:{_OCTET}\.){{3}}{_OCTET}|(?:{_HEXTET}:){{7}}{_HEXTET}"
        rf"|[23Ff][0-9A-Fa-f]{{3}}(?::{_HEXTET}){{0,5}}::{_HEXTET}(?::{_HEXTET}){{0,5}})\b",
    ),
}


class Pattern:
    """A rule of the user's own. It is matched as UTF-8, and sees markers."""

    def __init__(self, name: str, regex: str, severity: str = "warn", ignore_case: bool = False) -> None:
        import re2

        self.id = re.sub(r"[^A-Za-z0-9_.-]+", "-", name)[:64] or "custom"
        self.can_refuse = severity == "hard_fail"
        self.regex = f"(?i){regex}" if ignore_case else regex
        try:
            self._exact = re2.compile(self.regex.encode(), options(latin1=False))
        except (re2.error, UnicodeError) as error:
            detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else "not Unicode"
            # RE2 goes on to quote the pattern, which may spell out the very thing to be hidden.
            raise Refused(f"{detail.partition(':')[0]} (RE2 syntax: no look-around or back-references)") from None

    def find(self, text: bytes) -> list[Span]:
        return [Span(m.start(), m.end(), self.id, USER, m[0]) for m in self._exact.finditer(text) if m[0]]


class Value:
    """Something that is masked wherever it stands."""

    def __init__(self, value: bytes, rule: str = KNOWN_RULE, whole_word: bool = False) -> None:
        self.value, self.id, self.whole_word = value, rule, whole_word
        self.needle = unescaped_part(value)

    def find(self, text: bytes) -> list[Span]:
        spans, end = [], 0
        while (start := text.find(self.value, end)) >= 0:
            end = start + len(self.value)
            if not (self.whole_word and (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())):
                spans.append(Span(start, end, self.id, KNOWN, self.value))
        return spans


def secret_values(name: bytes, value: bytes) -> list[bytes]:
    """Lists what a variable holds that is worth masking with no name beside it. Short and ordinary values are not."""
    if name in _EVERY_SHELLS:
        return []
    kind = names.kind_of(name)
    if in_url := _password_in_url(value):
        kind, value = names.PASSWORD, in_url
    if not kind:
        return []
    from . import judge  # late, as most inputs give it nothing to judge

    value = value.strip()
    if b"\n" in value:  # no span may hold a line's end
        rows = [row.strip() for row in value.split(b"\n")]
        return [row for row in rows if judge.is_secret(row, names.WEAK, LITERAL)]
    if len(value) < _SHORTEST_VALUE or not judge.is_secret(value, kind, LITERAL):
        return []
    few_words = re.fullmatch(rb"[A-Za-z_. -]{0,19}", value) and words.reads_as_words(value)
    return [] if few_words or (value.isdigit() and len(value) < 12) else [value]


def _password_in_url(value: bytes) -> bytes:
    in_url = re.match(rb"[a-z][\w+.:-]*://[^\s/:@]*:(\S+)@[^@]*$", value) if b"@" in value else None
    return in_url[1] if in_url else b""


class _Unjudged(Value):
    """A part of a variable, which is judged only when it turns up."""

    def __init__(self, part: bytes, name: bytes, whole: bytes) -> None:
        super().__init__(part)
        self._variable = name, whole

    def find(self, text: bytes) -> list[Span]:
        spans = super().find(text)
        return spans if spans and self.value in secret_values(*self._variable) else []


def unjudged_values(name: bytes, value: bytes) -> list[Value]:
    """Lists values that mask the same as secret_values, but are judged only when they turn up.

    On a small input that saves a start; on a large one it picks more lines.
    """
    in_url = _password_in_url(value)
    if name in _EVERY_SHELLS or not (in_url or names.may_tell(name)):
        return []
    rows = [row.strip() for row in (in_url or value).split(b"\n")]
    return [_Unjudged(row, name, value) for row in rows if len(row) >= _SHORTEST_VALUE]


class Policy:
    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.patterns: list[Pattern] = []
        self.values: list[Value] = []
        self.homes: list[bytes] = []
        self.allowed: set[bytes] = set()
        self.disabled: set[str] = set()
        self.exemptions: list[Callable[[bytes], bool]] = []  # each knows values that are not to be masked
