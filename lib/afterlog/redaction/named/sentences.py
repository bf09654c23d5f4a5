"""A secret in a sentence: a telling word, a few others, a word such as "is", and something that is no word."""

from __future__ import annotations

import re

from .. import names, personal, traits, vocabulary, words
from ..patterns import regex
from ..styles import ARGUMENT, LITERAL, LOOSE
from . import cues, cues_abroad, values
from .page import Page

_MOST_WORDS = 13
_REACH = 240
_LONGEST_VALUE = 4096
_SUFFIX = rb"[0-9_]\w{0,24}"  # as in API_KEY_PROD
_PHRASE = rb"(?m)[a-z]+(?: [a-z]+){3,11}(?=[.,]| *\r?$)"
# A run of letters of a script that has no spaces, or else a word up to a space or to one of them.
_WORD = rb"[ \t]*(?:(?P<unspaced>(?:(?!\xe3\x80\x8c)(?:%b))+)|(?P<spaced>(?:(?!%b)\S)+|\xe3\x80\x8c))" % (
    words.UNSPACED,
    words.UNSPACED,
)
_IS = f"{cues.IS}|は|是|为|為".encode()  # also as the last letter of a run without spaces
_ADVERBS = cues.ADVERBS.encode().split(b"|")
# It is no commit or digest, and no link follows to say that the key is still to come.
_PLAINLY_A_KEY = rb" \(?[*`]*+(?!(?:0x)?[0-9a-f]{40})[A-Za-z0-9]{20,200}+[*`]*+(?![\w:-]| (?:is|to) )"
_REMARK = rb" \(([\w ,'-]+)\)(?=[ :])"
_IN_BRACKETS = rb""" \(([^\s()"'`\\]{1,200}+)(?:\)(?![^\s.,;:]| is (?=\S{8})\S{0,200}[0-9\0])|(?=\s|\Z))"""
_ID_OR_DIGEST = rb"[0-9a-f]{8}-|\w+[:=]\w"
_GRANTS_ACCESS = rb"(?i)(?:auth\w*|access|api|bearer|refresh|session(?!.?key))[ _-]?(?:token|key)\Z"
_COMES_FROM = rb"(?:read|loaded|fetched|comes|derived|pulled|retrieved|injected) from\Z"
_STATED = rb"""`? (?:is|to) [`"'*]*+(\S{1,200})"""
_ANOTHER = rb" (?:(?:(?:and|but) )?(?:the )?(?:new one|now it|[Ii]t)(?: is|'s)(?: now)?|not|or|instead of)(?= )"
_PLAIN = rb"""["'`*(]*[./~]{0,2}[\w\x80-\xff][\w\x80-\xff@.'"%/-]*["'`*),:]*|[-:.>]+"""


def read_at(page: Page, position: int) -> int:
    if afterwards := regex(cues.NAMED_AFTERWARDS).match(page.text, position):
        _read_before(page, position + 1, names.PASSWORD if b"pass" in afterwards[0].lower() else names.TOKEN)
        return afterwards.end()
    telling = regex(cues_abroad.TELLING_WORD).match(page.text, position)
    if not telling or names.is_a_program(page.text, telling.end()):
        return position
    lead = re.search(rb"(?:[A-Za-z]+ )?[\w-]*\Z", page.text[max(0, position - 40) : position])
    name = (lead[0] if lead else b"") + telling[0]
    if kind := names.kind_of(name):
        suffix = re.compile(_SUFFIX).match(page.text, telling.end())
        end = suffix.end() if suffix and names.kind_of(name + suffix[0]) == kind else telling.end()
        if kind == names.SECRET:  # in prose the word has other meanings, so the value must show more
            stated = re.compile(_STATED).match(page.text, end) if telling[0].startswith(b"_") else None
            kind = names.PASSWORD if stated and _needs_no_link(stated[1]) else names.TOKEN
        _read_after(page, end, kind, name)
    return telling.end()


def _read_after(page: Page, position: int, kind: str, name: bytes) -> None:
    text, previous = page.text, b""
    is_linked = kind != names.WEAK or (name.lower() == b"my key" and _is_before_a_key(page, position))
    is_abroad = kind != names.TOKEN and names.is_abroad(name)
    says_whose = False  # within "for the staging user"
    limit = position + _REACH
    if ending := re.compile(rb"(?:'s|\*\*|[`_,]|[a-z\x80-\xdf]{1,12})(?=[ :])").match(text, position):  # markup, a case
        position = ending.end()
    if bracketed := re.compile(_IN_BRACKETS).match(text, position):
        if _is_plainly_its_value(bracketed[1], kind, name) and page.offer(*bracketed.span(1), kind, LOOSE, name):
            return
        is_linked = kind == names.PASSWORD
    for count in range(_MOST_WORDS):
        if (remark := re.compile(_REMARK).match(text, position, limit)) and names.is_aside(remark[1]):
            position, previous = remark.end(), remark[0]
        word = re.compile(_WORD).match(text, position, limit)
        if not word:
            return
        position = word.end()
        if word["unspaced"]:
            is_linked, previous = True, word["unspaced"][-3:]
            if re.search("。|？|！".encode(), word[0]):
                return
            continue
        spelled = word["spaced"]
        if spelled == b":" and previous:  # French sets it apart
            is_linked = True
            continue
        if count == 0 and spelled == b"." and text.startswith(b" It", position):
            continue
        if count == 0 and (names.is_other_thing(spelled) or (word.start("spaced") == word.start() and spelled != b":")):
            if text[word.start() - 1] < 0x80 or names.is_other_thing(spelled):
                return
        if previous == b"from" and re.search(_COMES_FROM, page.row_before(word.start(), 20)):
            is_linked = False
        if is_linked and _offer(page, word.start("spaced"), word.end(), kind, previous, name):
            if another := re.compile(_ANOTHER).match(text, position):
                position, is_linked, previous = another.end(), True, b"is"
                continue
            if previous != b"from":
                return
            is_linked, previous = False, b""  # the new value is still to come
            continue
        if is_abroad and _needs_no_link(spelled) and _offer(page, *word.span("spaced"), kind, b"", name):
            return
        ends_sentence = re.search(rb"\w\.\Z", spelled) and not text.startswith(b" It", position)
        if ends_sentence or not re.fullmatch(_PLAIN, spelled) or _is_another_subject(spelled, says_whose):
            return
        is_linked = (
            _is_link(spelled)
            or (spelled in _ADVERBS and _is_link(previous))
            or (kind == names.TOKEN and _leads_to_a_key(page, previous, spelled, position))
        )
        says_whose, previous = not is_linked and (says_whose or spelled in (b"for", b"of")), spelled


