"""What a name says of its value, in any case, with any prefix, suffix or plural, and glued to other words."""

from __future__ import annotations

import re
from functools import lru_cache

from . import vocabulary, words

PASSWORD = "password"  # chosen by a person: anything at all
SECRET = "secret"  # the same, but not very short
MAYBE = "maybe"  # as often something else: the value must look like a password
TOKEN = "token"  # drawn by a machine; the word also has harmless meanings
WEAK = "weak"  # usually harmless: only a long random value counts
KINDS = (PASSWORD, SECRET, MAYBE, TOKEN, WEAK)
TELLING = (PASSWORD, SECRET, TOKEN)  # the kinds that are seldom anything else

# This runs on a name's lower-cased words, with spaces between them.
_TELLING_WORDS = rf"""(?x)(?:
    (?P<password> pass\ ?(?:word|wd|phrase|code) | passw\b | psw(?:or)?d | pwd | (?:pass|psw|pw)\b | key\ content
                | redis\ ?cli\ auth )
  | (?P<secret>   secret(?:\ ?(?:access\ ?)?key)?(?!\ id$) | api\ ?key | \bpsk\b | (?:recovery|backup|scratch)\ code
                | (?:pre\ ?shared|{vocabulary.CHOSEN_KEYS})\ ?key | plaintext\ value )
  | (?P<maybe>    \bpin(?:\ ?code)?$ | (?:credential|\bcred)s?\b )
  | (?P<token>    token | secret\ id | (?:\b|master|basic)auth\b(?:\ code)?
                | \b(?:pat|jwt|bearer|pepper|totp)\b | (?:session|release|erlang)\ ?cookie | api\ hash | \bbw\ session
                | (?:{vocabulary.DRAWN_KEYS})\ ?key
                | (?:wallet|master|validator|hotkey)\ ?seed )
  | (?P<weak>     key(?=s?\b) | salt\b | (?<=\ )api$ | (?<=\ )login$ | \bsk$ )
)(?P<plural>s\b)?"""
# If the name has hyphens, this one sees those instead: Postman-Token is a header, and POSTMAN_TOKEN a credential.
_HARMLESS = r"""(?x)(?:
    (?:page|next|skip|continuation|sync|cancel(?:lation)?|public[- ]?key|[eb]os|pad|unk|idempotency|request
      |change)[- ]?token
  | (?:pub(?:lic)?|publishable|site|cache|foreign|partition|sort|idempotency|object|s[- ]3|host|row|gpg|project|dedupe?
      |resource|translation|message|socket|restore|lock|query|hot|mon|don|tur|hoc|whis|joc)[- ]?key
  | (?:first|second|last|render|by|one|com|sur|over|tres|under|multi|sub|low|high|band|depth|all|tests?|proxy
      |battle|season|boarding)[- ]?pass
  | old[- ]?pwd | from[- ]secret | postman-token
)s?$"""
_LOOKS_UP = (
    rb"(?i)get(?!Bytes)|env|fetch|read|find|query|select|lookup|load|open|require|input|prompt|ask|field|column|flag"
    rb"|err"
)
_WIDGET = rb"(?i)[ _-]?(?:input|field|text ?box|box)\b|\W+\Z"
_STEMS = (
    b"pass pw psw secret key psk code pin cred token auth pat jwt bearer pepper totp cookie salt api login sk "
    b"plaintext bw_ seed"
).split()
_UNCERTAIN = {PASSWORD: MAYBE, SECRET: MAYBE, MAYBE: WEAK, TOKEN: WEAK, WEAK: WEAK}
_LONGEST = 80


@lru_cache(maxsize=4096)
def kind_of(name: bytes) -> str | None:
    """Gives the kind of secret that a name stands for, if any. The last telling word in it decides."""
    name = name[-_LONGEST:]
    kind = _kind_in_english(name) if _has_stem(name) else None
    return kind or _kind_abroad(name)


def may_tell(name: bytes) -> bool:
    """Accepts every name that has a kind, and some more, without the patterns that take long to compile."""
    return _has_stem(name[-_LONGEST:]) or bool(kind_of(name))


def _has_stem(name: bytes) -> bool:
    lowered = name.lower()
    return any(stem in lowered for stem in _STEMS)


def without_widget(label: bytes) -> bytes:
    """Strips a word such as "input" from a form field's label, to leave the name of what is typed into it."""
    return re.sub(_WIDGET, b"", label)


def is_other_thing(name: bytes) -> bool:
    """Says whether the name is that of an id, an address or the like."""
    return not vocabulary.OTHER_THING.isdisjoint(words.split(name[-_LONGEST:])[-1:])


def is_aside(remark: bytes) -> bool:
    """Says whether a remark in brackets leaves a name as it is: (shown only once), not (key id) or (last changed)."""
    is_worded = b" " in remark or remark.lower() in (b"required", b"optional")
    return is_worded and not is_other_thing(remark) and not re.search(rb"\b(?:last|is|or|where)\b", remark)


@lru_cache(maxsize=4096)
def is_abroad(name: bytes) -> bool:
    return not _kind_in_english(name) and bool(_kind_abroad(name))


def is_a_program(text: bytes, end: int) -> bool:
    """Says whether the name before end is the command passwd. The word after that is a user's name."""
    return text.endswith((b"sudo passwd", b"$ passwd", b"&& passwd"), 0, end)


def looks_one_up(function: bytes) -> bool:
    """Says whether, by a function's name, its argument is what a value is called rather than the value."""
    return bool(re.search(_LOOKS_UP, function))


def _kind_in_english(name: bytes) -> str | None:
    phrase = b" ".join(words.split(name)).decode()
    matches = list(re.finditer(_TELLING_WORDS, phrase))
    if not matches or re.search(_HARMLESS, phrase[: matches[-1].end()].replace(" ", "-" if b"-" in name else " ")):
        return None
    match = matches[-1]
    kind = next(kind for kind in KINDS if match[kind])
    before, after = phrase[: match.start()].encode().split(), phrase[match.end() :].encode().split()
    if kind == WEAK and not before and _unknown(after):  # key_func
        return None
    if match["plural"] and after[:1] in ([b"by"], [b"per"]):  # SECRETS_BY_TENANT
        return WEAK
    if kind in (PASSWORD, SECRET) and (match["plural"] or not vocabulary.ABOUT_IT.isdisjoint(before[-2:])):
        kind = MAYBE
    return _with_suffix(kind, after)


def _kind_abroad(name: bytes) -> str | None:
    text = name.decode(errors="replace").lower()
    for kind, known in ((PASSWORD, vocabulary.PASSWORD_ABROAD), (TOKEN, vocabulary.TOKEN_ABROAD)):
        for word in known:
            if word in text:
                rest = text.rpartition(word)[2].encode()
                # In Spanish a clave is also any key, as of a map.
                return _with_suffix(MAYBE if word == "clave" else kind, words.split(rest))
    return None


def _with_suffix(kind: str, suffix: list[bytes]) -> str | None:
    if not (unknown := _unknown(suffix)):
        return kind
    return _UNCERTAIN[kind] if vocabulary.OTHER_THING.isdisjoint(unknown) else None


def _unknown(suffix: list[bytes]) -> list[bytes]:
    return [word for word in suffix if not word.isdigit() and word not in vocabulary.SAME_THING]
