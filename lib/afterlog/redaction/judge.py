"""Whether a value with no recognisable prefix is a secret, going by what its name says and how it is written."""

from __future__ import annotations

import re
from functools import lru_cache

from . import names, vocabulary, words
from .names import MAYBE, PASSWORD, SECRET, TOKEN, WEAK

# How a value is written. The less certain that it is a value at all, the more it must look like a secret.
LITERAL = "literal"  # quoted, or in a place where no expression can stand
SETTING = "setting"  # unquoted and alone on its row, as in YAML or INI
ARGUMENT = "argument"  # where a command or a function takes a secret, but might take something else
LOOSE = "loose"  # among code or prose, or only loosely tied to its name

APP_PASSWORD = rb"[a-z]{4}(?: [a-z]{4}){3}"  # as Google shows one
JUDGED = 256  # a longer value is judged by this much, so that rejecting one never costs more
_SHORTEST = {PASSWORD: 4, SECRET: 8, MAYBE: 6, TOKEN: 8, WEAK: 20}

# Patterns are compiled on first use, by re's own cache.
_BLANK_FORM = (
    rb"(?is)\$env:\w+|%\w+%|.*(\.\.\.|\xe2\x80\xa6|\0|\*\*\*|xxxxx).*|(\xe2\x80\xa2|\xe2\x97\x8f)+|[\W_]{1,7}"
    rb"|(.)\3*|.{0,20}(\w)(?:[-_ ]?\4){9,}=*|[\w :]{0,8}(?:%[sdrvq]\W*)+|<[\w .:/|-]*>.*|\[[a-z_ .:/|-]*\]|\([a-z ]*\)"
    rb"|__\w+__|@\w+@|@string/\w+|@Microsoft\.\w+\(.*|\[\w@[0-9a-f]{6,8}|VALUE_SPECIFIED_IN_\w+"
    rb"|\{(?:[0-9]|[a-z_]+)\};\w+=\w+"
    rb"|\$[0-9]|&(?:lt|#x3c);.*|(?>\W?&(?:lt|quot|apos|#x?[0-9a-f]{2,3});?)+\W*|%Y\W?%m.*"
)
_BLANK_WORDS = (
    rb"(?i)(?:\A|[\W_])(?:your|placeholder|redacted|example|dummy|(?:change|replace)[_ -]?(?:me|this|it|with))"
    rb"|[_ -]here\Z|\A[a-z_]+_(?:aqui|ici|hier)\Z|\A(?:replace|insert|enter|generate|paste)"
)
_STAND_INS = (b"test", b"fake", b"mock", b"sample", b"some")
_TEMPLATE = rb"\$\{|\$\(|\{\{|#\{|<%|%\(\w+\)|\\\("
_VARIABLE = rb"\$[A-Za-z_]\w*(?:[./:-][\w./:$-]*|->.*|\[.*)?"
_PATH_OR_URL = rb"(~|\.{0,2}|[A-Za-z]:)[/\\][\w./\\~@ -]*|[a-z][a-z0-9+]*://.*|arn:aws.*"
_RELATIVE_PATH = rb"[\w.@-]+(?:/[\w.@+-]+){2,}|[\w./@+-]+\.(?:[a-z]{2,4}|p12|[ch])(?::[0-9:]*)?"
_TECHNICAL = (
    rb"(?i)[v^~<>=]*[0-9]+(\.[0-9x]+)+(-[a-z]+\.?[0-9]*)?|0x[0-9a-f]{1,8}[ul]{0,3}|![01](?:,\w+:|[)}][;,]).*"
    rb"|[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+Z-]+)?"
    rb"|[0-9][0-9,._]*[+-]?(ms|[smhdk%]|px|[kmg]i?b|(bit|byte|char|character|digit|day|hour|min|sec)s?)"
    rb"|(sha|md|aes|rsa|[hre]s|utf|base|argon|pbkdf|oauth|pkcs|x|ed|u?int|float|n?varchar|ipv|tls|rfc|iso|latin)"
    rb"[#-]?[0-9]+(id|[id])?([-_][a-z0-9]{1,9}){0,2}|(scram|hmac)-sha-?[0-9]+|(pbkdf2with)?hmacsha[0-9]+"
)
_ALPHABETS = b"abcdefghijklmnopqrstuvwxyz", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_REGEX = rb"\[\^?(?:a-z|A-Z|0-9|\\[wd])|(?:a-z|A-Z|0-9){2}"
_STRUCTURED = rb"a-z|A-Z|0-9|\(\?:|%[sd]\W|\$\{|\{\{|@[\w.-]+\.[a-z0-9]+\Z"  # a pattern, a template or an address
_EXPRESSION = rb"[-*&!@(\[{:+~]*(?P<head>[A-Za-z_$][\w$]*)?(?:[(\[<{]|[?!]?\.[A-Za-z_(]|->|::)"
_CALL_OR_INDEX = rb"[a-z_][\w.]*(?:[(\[]|\([\w.]{0,8}\)|\[\w{0,8}\])|[\w.:]+\(\)"
_TYPED_ID = rb"[A-Z]{2}[0-9a-f]{32}"  # as Twilio names an account
_CACHE_KEY = (
    rb"((?>(?:[A-Za-z][a-z0-9_.]{0,11}|[0-9]{1,2}(?:\.[0-9x]{1,2}){0,2})[-/]){2,}+)[0-9a-f-]{16,}"  # words, a digest
)
_SOURCE_FILE = rb"(?:[a-z]{3,}/[a-z0-9/_-]+\.[a-z]{2,4}|[a-z0-9_./-]+\.(?:[jt]sx?|py|go|ya?ml|json|md))(?::[0-9:]*)?"
_TERM_WITH_DIGITS = rb"I[Pp]v[46]|U(?:TF|tf)8|Base64|S(?:HA|ha)(?:1|256|512)|I18n|E2[Ee]|OAuth2|K8s|Int(?:32|64)|X509"
_CONSTANT = rb"(?:[A-Z]+[0-9]{0,3}_)+[A-Z]+"
_JOINED_WITH_A_DIGIT = (  # two words in small letters with a hyphen are a branch's name, or a host's
    rb"(?:[A-Z][a-z][a-z0-9]+|[a-z]{4,}(?=_|-[a-z]+-))(?:[_-][A-Za-z][a-z]{2,})+[0-9]"
)
_ENDING = rb"(?:ed|ing|ly|ion|ble|[ae]n(?:t|ce)|ive|ate|ous|al|ity|ist|ness|[oa]ry|i[sz]e|ure|[ei]r|or)s?\Z"
_IDENTIFIER = rb"[-*&!@:+]*[A-Za-z_][\w'./|:=-]*[?:=]?"