def _is_link(word: bytes) -> bool:
    return word.endswith(b":") or bool(re.fullmatch(cues.LINK_WORDS.encode(), word.lower()))


def _leads_to_a_key(page: Page, previous: bytes, word: bytes, end: int) -> bool:
    """Recognises "key for acme X", "token you pasted, X" and "replace the key with X", where X could be no id."""
    is_owner = previous == b"you" or (previous == b"for" and word.lower() not in vocabulary.CODE)
    is_replaced = word == b"with" and b"eplace " in page.row_before(end, 60)
    return (is_owner or is_replaced) and _is_before_a_key(page, end)


def _is_before_a_key(page: Page, position: int) -> bool:
    return bool(re.compile(_PLAINLY_A_KEY).match(page.text, position))


def _needs_no_link(word: bytes) -> bool:
    """Says whether a word could be no user's or product's name, and so counts with no link before it.

    In another language any word may be the one that links.
    """
    if not (re.search(rb"[0-9]", word) and re.search(rb"[a-z]", word)):
        return False
    is_drawn = len(word) >= 12 and not word.islower() and not words.reads_as_words(word)
    is_made_up = len(re.findall(rb"[A-Z][a-z]{3}|[_-][a-z]{4}", word)) > 1 and re.search(rb"[A-Z].*[0-9]\W*\Z", word)
    if is_drawn or (is_made_up and personal.has_own_words(word)):
        return True
    return bool(re.search(rb"\w[!#$%^&*+]|[a-z]@[0-9]{3,}\W*\Z", word.removesuffix(b"**")))


def _is_another_subject(word: bytes, says_whose: bool) -> bool:
    """Says whether the word turns to another subject, as in "the password is set and the host is db01"."""
    things = b"host user username id commit version file".split()
    return word in (b"and", b"but") or (not says_whose and word.rstrip(b":") in things)


def _offer(page: Page, start: int, end: int, kind: str, link: bytes, name: bytes) -> bool:
    is_stated = link in (b"is", b"is:")
    if page.text.startswith(b"**", start):
        start += 2
    if literal := values.quoted(page.text, start + page.text.startswith(b"(", start)):
        is_word = page.text[literal.start : literal.end] in vocabulary.PROSE
        if is_stated and not literal.is_markup and not is_word:
            style = LITERAL
        else:
            style = ARGUMENT if re.fullmatch(_IS, link) else LOOSE
        return page.offer(literal.start, literal.end, kind, style, name)
    whole = values.whole_end(page.text, start, values.bare_end(page.text, start, values.TEXT), values.TEXT)
    if page.text[end : end + 1] >= b"\x80":
        whole = min(whole, end)
    if (
        is_stated
        and (phrase := re.compile(_PHRASE).match(page.text, start))
        and page.offer(*phrase.span(), kind, LOOSE)
    ):
        return True
    value = page.text[start:whole]
    if re.match(rb"[a-z_]{3,}=|[(\[][a-z]|[0-9A-F]{40}\Z", value) or (
        value.isalpha() and words.reads_as_words(value) and not is_stated
    ):
        return False
    if link in (b"on", b"as", b"from") and re.fullmatch(rb"[a-z_.-]+[_.-][0-9]+", value):  # a host
        return False
    return page.offer(start, whole, kind, ARGUMENT if is_stated and len(value) > 15 else LOOSE, name)


def _is_plainly_its_value(bracketed: bytes, kind: str, name: bytes) -> bool:
    """Says whether the word in brackets is the secret itself, as in "found auth token (X)".

    After a token of any other sort comes its id or its address.
    """
    if not (kind == names.PASSWORD or re.match(_GRANTS_ACCESS, name)) or re.match(_ID_OR_DIGEST, bracketed):
        return False
    return traits.has_drawn_part(bracketed) or traits.is_jumbled(bracketed)


def _read_before(page: Page, end: int, kind: str) -> None:
    """Offers the word that is named as a secret only afterwards, as in "use X as the password"."""
    word = page.row_before(end, _LONGEST_VALUE).rpartition(b" ")[2]
    bare = word.strip(b"\"'`*")
    start = end - len(word) + word.find(bare)
    is_only_for = page.text.startswith(b" for ", end)  # as in "see the commit for the password reset"
    if is_only_for and not page.row_before(end - len(word)).lower().endswith((b"use ", b"try ")):
        return
    if b'"' not in bare and b"\\" not in bare:
        page.offer(start, start + len(bare), kind, LOOSE if bare == word or is_only_for else ARGUMENT)
