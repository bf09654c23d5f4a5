"""What stands where a secret could, and is none: placeholders, paths, code, and names."""

from __future__ import annotations

import re

from . import names, traits, vocabulary, words

# Patterns are compiled on first use, by re's own cache.
_BLANK_FORMS = (
    # Shortened, or blotted out.
    rb".*(?:\.\.\.|\xe2\x80\xa6|\0|\*\*\*|xxxxx).*|[a-z]{2,8}[_-]x{3,}",
    rb"(?:[a-z]{2,8}[_-]){0,2}(?:\xe2\x80\xa2|\xe2\x97\x8f)+\w{0,4}",
    # Mere signs, or one character over and over.
    rb"[\W_]{1,7}|(.)\1*|.{0,20}(\w)(?:[-_ ]?\2){9,}=*",
    # Words in brackets, also escaped for HTML.
    rb"<[\w .:/|-]*>.*|\[[a-z_ .:/|-]*\]|\([a-z ]*\)|&(?:lt|#x3c);.*|(?>\W?&(?:lt|quot|apos|#x?[0-9a-f]{2,3});?)+\W*",
    # A sentence in Chinese or Japanese, with nothing in it that could be a password.
    rb"(?!.*(?:(?=[!-~]{0,11}[0-9])[!-~]{6}|[^\x80-\xff]{12})).*[\x80-\xbf]\xe3\x80\x82",
    rb"(?=.{24})(?>%b)*+[0-9]{1,2}(?>%b)++" % (words.UNSPACED, words.UNSPACED),  # one that gives a length
    # A shell's variable.
    rb"\$env:\w+|%\w+%|\$[0-9]|(?-i:[\\$]\$(?:[A-Z]+_[A-Z_]+|PASSWORD))",
    # A field of a format.
    rb"[\w :]{0,8}(?:%[sdrvq]\W*)+|%Y\W?%m.*|\{(?:[0-9]|[a-z_]+)\};\w+=\w+",
    # A gap in a string, which code fills in.
    rb"""(?:["']+ ?[.+] ?\w|["']* ?[.+] ?\$[a-z_]).*[.+] ?["']*|<\?(?:php|=).*""",
    rb"(?-i:\{[a-z_.]+\([a-z_.]+\)\}|\{[a-z_]+\.[a-z_.]+[(\[])",
    rb"(?-i:[@%]\{[a-z_]+[(.].*|\[(?:[a-z]\w+\()+(?:'.*)?)",  # in Puppet, and in Azure's templates
    # Where a store has it, or that nothing does.
    rb"ssm:/[\w./-]+|<path:[\w./#-]+>",
    rb"vault:[a-z][\w-]*(?:/[\w-]+)+#[\w-]+(?:#[0-9]+)?|not[_ -]?(?:set|configured|provided)",
    # What a build or a platform replaces, and how Java prints an array.
    rb"__\w+__|@\w+@|@string/\w+|@Microsoft\.\w+\(.*|VALUE_SPECIFIED_IN_\w+|\[\w@[0-9a-f]{6,8}",
)
_BLANK_FORM = b"(?is)" + b"|".join(_BLANK_FORMS)
_BLANK_WORDS = (
    rb"(?i)(?:\A|[\W_])(?:your|placeholder|redacted|example|dummy|(?:change|replace)[_ -]?(?:me|this|it|with))"
    rb"|[_ -]here\Z|\A[a-z_]+_(?:aqui|ici|hier)\Z|\A(?:replace|insert|enter|generate|paste)"
    rb"|\A(?-i:(?:TODO|FIXME)[_ -][A-Z_ -]+|(?:ask|get[_ -]from)[_ -]1?[a-z_ -]+)\Z"
    rb"|\A(?:tu|su|seu|sua|votre|ton|dein|deine|ihre?)[_-](?:contra|clave|senha|mot|pass|secret|token|api)[^0-9]*\Z"
) + "|\\A(?:여기에|ここに|请输入|请填写|你的|您的)".encode()
_TEMPLATE = rb"\$\{|\$\(|\{\{|#\{|<%|%\(\w+\)|\\\("
_VARIABLE = rb"\$[A-Za-z_]\w*(?:[./:-][\w./:$-]*|->.*|\[.*)?"
_PATH_OR_URL = (
    rb"(?:[~#]|\.{0,2}|[A-Za-z]:|\{\w*(?:url|path|dir|host)\})[/\\](?:[\w./\\~@ -]|\{\w+\})*"
    rb"|(?://|\w*\]\()?[a-z][a-z0-9+]*://.*|arn:aws.*"
)
_RELATIVE_PATH = rb"[\w.@-]+(?:/[\w.@+-]+){2,}|[\w./@+-]+\.(?:[a-z]{2,4}|p12|[ch])(?::[0-9:]*)?"
_SOURCE_FILE = rb"(?:[a-z]{3,}/[a-z0-9/_-]+\.[a-z]{2,4}|[a-z0-9_./-]+\.(?:ya?ml|json))(?::[0-9:]*)?"
_TECHNICAL = (
    rb"(?i)(npm:|workspace:)?[v^~<>=]*[0-9]+(\.[0-9x]+)+(-[a-z]+\.?[0-9]*)?|workspace:[*^~]"
    rb"|([0-9]:)?[0-9]+(\.[0-9]+)+([+~][a-z0-9.]+)?-[0-9](?-i:[a-z0-9.+~]*)|(amd|arm)64( .*)?"  # of a Debian package
    rb"|(?-i:[A-Z][A-Za-z]+_[a-z][A-Za-z]+)__[\w-]{5}"  # a class, as CSS Modules name it
    rb"|0x[0-9a-f]{1,8}[ul]{0,3}|![01](?:,\w+:|[)}][;,]).*"
    rb"|[01](?:,[a-z]+:[01]){2}.*|n?(var)?char\([0-9]+"
    rb"|[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+Z-]+)?|(min|max|size|between|digits):[0-9,]+"
    rb"|[0-9][0-9,._]*[+-]?(ms|[smhdk%]|px|[kmg]i?b|(bit|byte|char|character|digit|day|hour|min|sec)s?)"
    rb"|(sha|md|aes|rsa|[hre]s|utf|base|argon|pbkdf|oauth|pkcs|x|ed|u?int|float|n?varchar|ipv|tls|rfc|iso|latin)"
    rb"[#-]?[0-9]+(id|[id])?([-_][a-z0-9]{1,9}){0,2}|(scram|hmac)-sha-?[0-9]+|(pbkdf2with)?hmacsha[0-9]+"
    rb"|secp[0-9]{3}[kr]1|ecdsa-p[0-9]{3}|x?chacha20(-poly1305)?|hkdf-sha[0-9]+|wpa[23]([/-](wpa[23]|psk|sae))+"
)
_ALPHABETS = b"abcdefghijklmnopqrstuvwxyz", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_REGEX = rb"\[\^?(?:a-z|A-Z|0-9|\\[wd])|(?:a-z|A-Z|0-9){2}"
_EXPRESSION = rb"[-*&!@(\[{:+~]*(?P<head>[A-Za-z_$][\w$]*)?(?:[(\[<{]|[?!]?\.[A-Za-z_(]|->|::)"
_CALL_OR_INDEX = rb"[a-z_][\w.]*(?:[(\[]|\([\w.]{0,8}\)|\[\w{0,8}\])|[\w.:]+\(\)"
_METHOD_WITH_TEXT = rb"""[a-z_]+\.[a-z]\w*\(["']"""
_TERM_WITH_DIGITS = rb"I[Pp]v[46]|U(?:TF|tf)8|Base64|S(?:HA|ha)(?:1|256|512)|I18n|E2[Ee]|OAuth2|K8s|Int(?:32|64)|X509"
_WORD_AND_TERM = rb"[a-z]+[_-]?(?:2fa|2FA|i18n|e2e|k8s|oauth2)"
# A ticket, a day, a release, and a colour or its class in CSS.
_NUMBERED_THING = (
    rb"[A-Z]{2,6}-(?!(?:19|20)[0-9]{2}\Z)[0-9]{1,5}|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{1,2}"
    rb"|[A-Za-z]+-[0-9]{1,2}(?:\.[0-9]+)+|(?:Microsoft|Office)365|#[0-9a-f]{6}|(?:border|ring|text|bg)-[a-z]+-[1-9]00"
)
_GPG_KEY_ID = rb"[0-9A-F]{16}|[0-9A-F]{40}"
_COUNT_IN_A_CLAUSE = rb"[0-9]+(?=%b)" % words.UNSPACED
_CONSTANT = rb"(?:[A-Z]+[0-9]{0,4}_)+[A-Z]+"