def is_secret(value: bytes, kind: str, style: str) -> bool:
    return _is_secret(value[:JUDGED], kind, style)


@lru_cache(maxsize=4096)  # code gives the same few expressions to its secrets over and over
def _is_secret(value: bytes, kind: str, style: str) -> bool:
    if style == ARGUMENT:
        return _is_secret(value, kind, LOOSE) or (kind == PASSWORD and _is_run_together(value))
    if len(value) < _SHORTEST[kind] or _is_no_value(value) or (style != LITERAL and _is_expression(value)):
        return False
    if is_app_password(value) or (style != LOOSE and _is_scrambled(value)):
        return True
    if kind == WEAK:
        return _is_plainly_a_key(value)
    if kind == TOKEN:
        return _is_drawn(value) or (style == LITERAL and _is_made_up_token(value))
    if kind == MAYBE and re.fullmatch(rb"[a-z]{1,9}[0-9]", value):  # as many a module's name is
        return False
    if kind == MAYBE or style == LOOSE:
        return _looks_like_a_password(value) and not (style == LOOSE and _is_technical_name(value))
    if re.search(rb"\s", value):
        return _is_passphrase(value, style)
    if _names_a_secret(value, style):
        return False
    return style == LITERAL or _looks_like_a_password(value) or _is_plain_word(value)


def reads_as_a_name(value: bytes) -> bool:
    """Whether it reads as words, if terms such as IPv6 count as words too."""
    return words.reads_as_words(re.sub(_TERM_WITH_DIGITS, b" ", value))


def _is_technical_name(value: bytes) -> bool:
    """Such as decodeBase64Field: its digits are no sign of a password."""
    rest = re.sub(_TERM_WITH_DIGITS, b"", value)
    return rest != value and rest.isalpha() and rest[:1].islower() and reads_as_a_name(value)


def is_app_password(value: bytes) -> bool:
    if not re.fullmatch(APP_PASSWORD, value):
        return False
    # Four short words of a sentence have a vowel each, and read as words.
    return not (all(re.search(rb"[aeiouy]", group) for group in value.split()) and words.reads_as_words(value))


