"""A name, something that ties a value to it, and the value: settings, markup, flags, queries and source code."""

from __future__ import annotations

import re

from .. import judge, lookalikes, margins, names, words
from ..styles import ARGUMENT, LITERAL, LOOSE, SETTING
from . import calls, links, values
from .page import Page, is_indent

_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_NAME_REST = rb"""(?x) (?: (?i:mot[ ]de[ ]|kata[ ]|m\S+t[ ](?=kh)) )? (?> [\w.-] | (?!\xef\xbc)[\x80-\xff] ){1,64}+
    (?: [ ](?i:key|codes?|content|value(?!=))\b )? (?: [ ][0-9]{1,2}(?=:) )?"""
_QUALIFIERS = rb"(?:[A-Za-z]+ ){1,2}\Z"  # as in "secret access key"

_EARLIER_TARGETS = rb"[-+ \t]*(?:var |const )?(?:[\w.]+, ?)+"
_OPENS_AN_ARGUMENT = rb"""(?:\A|\s)(?:-[a-zA-Z]?(?<!c)|--[\w-]+(?<!command))[ =]["']\Z|Environment=["']\Z"""
_ANOTHER_SETTING = rb"[ ;,&][A-Za-z][\w.-]+=|&&| \|"
_MORE_SEGMENTS = rb"""[a-z_]{1,32}(?::(?:[a-z_]{1,32}|[0-9]{1,12})){1,6}(?:[\s"'`]|\\n|\Z)"""
_ID_ENDING_IN_PW = rb"(?=.*[0-9])[A-Z0-9]{18,}PW"
_PLACEHOLDER = rb"<[A-Za-z][a-z]* [^<>\n]{1,120}>"

_MOST_HARMLESS = 4  # items of a list, after which it is taken for a list of something else
_SUBSTITUTION = rb"""\b(?:sed|perl) .*["' ]s([/|#])[^"']*\Z"""
_WILDCARD = rb"[\\()]{0,4}\.[*+][\\)$]{0,3}%b(?:\\[0-9]|\$\{[0-9]\}|[#\w.]{0,40}%b=)?"  # and what repeats the name


def read_at(page: Page, position: int) -> int:
    """Reads the name that has its telling word at position. Returns where reading may go on."""
    text = page.text
    rest = re.compile(_NAME_REST).match(text, position)
    if not rest:
        return position
    lead = text[max(0, position - 80) : position]
    start = position - (len(lead) - len(lead.rstrip(_NAME_BYTES)))
    start = max(start, position - len(page.row_before(position)))  # grep's margin may end in a dash
    link = re.compile(links.LINK).match(text, rest.end())
    if not link and (last_dot := rest[0].rfind(b".")) > 0:  # password.equals(
        link = re.compile(links.LINK).match(text, position + last_dot)
    if link and link.lastgroup == "call" and b"." in rest[0]:
        link = re.compile(links.LINK).match(text, position + rest[0].rfind(b".")) or link
    if not link:
        return rest.end()
    assignment = _Assignment(page, start, link)
    return max(rest.end(), assignment.read())


