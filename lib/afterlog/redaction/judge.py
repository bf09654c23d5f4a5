"""Whether a value with no recognisable prefix is a secret, going by its name and by how it is written."""

from __future__ import annotations

import re
from functools import lru_cache

from . import words

# What a name says of its value.
PASSWORD = "password"  # chosen by a person: anything at all
SECRET = "secret"  # the same, but not very short
TOKEN = "token"  # drawn by a machine; the word also has harmless meanings
WEAK = "weak"  # usually harmless: only a long random value counts

# How a value is written.
LITERAL = "literal"  # quoted, or in a place where no expression can stand
SETTING = "setting"  # unquoted and alone on its row, as in YAML, INI, or an assignment in code
LOOSE = "loose"  # unquoted, among code or prose

_KINDS = (
    (None, r"(page|next|continuation|sync|cancel(lation)?|public ?key|[eb]os|pad|unk) ?token|"
           r"(pub(lic)?|publishable|site|cache|primary|foreign|partition|sort|idempotency|object|s 3|host|row|"
           r"gpg|project|dedupe?|routing|storage|translation|message) ?key|(first|second|last|render|by|one) pass"),
    (PASSWORD, r"pass ?(word|wd|phrase|wort|code)|pwd|(^| |ssh|store|key|require|db|smtp)pass|(^| |root|bind)pw"),
    (SECRET, r"secret( ?(access ?)?key)?|api ?key|(^| )psk|(pre ?shared|encryption|master|signing) ?key"),
    (TOKEN, r"token|credentials?|(^| |master|basic)auth|(^| )pat|"
            r"(access|private|auth|app|client|licen[cs]e|account|session|service|admin|subscription) ?key"),
    (WEAK, r"key|salt"),
)  # fmt: skip
_SAME_THING = frozenset(
    b"prod production dev development staging stage test live local old new current raw plain value val string str "
    b"data base b hex confirmation".split()
)
_OTHER_THING = frozenset(
    b"id ids name names type kind url uri endpoint file path dir hash digest fingerprint sha prefix suffix header "
    b"field label format pattern regex re length len size count limit ttl expiry expires at arn ref version env var "
    b"error message method mode policy class address chars alphabet code".split()
)

# Compiled on first use, by re's own cache.
_PLACEHOLDER = (
    rb"(?is)\$\w+[\w./:-]*|\$env:\w+|%\w+%|.*(\$\{|\$\(\w|\{\{|#\{|<%|%\(\w+\)|\.\.\.|\xe2\x80\xa6|\0|\*\*\*).*"
    rb"|<[\w .:/|-]*>.*|\[[\w .:/|-]*\]|[\w :-]*\{[\w.\[\]!:]*\}[\w.@:{}-]*|[\w :]{0,8}%[sdrv]\W*|(.)\2*|[\W_]{1,7}"
    rb"|(\xe2\x80\xa2)+|.*xxxxx.*|(.*[\W_])?(your|placeholder|redacted|example|dummy)([\W_].*)?|.*[_-]here"
    rb"|(your|replace|insert|enter)[a-z_-]*"
)
_ORDINARY = frozenset(
    b"none null nil true false undefined empty string text bytes boolean number object optional required unknown "
    b"value default hidden masked unset prompt input include omit same-origin inherit enabled disabled incorrect "
    b"invalid missing correct changed expired provided response result callback function self this varchar "
    b"files compat systemd stdin env file auto todo".split()
)
_NAMES_A_SECRET = rb"(?i)pass|pwd|secret|token|key|credential|auth"
_PATH_OR_URL = rb"(~|\.{0,2}|[A-Za-z]:)[/\\][\w./\\~ -]*|[a-z][a-z0-9+]*://.*|arn:aws.*"
_EXPRESSION = rb"[-*&!@(\[{:+~]*([A-Za-z_$][\w$]*)?(\(|\[|<|\{|\??\.[A-Za-z_]|->|::)|[(\[{]"
_IDENTIFIER = rb"[-*&!@:]*[A-Za-z_][A-Za-z_'/|-]*[?!:=]?"
_MADE_UP_TOKEN = rb"(?=.{12})[A-Za-z][\w!-]*[0-9]{3}[\w!-]*"  # dev-token-2024
_VERSION_OR_CONSTANT = rb"[v^~]?[0-9]+(\.[0-9]+)+(-[a-z]+\.?[0-9]*)?|0x[0-9A-Fa-f]{1,8}|\$\w+->.*"
_UUID = rb"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_ANY_KEYWORD = (b"pass", b"pw", b"secret", b"key", b"psk", b"token", b"credential", b"auth", b"pat", b"salt")


@lru_cache(maxsize=4096)
def kind_of(name: bytes) -> str | None:
    lowered = name[-80:].lower()
    return _kind_of(words.split(name[-80:])) if any(word in lowered for word in _ANY_KEYWORD) else None