def is_only_a_name(name: bytes, value: bytes) -> bool:
    """Is this an id or a colour under a name that is known for those, or a constant that spells out its own name?"""
    if name.lower() == b"key":
        return bool(re.fullmatch(rb"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24}", value))
    if name.startswith(b"--") and re.fullmatch(rb"#[0-9a-f]{6}(?:[0-9a-f]{2})?", value):  # a colour in CSS
        return True
    if name == b"signingkey" and re.fullmatch(rb"[0-9A-F]{16}|[0-9A-F]{40}", value):  # the id of git's
        return True
    parts, own = words.split(value), words.split(name)
    return len(parts) > 1 and sum(part not in own for part in parts) * 3 <= len(parts) and value[-1:].isalpha()


def is_placeholder(value: bytes) -> bool:
    """Does the value only show where a secret would go?"""
    if re.fullmatch(_BLANK_FORM, value):
        return True
    if re.fullmatch(_VARIABLE, value):  # a drawn password may also begin with a dollar sign
        return value.isupper() or value.islower() or len(value) < 9 or words.reads_as_words(value)
    if re.fullmatch(rb"[\w :-]*\{[\w.\[\]!:]*\}[\w.@:{}-]*", value):  # a format string
        return len(value) < 12 or value[0] == ord("{") and value[-1] == ord("}") or _letters_read_as_words(value)
    if template := re.search(_TEMPLATE, value):
        return template.start() < 3 or words.reads_as_words(value) or bool(re.search(rb"[{(][A-Z_]+[:})]", value))
    return bool(re.search(_BLANK_WORDS, value)) and not _has_drawn_part(value)


def _is_no_value(value: bytes) -> bool:
    first = value.partition(b"|")[0]  # of a list of rules or types
    if (
        first.lower().rstrip(b".") in vocabulary.ORDINARY
        or re.fullmatch(_TECHNICAL, value.strip(b"()"))
        or is_placeholder(value)
    ):
        return True
    if re.search(_REGEX, value) or all(alphabet in value for alphabet in _ALPHABETS):
        return True
    if re.fullmatch(_PATH_OR_URL, value):  # base64 may begin with a slash too
        is_plain = value.islower() or bool(re.search(rb"[:.~]|\A/[a-z]{3,}/", value))
        return is_plain or words.reads_as_words(value)
    if not re.fullmatch(_RELATIVE_PATH, value):
        return False
    is_worded = words.reads_as_words(value) or bool(re.fullmatch(_SOURCE_FILE, value))
    return is_worded and not _has_drawn_part(value)


def _is_expression(value: bytes) -> bool:
    match = re.match(_EXPRESSION, value)
    if not match:
        return False
    if re.fullmatch(rb"(?:[A-Za-z.]+|[A-Z][a-z]+\W[A-Za-z]+)[0-9]{2,}[!@#$%*]*", value):  # Blue.Horse42
        return _has_code_word(value)
    if _is_word_list(value, rb"\.") and len(_own_words(value)) > value.count(b"."):
        return False
    head = match["head"] or b""
    if head.lower() in vocabulary.CODE or re.fullmatch(_CALL_OR_INDEX, value):
        return True
    if len(head) > 4 and head.isalpha() and words.reads_as_words(head):
        return True
    return not re.search(rb"[#%^~@]\w", value[1:]) and (_has_code_word(value) or _letters_read_as_words(value))


def _letters_read_as_words(value: bytes) -> bool:
    return words.reads_as_words(re.sub(rb"[0-9]+(?![A-Za-z0-9])", b"", value))


def _has_code_word(value: bytes) -> bool:
    """Short ones turn up in random text by chance, so there they do not count."""
    found = vocabulary.CODE.intersection(words.split(value))
    is_snake_case = len(found) > 1 and re.fullmatch(rb"[a-z]+(?:_[a-z]+)+", value)
    return (
        bool(is_snake_case) or any(len(word) > 4 for word in found) or (bool(found) and _letters_read_as_words(value))
    )


def _has_drawn_part(value: bytes) -> bool:
    return any(not words.reads_as_words(part) for part in re.findall(rb"[A-Za-z0-9]{12,}", value))