class _Assignment:
    def __init__(self, page: Page, name_start: int, link: re.Match[bytes]) -> None:
        self.page, self.text, self.link = page, page.text, link
        self.form = link.lastgroup
        self.name = page.text[name_start : link.start()]
        self.name_start, self.before = name_start, page.row_before(name_start)
        qualifiers = re.search(_QUALIFIERS, self.before[-40:]) if self.name.isalpha() or b" " in self.name else None
        self.phrase = qualifiers[0] + self.name if qualifiers else self.name
        is_a_selector = self.form in ("argument", "typed_in") and link["closed"]
        self.kind = names.kind_of(names.without_widget(self.phrase) if is_a_selector else self.phrase) or ""

    def read(self) -> int:
        """Offers the value that is tied to the name. Returns the end of what was masked, or 0."""
        if not self.kind or self.before.endswith(b"/etc/") or (self.before.endswith(b"::") and self.form != "call"):
            return 0
        if self.link[0] == b":" and self._is_a_segment():
            return 0
        if self.form == "space" and self.name.lower() == b"pass":  # the verb
            return 0
        position = self.link.end()
        if self.form == "tag":
            return self._read_tag(position)
        if self.before.endswith(b"${") and self.form == "sign":
            return self._read_default(position)
        if self.form == "call" and not names.looks_one_up(self.name):
            calls.read_own_arguments(self.page, position, self.kind, self.name)
        if literal := values.quoted(self.text, position):
            literal = self._own_in_tuple(literal)
            return self._read_literals(literal, self._literal_style(literal), is_list=self.form == "among")
        if self.form in ("sign", "typed"):
            if end := self._read_behind_lead_in(position) or self._read_choice(position):
                return end
        if self.form == "sign" or (self.form == "space" and not self.link["closed"]):
            return self._read_bare(position)
        return 0

    def _is_a_segment(self) -> bool:
        """Says whether the name is part of an ARN, a cache's key, an image's name, or /etc/passwd as grep names it."""
        if self.kind == names.MAYBE and re.compile(_MORE_SEGMENTS).match(self.text, self.link.end()):
            return True
        is_before_a_tag = self.before.endswith(b"/") and self.text.startswith(b"sha-", self.link.end())
        is_in_etc = self.text.endswith(b"/etc/" + self.name, 0, self.link.start())
        return self.before.endswith(b":") or is_before_a_tag or is_in_etc

    def _offer(self, start: int, end: int, style: str) -> bool:
        if self.name.lower() == b"key" and b"cache" in self.before.lower():
            return False
        in_url = self.before.endswith((b"?", b"&"))
        if not in_url and lookalikes.is_only_a_name(self.name, self.text[start : min(end, start + judge.JUDGED)]):
            return False
        return self.page.offer(start, end, self.kind, style, self.name)

    def _own_in_tuple(self, first: values.Quoted) -> values.Quoted:
        """Picks this name's literal from a tuple. In `user, password = "a", "b"` the first is another name's."""
        if self.form != "sign" or b"=" not in self.link[0] or not re.fullmatch(_EARLIER_TARGETS, self.before):
            return first
        literal = first
        for _ in range(self.before.count(b",")):
            comma = re.compile(rb", ?").match(self.text, literal.after)
            if not comma or not (following := values.quoted(self.text, comma.end())):
                return first
            literal = following
        return literal

    def _read_tag(self, start: int) -> int:
        end = self.text.find(b"]]>" if self.link[0].endswith(b"[") else b"</", start, start + 4096)
        if end <= start or b"<" not in self.before or self.before.endswith(b"</"):
            return 0
        is_plain = not re.search(rb'<\w+[ >/]|["\n]', self.text[start:end])
        # In <label for="password"> the name is of another element, and the content is for people.
        is_named = not self.link[0].startswith((b'"', b"'")) or re.search(rb"""(?:name|key)=["']\Z""", self.before)
        return end if is_plain and self._offer(start, end, LITERAL if is_named else LOOSE) else 0

    def _read_default(self, position: int) -> int:
        """Reads a variable's default: ${NAME:-value} in a shell, ${name:value} in Spring."""
        default = re.compile(rb"""-?["']?([^?+}\n"'`][^}\n"']{0,4096})["']?\}""").match(self.text, position)
        return default.end() if default and self._offer(*default.span(1), LITERAL) else 0

    def _literal_style(self, literal: values.Quoted) -> str | None:
        """Gives the style in which to judge the literal, or None if it is not this name's value."""
        quote = self.text[literal.end : literal.end + 1]
        # In "Password: " + name + "!" the quote closes a string; it does not open one.
        if quote not in self.link["closed"] and self.before.count(quote) % 2 == 1 and self.form != "typed_in":
            if self.text[literal.start] in b" ,.+)%;]}":
                return None
        if re.compile(rb" ?\+ ?[A-Za-z_]").match(self.text, literal.after):  # the first piece of something built
            return LOOSE
        if self.form == "call":
            is_static = self.before.endswith(b"::")  # then its first argument says whose secret is set
            if re.search(rb"(?:\A|\.)(?i:set|with)[^.]*\Z", self.name) and not is_static:
                return LITERAL
            is_only_argument = self.text.startswith(calls.CLOSINGS, literal.after)
            return LOOSE if is_only_argument and not names.looks_one_up(self.name) else None
        if self.form == "argument" and (literal.is_a_name or re.fullmatch(_ID_ENDING_IN_PW, self.name)):
            return None
        if self.form in ("argument", "paired", "among"):  # define("DB_PASSWORD", "…") rather than a list of names
            return LITERAL if self.name.isupper() and re.search(rb"""\( ?["']\Z""", self.before) else LOOSE
        if self.form == "space":
            is_certain = self.name.startswith(b"-") or re.search(rb"(?:#define|setx|ENV|:)[ ]?\Z", self.before)
            return LITERAL if is_certain and not self.link["closed"] else LOOSE
        if self.form == "sign" and self.before.rstrip(b"\"'").endswith(b"? "):  # shown ? "password" : "text"
            return LOOSE
        return LOOSE if literal.is_markup else LITERAL

    def _read_behind_lead_in(self, position: int) -> int:
        lead_in = re.compile(links.LEAD_IN).match(self.text, position)
        if not lead_in or not (literal := values.quoted(self.text, lead_in.end())):
            return 0
        if lead_in["call"] and names.looks_one_up(lead_in[0]):
            return 0
        is_certain = lead_in["fallback"] or re.search(rb"(?i)(?:str|string|from|byte|secret)\( ?\Z", lead_in[0])
        return self._read_literals(literal, LITERAL if is_certain else LOOSE, is_list=not lead_in["fallback"])

    def _read_choice(self, position: int) -> int:
        """Reads both branches of `condition ? "a" : "b"`."""
        is_told = self.kind != names.MAYBE or self.name.endswith(b"s")  # not passwordBorder
        condition = re.compile(links.CONDITION).match(self.text, position) if is_told else None
        return self._read_literals(values.quoted(self.text, condition.end()), LOOSE, is_list=False) if condition else 0

    def _read_literals(self, literal: values.Quoted | None, style: str | None, is_list: bool) -> int:
        """Offers a literal and those that go with it: the rest of a list, a second half, a new value after the old."""
        end, harmless = 0, 0
        while literal and style and harmless < _MOST_HARMLESS:
            gap = re.compile(links.NEXT_LITERAL).match(self.text, literal.after)
            assert gap
            if self._offer(literal.start, literal.end, style):
                end = literal.after
            elif self.text.startswith(b"[", self.link.end()) or gap["otherwise"]:
                harmless += 1
            elif end and (b"+" in gap[0] or self.text.startswith(b"{", self.link.end())):  # a separator, or an owner
                harmless += 1
            else:
                break
            style = LOOSE
            literal = values.quoted(self.text, gap.end()) if is_list or not gap["comma"] else None
        return end

    def _read_bare(self, start: int) -> int:
        text = self.text
        if re.compile(rb'\[\]\w|0x[0-9a-f]+ "').match(text, start):  # a slice's type, or a debugger's pointer
            return 0
        if re.compile(_PLACEHOLDER).match(text, start):
            return 0
        if opening := re.compile(rb"""b?(["'])|\*\*(?=\w)|<code>""").match(text, start):  # markup, or output cut short
            if opening[1] and self.before.count(opening[1]) % 2 == 1:
                return 0
            start = opening.end()
        within = values.TEXT if opening else self._surroundings()
        start, end = self._in_substitution(start, values.bare_end(text, start, within))
        value = text[start:end]
        if self.link["closed"].startswith((b'"', b"'")) and value.isdigit():
            return 0  # a JSON number: a marker in its place would need quotes
        if self.name == b"PASS" and b":" in self.link[0] and not (values.ends_row(text, end) and _is_no_test(value)):
            return 0
        if self.form == "space" and (text.startswith(b" = ", end) or not self._takes_a_word(value)):  # a type, perhaps
            return 0
        if (last := self._argument_end(start)) > end and self._offer(start, last, LITERAL):
            return last
        last = (values.phrase_end if within == values.ROW else values.words_end)(text, start, end)
        if last > end and self._offer(start, last, SETTING if within == values.ROW else LOOSE):
            return last
        if self.before.endswith(b";") and self.link[0] == b"=" and (last := values.field_end(text, end)) > end:
            if self._offer(start, last, LITERAL):
                return last
            if self._offer(start, end, LITERAL):
                self.page.spans[-1].extend_to(last, text)
                return last
        if not self._offer(start, end, self._bare_style(within, end)):
            return 0
        self.page.spans[-1].extend_to(values.whole_end(text, start, end, within), text)
        return self._read_others(self.page.spans[-1].end)

    def _read_others(self, end: int) -> int:
        """Offers the unquoted values that follow the first, if the name is a plural. Returns the last one's end."""
        while re.search(rb"(?i)[^s]s\Z", self.name) and (gap := re.compile(links.NEXT_BARE).match(self.text, end)):
            last = values.bare_end(self.text, gap.end(), values.TEXT)
            if not self._offer(gap.end(), last, LOOSE):
                break
            end = last
        return end

    def _in_substitution(self, start: int, end: int) -> tuple[int, int]:
        """Narrows a value in sed's s/NAME=.*/NAME=new/g to what is new. An old value goes with all that follows it."""
        if not (sed := re.search(_SUBSTITUTION, self.before)):
            return start, end
        delimiter = re.escape(sed[1])
        wildcard = re.compile(_WILDCARD % (delimiter, re.escape(self.name))).match(self.text, start, end)
        closing = re.compile(delimiter + rb"g?\Z").search(self.text, wildcard.end() if wildcard else start, end)
        return wildcard.end() if wildcard else start, closing.start() if closing else end

    def _argument_end(self, start: int) -> int:
        """Finds the closing quote that ends the value in -e "NAME=value", or in such an item of a list. Otherwise 0."""
        if self.link[0] != b"=" or not re.search(_OPENS_AN_ARGUMENT, self.before):
            return 0
        end = values.quoted_end(self.text, start, self.before[-1:])
        return 0 if re.search(_ANOTHER_SETTING, self.text[start:end]) else end

    def _takes_a_word(self, value: bytes) -> bool:
        """Says whether a name, a space and this value are a directive rather than two words of a sentence."""
        if self.kind == names.WEAK and self.name.isalpha():
            return False
        if re.match(rb"-|[a-z_]{3,}=|[A-Z]{2,}_|[0-9A-F]{40}\Z", value):
            return False
        return self._is_a_flag_or_verb() or bool(re.search(rb"[0-9]", value)) or not words.reads_as_words(value)

    def _is_a_flag_or_verb(self) -> bool:
        return self.name.startswith((b"-", b"set")) or bool(re.search(rb"(?<![a-z] )ENV \Z", self.before))

    def _surroundings(self) -> str:
        if self.before.endswith((b"?", b"&", b"&amp;")):
            return values.QUERY
        if self.before.endswith((b";", b",")):
            return values.FIELDS
        lead = re.sub(
            rb"(?:export|set|ENV|[\w.-]+ +\|) \Z", b"", self.before.removesuffix(self.phrase[: -len(self.name)])
        )
        return values.ROW if self.form == "sign" and is_indent(lead) else values.TEXT

    def _bare_style(self, within: str, end: int) -> str:
        sign, word = self.link[0], self.text[self.link.end() : end]
        is_one_word = word.isalpha() and word.islower()  # two that are joined may be a variable
        if sign == b"=":
            is_before_a_field = self.name.istitle() and b";" in self.text[self.link.end() : end + 1]
            is_field = within in (values.QUERY, values.FIELDS) or is_before_a_field
            is_variable = self.name.isupper() and not self.before.endswith((b"(", b", "))
            if is_field or is_variable or self.name.startswith(b"-") or self.before.endswith(b"="):
                return LITERAL
        if within != values.ROW or not values.ends_row(self.text, end):
            if self.name.startswith(b"--") and self.text[end - 1 : end].isdigit():
                return SETTING
            if self.form == "space":
                return ARGUMENT if self._is_a_flag_or_verb() else LOOSE
            is_set_apart = sign == b"=" or (self.link["closed"] == b"]" and values.ends_row(self.text, end))
            return ARGUMENT if is_set_apart and is_one_word else LOOSE
        lead = self.text[max(0, self.name_start - 32) : self.name_start]
        if is_one_word and margins.ends_in_time(lead):  # password: accepted
            return LOOSE
        is_code = b"=" in sign and (self.before.endswith((b"  ", b"\t")) or self.name.startswith((b"self.", b"this.")))
        return LOOSE if is_code or self.phrase != self.name else SETTING


def _is_no_test(value: bytes) -> bool:
    """Says whether a value after PASS: is unlike a test's name or file, which test runners write there."""
    if re.search(rb"\w[!#$%]|\A[A-Z][a-z]+[0-9]{3,}\Z", value):
        return True
    return value.isalnum() and len(value) >= 10 and not value.islower() and not lookalikes.reads_as_a_name(value)