def _kind_of(parts: list[bytes]) -> str | None:
    while len(parts) > 1 and (parts[-1] in _SAME_THING or parts[-1].isdigit()):
        parts.pop()
    phrase = b" ".join(parts).decode()
    for kind, pattern in _KINDS:
        if re.search(f"(?:{pattern})$", phrase):
            return kind
    # GITHUB_TOKEN_ACME may be a token; TOKEN_URL is not.
    if len(parts) > 1 and parts[-1] not in _OTHER_THING and parts[-2] in (b"password", b"secret", b"token", b"key"):
        return WEAK if _kind_of(parts[:-1]) in (PASSWORD, SECRET, TOKEN) else None
    return None


def is_secret(value: bytes, kind: str, style: str) -> bool:
    value = value[:256]
    shortest = {PASSWORD: 4 if style == LITERAL else 6, SECRET: 8, TOKEN: 8, WEAK: 20}[kind]
    if len(value) < shortest or value.lower().rstrip(b".") in _ORDINARY:
        return False
    if (
        re.fullmatch(_VERSION_OR_CONSTANT, value)
        or _is_placeholder(value)
        or (style != LITERAL and _is_expression(value))
    ):
        return False
    wordy = words.reads_as_words(value)
    if re.fullmatch(_PATH_OR_URL, value) and (wordy or value.islower() or b":" in value or value[0] in b"~."):
        return False
    if kind == WEAK:
        return not wordy and bool(re.fullmatch(rb"(base64:)?[\w+/=-]+", value)) and len(set(value)) > 8
    if kind == TOKEN:
        return _looks_drawn(value, wordy) or (style == LITERAL and bool(re.fullmatch(_MADE_UP_TOKEN, value)))
    if re.search(rb"\s", value):
        return style == LITERAL and _is_passphrase(value)
    if not re.fullmatch(_IDENTIFIER, value):
        return True
    if re.search(_NAMES_A_SECRET, value) and wordy:  # db_password, "current-password": a name, not a value
        return style == LITERAL and value.isalpha() and value.islower() and not _is_a_bare_name(value)
    if style == LITERAL:
        return True
    return not wordy and len(value) >= 10 or (style == SETTING and value.isalpha() and value.islower())


def is_named_secret(name: bytes, value: bytes, style: str) -> bool:
    kind = kind_of(name)
    if kind == WEAK and name.lower() == b"key" and re.fullmatch(_UUID, value):
        return False
    return kind is not None and is_secret(value, kind, style)


def _is_placeholder(value: bytes) -> bool:
    # A drawn password may begin with a dollar sign; a variable's name reads as words, or is in one case.
    if re.fullmatch(rb"\$[A-Za-z0-9]{8,}", value) and not (value.isupper() or value.islower()):
        return words.reads_as_words(value)
    return bool(re.fullmatch(_PLACEHOLDER, value))


def _is_expression(value: bytes) -> bool:
    match = re.match(_EXPRESSION, value)
    if not match:
        return False
    head = match[1] or b""
    if match[2] == b"(" and re.fullmatch(rb"[a-z_][a-z0-9_]*", head):
        return True
    names = b" ".join(re.findall(rb"[A-Za-z_]+", value))
    return words.reads_as_words(names) or (len(head) > 3 and head.isalpha() and words.reads_as_words(head))


def _looks_drawn(value: bytes, wordy: bool) -> bool:
    if len(value.split()) > 1 or not value.isascii() or re.search(rb"[\\|()\[\]]", value):
        return False
    if value.isdigit() or value.startswith(b"0x"):
        return len(value) >= 20
    if wordy:  # my-token-8f3k2j9x7q1z: words may lead up to the drawn part
        return any(len(part) >= 12 and not words.reads_as_words(part) for part in re.split(rb"[\W_]+", value))
    return len(value) >= 16 or not re.fullmatch(rb"[a-z_.-]+|[A-Z_.-]+", value)


def _is_passphrase(value: bytes) -> bool:
    """Words with spaces are more often a label, a message or a scrap of code between two strings."""
    if value != value.strip() or b"\n" in value or len(value) > 100 or re.search(_NAMES_A_SECRET, value):
        return False
    if re.match(rb"[A-Za-z]+ \0|[,+.%)]", value) or value.endswith((b".", b":", b"?")):
        return False
    return bool(
        re.fullmatch(rb"[a-z]+( [a-z]+){2,}", value) or re.search(rb"[A-Za-z][0-9!@#$]|[0-9!@#$][A-Za-z]", value)
    )


def _is_a_bare_name(value: bytes) -> bool:
    return bool(
        re.fullmatch(rb"(new|old|user|db|api|access|auth|client)?(pass(word|wd|phrase)?|secret|token|key)", value)
    )