def _is_drawn(value: bytes) -> bool:
    if len(value.split()) > 1 or not value.isascii():
        return False
    if value.isdigit() or value.startswith(b"0x"):
        return len(value) >= 20
    if _has_drawn_part(value):  # words may lead up to it
        return True
    if re.search(rb"[\\|()\[\]]", value) or _letters_read_as_words(value) and not re.fullmatch(rb"[0-9a-f-]+", value):
        return False
    return len(value) >= 16 or not re.fullmatch(rb"[a-z_.-]+|[A-Z_.-]+", value)


def _is_scrambled(value: bytes) -> bool:
    """Drawn from the whole keyboard, as by a password manager or for WordPress's salts. Its signs mean nothing."""
    if len(value) < 16 or not re.fullmatch(rb"[ -\[\]-~]+", value) or value.count(b" ") > len(value) // 48 * 5:
        return False
    return bool(re.search(rb"[!@#$%^&*~?<>]", value)) and _is_jumbled(value)


def _is_jumbled(value: bytes) -> bool:
    """Letters of both cases that seldom repeat and spell nothing, whatever stands between them."""
    if len(value) < 10 or re.search(_STRUCTURED, value):
        return False
    head = value[:32]
    capitals, smalls = (len(re.findall(letters, head)) for letters in (rb"[A-Z]", rb"[a-z]"))
    is_varied = min(capitals, smalls) >= 2 and len(set(head)) * 3 >= len(head) * 2
    return is_varied and not _letters_read_as_words(value)


def _is_made_up_token(value: bytes) -> bool:
    """Such as dev-token-2024."""
    return bool(re.fullmatch(rb"(?=.{12})[A-Za-z][\w!-]*[0-9]{3}[\w!-]*", value))


def _is_plainly_a_key(value: bytes) -> bool:
    if not re.fullmatch(rb"(base64:|[0-9]+\|)?[\w+/=.,~-]+(:[\w+/=-]{16,})?", value) or len(set(value)) <= 8:
        return False
    if re.search(rb"\.[a-z]{2,4}\Z|/.*\.[a-z]{5,8}\Z", value) or re.fullmatch(_TYPED_ID, value):
        return False
    if (cached := re.fullmatch(_CACHE_KEY, value)) and re.search(rb"[a-z]{2}[g-z]|[g-z][a-z]{2}", cached[1]):
        return False
    return _is_drawn(value) and not words.reads_as_words(value)


def _looks_like_a_password(value: bytes) -> bool:
    """Would it stand out from the code or the sentence around it?"""
    if re.search(rb"\s", value):
        is_participle = re.match(rb"[a-z]+(?:ed|ing|ly) ", value)  # "stored somewhere safe enough"
        return value.count(b" ") > 2 and value.islower() and _is_word_list(value, b" ") and not is_participle
    if len(value) < 6:
        return False
    if not re.search(rb"[A-Za-z]", value):
        return bool(re.fullmatch(rb"[0-9]+|[0-9]{4,}(-[0-9]{4,})+|[\x80-\xff]{6,}[0-9]{2,}\W?", value))
    if _has_drawn_part(value) or _is_word_list(re.sub(rb"[0-9](?=-)", b"", value, count=1), b"-?"):
        return True
    if re.match(rb"[A-Z]{3,}_[A-Za-z0-9]", value):  # a constant
        return False
    if not re.fullmatch(_IDENTIFIER, value):
        has_sign_of_one = re.search(rb"[0-9]|[A-Za-z][!@#$%^&*+]+[A-Za-z]", value)
        return bool(has_sign_of_one) or _is_drawn(value) or _is_jumbled(value)
    if _has_code_word(value):
        return bool(re.fullmatch(rb"[A-Za-z]+[0-9]{3,}", value))  # Secret2024
    if not _letters_read_as_words(value):
        return len(value) >= 10 or bool(re.search(rb"[0-9]", value))
    has_a_number = re.search(rb"[0-9]{2}", value) or (value.isalnum() and not value.isalpha())
    return bool(has_a_number) or is_joined_with_a_digit(value)


def is_joined_with_a_digit(value: bytes) -> bool:
    """Such as maple_river7: a person's password, unless it has a word of code or of a sentence."""
    return bool(re.fullmatch(_JOINED_WITH_A_DIGIT, value)) and not _has_common_word(value)


def _is_run_together(value: bytes) -> bool:
    """Such as ilovechelsea: too long for most words, and with neither their endings nor a programmer's terms."""
    if not re.fullmatch(rb"[a-z]{11,}", value) or re.search(_ENDING, value) or _is_no_value(value):
        return False
    return not any(len(term) > 3 and term in value for term in vocabulary.CODE)