def _is_placeholder(value: bytes) -> bool:
    """Says whether the value only shows where a secret would go."""
    if re.fullmatch(_BLANK_FORM, value):
        return True
    if re.fullmatch(_VARIABLE, value):  # a drawn password may also begin with a dollar sign
        return value.isupper() or value.islower() or len(value) < 9 or words.reads_as_words(value)
    if re.fullmatch(rb"[\w :-]*\{[\w.\[\]!:]*\}[\w.@:{}-]*", value):  # a format string
        return len(value) < 12 or value[0] == ord("{") and value[-1] == ord("}") or traits.letters_read_as_words(value)
    if template := re.search(_TEMPLATE, value):
        return template.start() < 3 or words.reads_as_words(value) or bool(re.search(rb"[{(][A-Z_]+[:})]", value))
    return bool(re.search(_BLANK_WORDS, value)) and not traits.has_drawn_part(value)


def is_no_value(value: bytes) -> bool:
    first = value.partition(b"|")[0]  # of a list of rules or types
    if (
        first.lower().rstrip(b".") in vocabulary.ORDINARY
        or re.fullmatch(_TECHNICAL, value.strip(b"()"))
        or _is_placeholder(value)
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
    return is_worded and not traits.has_drawn_part(value)


def is_expression(value: bytes) -> bool:
    match = re.match(_EXPRESSION, value)
    if not match:
        return False
    if re.fullmatch(rb"(?:[A-Za-z.]+|[A-Z][a-z]+\W[A-Za-z]+)[0-9]{2,}[!@#$%*]*", value):  # Blue.Horse42
        return traits.has_code_word(value)
    if traits.is_word_list(value, rb"\.") and len(traits.own_words(value)) > value.count(b"."):
        return False
    head = match["head"] or b""
    if head.lower() in vocabulary.CODE or re.fullmatch(_CALL_OR_INDEX, value) or re.match(_METHOD_WITH_TEXT, value):
        return True
    if len(head) > 4 and head.isalpha() and words.reads_as_words(head):
        return True
    return not re.search(rb"[#%^~@]\w", value[1:]) and (
        traits.has_code_word(value) or traits.letters_read_as_words(value)
    )


def is_only_a_name(name: bytes, value: bytes) -> bool:
    """Recognises an id or a colour under a name that is known for those, or a constant that spells out its own name."""
    if name.lower() == b"key":
        return bool(re.fullmatch(rb"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24}|[0-9]{1,31}", value))
    if name.startswith(b"--") and re.fullmatch(rb"#[0-9a-f]{6}(?:[0-9a-f]{2})?", value):  # a colour in CSS
        return True
    if name in (b"signingkey", b"user.signingkey") and re.fullmatch(_GPG_KEY_ID, value):  # in git's settings
        return True
    parts, own = words.split(value), words.split(name)
    return len(parts) > 1 and sum(part not in own for part in parts) * 3 <= len(parts) and value[-1:].isalpha()


def reads_as_a_name(value: bytes) -> bool:
    """Says whether the value reads as words, if terms such as IPv6 count as words too."""
    return words.reads_as_words(re.sub(_TERM_WITH_DIGITS, b" ", value))


def is_technical_name(value: bytes) -> bool:
    """Recognises a name such as decodeBase64Field or editor2fa, whose digits are no sign of a password."""
    if re.fullmatch(_WORD_AND_TERM, value) or re.fullmatch(_NUMBERED_THING, value):
        return True
    rest = re.sub(_TERM_WITH_DIGITS, b"", value)
    return rest != value and rest.isalpha() and rest[:1].islower() and traits.has_code_word(rest)


def names_a_secret(value: bytes, is_literal: bool) -> bool:
    """Says whether the value is itself a name or a label, such as db_password or Passwort."""
    if re.fullmatch(_CONSTANT, value) and names.kind_of(value):
        return True
    value = re.sub(rb"\A([a-z-]+)-v[0-9]\Z", rb"\1", value)
    if re.search(rb"[0-9!@#$]", re.sub(_COUNT_IN_A_CLAUSE, b"", value)) or not mentions_a_secret(value):
        return False
    if value.isascii() and not words.reads_as_words(value):
        return False
    if re.fullmatch(rb"[a-z]+", value):  # "supersecret" is a password; "newpassword" is a field
        is_field = re.fullmatch(
            rb"(new|old|user|db|api|access|auth|client)?(pass(word|wd|phrase)?|secret|token|key)", value
        )
        return not is_literal or bool(is_field) or value.decode() in vocabulary.PASSWORD_ABROAD
    return not value.islower() or len(traits.own_words(value)) < (2 if is_literal else 3) or b"." in value


def is_label(phrase: bytes) -> bool:
    """Says whether one of several words is a name for a secret, in any language."""
    lowered = phrase.lower()
    if any(word.encode() in lowered for word in vocabulary.PASSWORD_ABROAD if " " in word):
        return True
    return any(names.kind_of(word) for word in lowered.split() if word not in (b"salt", b"pepper"))


def mentions_a_secret(value: bytes) -> bool:
    if re.search(rb"(?i)pass|pwd|secret|token|key|credential|auth|\Aapi[ -][a-z]+\Z", value):
        return True
    text = value.decode(errors="replace").lower()
    return any(word in text for word in vocabulary.PASSWORD_ABROAD) or names.kind_of(value) == names.TOKEN