def _is_word_list(value: bytes, glue: bytes) -> bool:
    """Three or more words that make neither a sentence nor a programmer's name."""
    if not re.fullmatch(
        rb"[a-z]{3,}+(?:%b[a-z]{3,}+){2,}|[A-Z][a-z]{2,}+(?:%b[A-Z][a-z]{2,}+){2,}" % (glue, glue), value
    ):
        return False
    parts, own = words.split(value), _own_words(value)
    return len(own) >= max(3, len(parts) - 1) and vocabulary.PROSE.isdisjoint(parts)


def _is_plain_word(value: bytes) -> bool:
    """One that could be a weak password, and would be an odd name for a variable or a type."""
    if len(value) < 6:
        return False
    if re.fullmatch(rb"[a-z]+(-[a-z]+){2,}|[a-z]+", value):
        return len(_own_words(value)) * 2 > len(words.split(value))
    if _is_word_list(value, b"[_.]"):
        return True
    return bool(re.fullmatch(rb"[A-Za-z]+-[A-Za-z]+[0-9]?|[A-Za-z]+[!#$%]+", value)) and not _has_common_word(value)


def _has_common_word(value: bytes) -> bool:
    return _has_code_word(value) or not vocabulary.PROSE.isdisjoint(words.split(value))


def _own_words(value: bytes) -> list[bytes]:
    return [
        word for word in words.split(value) if len(word) > 3 and word not in vocabulary.CODE and word not in _STAND_INS
    ]


def _names_a_secret(value: bytes, style: str) -> bool:
    """Is the value itself a name or a label, such as db_password or Passwort?"""
    if re.fullmatch(_CONSTANT, value) and names.kind_of(value):
        return True
    if re.search(rb"[0-9!@#$]", re.sub(rb"[0-9]+(?=[\xe3-\xed])", b"", value)) or not _mentions_a_secret(value):
        return False
    if value.isascii() and not words.reads_as_words(value):
        return False
    if re.fullmatch(rb"[a-z]+", value):  # "supersecret" is a password; "newpassword" is a field
        is_field = re.fullmatch(
            rb"(new|old|user|db|api|access|auth|client)?(pass(word|wd|phrase)?|secret|token|key)", value
        )
        return style != LITERAL or bool(is_field) or value.decode() in vocabulary.PASSWORD_ABROAD
    return not value.islower() or len(_own_words(value)) < (2 if style == LITERAL else 3) or b"." in value


def _mentions_a_secret(value: bytes) -> bool:
    if re.search(rb"(?i)pass|pwd|secret|token|key|credential|auth|\Aapi[ -][a-z]+\Z", value):
        return True
    text = value.decode(errors="replace").lower()
    return any(word in text for word in vocabulary.PASSWORD_ABROAD) or names.kind_of(value) == TOKEN


def _is_passphrase(value: bytes, style: str) -> bool:
    """Words with spaces are more often a label, a message or a scrap of code between two strings."""
    if value != value.strip() or b"\n" in value or len(value) > 200 or re.match(rb"[,+.%)]|![A-Za-z]+ ", value):
        return False
    parts = value.lower().split()
    is_worded = not vocabulary.PROSE.isdisjoint(parts)
    if re.search(rb"[A-Za-z][0-9!@#$]|[0-9!@#$][A-Za-z]", value.rstrip(b"!")):
        is_sentence = is_worded and (style != LITERAL or _mentions_a_secret(value))
        return not is_sentence and not value.endswith((b".", b":", b"?"))
    if not re.fullmatch(rb"[A-Za-z]+( [A-Za-z]+| [0-9]+)+!?|[0-9]{3,}( [0-9]{3,})+", value):
        return False
    is_label = any(names.kind_of(part) for part in parts if part not in (b"salt", b"pepper"))
    if is_label or value.lower().decode() in vocabulary.PASSWORD_ABROAD:
        return False
    if is_worded or not vocabulary.CODE.isdisjoint(parts):
        known = sum(part in vocabulary.PROSE or part in vocabulary.CODE for part in parts)
        return style == LITERAL and value.islower() and known * 2 < len(parts)
    if len(parts) > 2 and (value.islower() or value.istitle()):
        return True
    return style == LITERAL and (not value[:1].isupper() or bool(re.search(rb"[0-9]{2}", value)))
