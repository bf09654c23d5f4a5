"""Members of a nested document that are secret because of a sibling or a parent.

A telling member opens a scope, which lasts until its object ends. The state lists the open scopes.
"""

from __future__ import annotations

import re
from binascii import a2b_base64, crc32

from .. import judge, names
from ..checks import card_number
from ..names import MAYBE, PASSWORD, SECRET, TOKEN, WEAK
from ..styles import LITERAL, LOOSE, SETTING
from .page import Page

# Which members a scope reaches.
_LABELLED = "labelled"  # those that hold the object's value, until another label comes
_VALUE = "value"  # the same, whatever the labels say
_HELD = "held"  # those within such a value, if it is a list, a block of text or a wrapper
_HEADER = "header"  # the random parts of that value
_EVERY = "every"  # all but ids, addresses and the like
_ENCODED = "encoded"  # those whose base64 holds a password
_CARD = "card"  # its number, if that is a card's
_EDIT = "edit"  # the text before and after a tool's edit
_MANIFEST = "manifest"  # none, but it makes all of a Kubernetes Secret's data secret
_UNDECIDED = "undecided"  # none, but it keeps the reader going until a manifest's kind is known
# Where its members stand.
_HERE = "here"  # at its level
_BELOW = "below"  # a parent's: at the level of the first member below it
_BESIDE = "beside"  # at its level, and also at the next member's: clients trim the indent off an output's first row
_TRIMMED = 3  # a row no deeper than this may be such a one, after a margin's space and a list's dash

_BY_NAME = {
    "jwk": (b"d", b"p", b"q", b"dp", b"dq", b"qi", b"k"),
    "stages": (b"production", b"prod", b"staging", b"development", b"dev"),
    "result": (b"result",),
}
_AT_ANY_DEPTH = ("result", _EDIT)
_OF_A_PAIR = rb"parameter|option|output|variable|header|field|env|setting|config|meta|attribute|property"
_HOLDERS = (
    rb"(?:%b|default|string|secret|current|initial|plain|new|old|rejected)?_?value" % _OF_A_PAIR
    + rb"|default|val|string|plaintext|computed"
)
_LOOSE_HOLDERS = rb"values|_?text|content|data|const|inline|literal|raw|old|new|before|after|s"  # S is DynamoDB's
_LABELS = (
    rb"(?:%b)?_?(?:name|key)|label|element|selector|field|variable|property|setting|id" % _OF_A_PAIR
    + rb"|path"  # as in a JSON Patch
)
_PUBLIC_IN_A_MANIFEST = rb"(?:user|name|namespace|host|port|crt|id|cursor)\Z"
_PART_OF_A_HEADER = rb"""(?:\A|(?<=[ ="']))[\w.~+/%:|-]{12,}=*(?![\w=])"""
_REST_OF_A_HEADER = rb"(?:;? [\w.~+/%|=-]{1,4096}){1,16}"  # without quotes, its value seems to end at a space

# A member's name and value, and the scope that they open.
_FACTS = (
    (rb"type", rb"SecureString|CONCEALED|password|secret(?:_text)?|encrypted|sensitive", _VALUE, PASSWORD),
    (rb"type", rb"api_?key|bearer", _VALUE, TOKEN),
    (rb"type", rb"random_password", "result", PASSWORD),
    (rb"sensitive|(?:is_?)?secret|noecho|masked|secured", rb"(?i:true)", _VALUE, SECRET),
    (rb"httponly", rb".*", _VALUE, TOKEN),
    (rb"keyname", rb".*", _VALUE, WEAK),
    (rb"id|name", rb"(?:https://|projects/)[^/]+/secrets/.*", _VALUE, SECRET),
    (rb"name|key", rb"(?i:(?:proxy-)?authorization|(?:set-)?cookie|sessionid)", _HEADER, TOKEN),
    (rb"kty", rb".*", "jwk", WEAK),
    (rb"kind", rb"Secret", _MANIFEST, PASSWORD),
)
_ENV_FILE = rb".*\.env(?:\.(?!example|sample|template)\w+)?"  # as the path in a tool's edit
_TELLING_MEMBERS = b"|".join([_LABELS, *(fact[0] for fact in _FACTS)])
_MOST_SCOPES = 8
_MOST_REMEMBERED = 64


class Member:
    def __init__(self, level: int, name: bytes, value: tuple[int, int] | None = None, style: str = "") -> None:
        """Makes a member. A parent has no value, a list's item no name, and a value that cannot be masked no style."""
        self.level, self.name, self.value, self.style = level, name, value, style
        # The name may be a path, as in env.0.value. A number stands for what leads to it, since a state holds no input.
        lead, dot, self.role = name.lower().rpartition(b".")
        self.path = crc32(lead) % 997 + 1 if dot else 0
        self.is_data = False


class _Scope:
    def __init__(self, level: int, reach: str, kind: str, place: str = _HERE, path: int = 0) -> None:
        self.level, self.reach, self.kind, self.place = level, reach, kind, place
        self.path = path  # that of the member which opened it

    @property
    def is_waiting(self) -> bool:
        return self.place == _BELOW

    def __str__(self) -> str:
        return f"{self.level}:{self.reach}:{self.kind}:{self.place}:{self.path}"


class Outline:
    def __init__(self, page: Page, state: str) -> None:
        self._page = page
        self._scopes = [
            _Scope(int(level), reach, kind, place, *map(int, path))  # an older carry has no path
            for level, reach, kind, place, *path in (scope.split(":") for scope in state.split())
        ]
        self._earlier = page.members
        self.has_opened = False

    def state(self) -> str:
        return " ".join(map(str, self._scopes))

    def close(self, level: int) -> None:
        """Ends the objects at this level and deeper."""
        self._scopes = [scope for scope in self._scopes if scope.level < level and (level or not scope.is_waiting)]
        self._earlier[:] = [member for member in self._earlier if member.level < level or (member.is_data and level)]

    def would_close(self, level: int) -> bool:
        """Says whether a member at this level would end an object that has told of a secret."""
        return any(scope.level > level or (scope.is_waiting and scope.level == level) for scope in self._scopes)

    def awaits_text(self, level: int) -> bool:
        """Says whether plain text at this level would be the value of a member that has been told of."""
        held = (scope for scope in self._scopes if scope.reach == _HELD)
        return any(scope.level < level if scope.is_waiting else scope.level == level for scope in held)

    def close_siblings(self, level: int) -> None:
        """Starts a list's next item. What the list's own name says still holds."""
        kept = [scope for scope in self._scopes if scope.level == level and scope.reach in (_EVERY, _HELD)]
        self.close(level)
        self._scopes += kept

    def end_item(self, level: int, outer: int) -> None:
        """Ends an object that a comma follows. If it is in a list, what the list's name says holds for the next."""
        told = [scope for scope in self._scopes if scope.level >= level and scope.reach == _EVERY]
        self.close(level)
        self._scopes += [_Scope(outer, _EVERY, scope.kind, _BELOW) for scope in told if not scope.is_waiting]

    def pass_inwards(self, inner: int, outer: int) -> None:
        """Ends an XML start tag, whose attributes tell of its children."""
        inherited = [_Scope(outer, scope.reach, scope.kind, _BELOW) for scope in self._scopes if scope.level == inner]
        self.close(inner)
        self._scopes += inherited

    def leave_open(self, inner: int, outer: int) -> None:
        """Ends a row within an XML start tag. Its other attributes may have any indent deeper than the tag's."""
        for scope in self._scopes:
            if scope.level == inner:
                scope.level, scope.place = outer, _BELOW

    def add(self, member: Member) -> None:
        self._enter(member.level)
        if member.value is None:
            self._add_parent(member)
            return
        for scope in self._scopes:
            self._apply(scope, member)
        if re.fullmatch(_TELLING_MEMBERS, member.role) or member.role in self._page.fields.EDIT_PATH_NAMES:
            self._learn(member, self._page.text[member.value[0] : member.value[1]][:200])
        self._earlier.append(member)
        del self._earlier[:-_MOST_REMEMBERED]

    def _enter(self, level: int) -> None:
        self._scopes = [scope for scope in self._scopes if not (scope.is_waiting and scope.level >= level)]
        for scope in list(self._scopes):
            if scope.is_waiting:
                scope.level = level
            elif scope.place == _BESIDE and scope.level < level:
                self._scopes.append(_Scope(level, scope.reach, scope.kind, path=scope.path))
            scope.place = _HERE
        self.close(level + 1)

    def _open(self, scope: _Scope) -> None:
        self.has_opened = True
        if str(scope) not in map(str, self._scopes):
            self._scopes = [*self._scopes[-_MOST_SCOPES:], scope]

    def _add_parent(self, member: Member) -> None:
        name, level = member.name, member.level
        if name in (b"data", b"stringData"):
            if name == b"stringData" or any(scope.reach == _MANIFEST for scope in self._scopes):
                self._open(_Scope(level, _EVERY, PASSWORD, _BELOW))
            elif self._told_at(level) == SECRET:  # a Secret as Terraform describes one
                self._open(_Scope(level, _EVERY, MAYBE, _BELOW))
            else:
                self._open(_Scope(level, _ENCODED, PASSWORD, _BELOW))
                self._open(_Scope(level, _UNDECIDED, PASSWORD))
        elif name == b"payload":  # as Google's Secret Manager answers
            self._open(_Scope(level, _ENCODED, PASSWORD, _BELOW))
            if self._told_at(level):
                self._open(_Scope(level, _VALUE, SECRET, _BELOW))
        elif name == b"default" and (told := self._told_at(level)):  # a list, or a map that holds other things too
            self._open(_Scope(level, _EVERY, WEAK if told == WEAK else TOKEN, _BELOW))
        elif name.lower() in (b"value", b"values") and (told := self._told_at(level, _LABELLED)):
            self._open(_Scope(level, _HELD, told, _BELOW))
        elif name.lower().endswith(b"card"):
            self._open(_Scope(level, _CARD, PASSWORD, _BELOW))
        elif kind := names.kind_of(name):
            self._open(_Scope(level, _VALUE, kind, _BELOW))
            if name.lower().endswith(b"s") and kind != WEAK:
                self._open(_Scope(level, _EVERY, kind, _BELOW))
            elif kind == SECRET:  # it may have one for each stage
                self._open(_Scope(level, _EVERY, WEAK, _BELOW))
            elif kind == PASSWORD:
                self._open(_Scope(level, "stages", MAYBE, _BELOW))

    def _told_at(self, level: int, reach: str = _VALUE) -> str | None:
        """Gives the kind of secret that the object at this level is known to hold, if any."""
        return next((scope.kind for scope in self._scopes if (scope.level, scope.reach) == (level, reach)), None)

    def _learn(self, teller: Member, value: bytes) -> None:
        level, name, path = teller.level, teller.role, teller.path
        facts = [fact[2:] for fact in _FACTS if re.fullmatch(fact[0], name) and re.fullmatch(fact[1], value)]
        if name in self._page.fields.EDIT_PATH_NAMES and re.fullmatch(_ENV_FILE, value):
            facts.append((_EDIT, MAYBE))
        if not facts and re.fullmatch(_LABELS, name):
            if value.count(b" ") < 4 and (kind := names.kind_of(names.without_widget(value))):
                facts = [(_LABELLED, kind)]
            elif name in (b"name", b"key"):
                ended = level, _LABELLED, path
                self._scopes = [scope for scope in self._scopes if (scope.level, scope.reach, scope.path) != ended]
        for reach, kind in facts:
            self._open(scope := _Scope(level, reach, kind, _BESIDE if level <= _TRIMMED else _HERE, path))
            # In a plist, what came before belongs to the key before.
            if reach != _LABELLED or not any(
                member.role == name for member in self._earlier if (member.level, member.path) == (level, path)
            ):
                for member in self._earlier:
                    self._apply(scope, member)

    def _apply(self, scope: _Scope, member: Member) -> None:
        if not (member.value and member.style) or scope.path not in (0, member.path):
            return
        page, reach, kind = self._page, scope.reach, scope.kind
        name = member.role if scope.path else member.name.lower()
        start, end = member.value
        if reach == _MANIFEST:
            if member.is_data:
                page.offer(start, end, kind, LITERAL)
        elif member.level != scope.level and reach not in _AT_ANY_DEPTH:
            return
        elif reach == _CARD:
            value = page.text[start:end]
            if name == b"number" and re.fullmatch(rb"[2-6](?:[ -]?[0-9]){13,18}", value) and card_number(value, b""):
                page.keep(start, end, kind, rule="card-number")
        elif reach == _EDIT:
            if name in page.fields.EDIT_NAMES and not re.match(rb"\w+=.|#", page.text[start:end]):
                page.offer(start, end, kind, member.style)
        elif reach in _BY_NAME:
            if name in _BY_NAME[reach]:
                page.offer(start, end, kind, member.style)
        elif reach in (_EVERY, _ENCODED):
            is_manifests = reach == _ENCODED or kind == PASSWORD
            if re.search(_PUBLIC_IN_A_MANIFEST, name) if is_manifests else names.is_other_thing(member.name):
                return
            member.is_data = reach == _ENCODED
            if reach == _EVERY:
                page.offer(start, end, kind, member.style)
            elif _encodes_a_password(page.text[start:end]):
                page.keep(start, end, SECRET)
        elif reach in (_VALUE, _LABELLED, _HELD, _HEADER):
            is_certain = re.fullmatch(_HOLDERS, name) or (reach == _HELD and not name)
            if not (is_certain or re.fullmatch(_LOOSE_HOLDERS, name)):
                return
            if reach == _HEADER:
                _offer_header(page, start, end, kind, member.style)
            else:
                page.offer(start, end, kind, member.style if is_certain else LOOSE)


def _offer_header(page: Page, start: int, end: int, kind: str, style: str) -> None:
    if style != LITERAL and (rest := re.compile(_REST_OF_A_HEADER).match(page.text, end)):
        end = rest.end()
    for part in re.compile(_PART_OF_A_HEADER).finditer(page.text, start, end):
        page.offer(*part.span(), kind, LITERAL)


def _encodes_a_password(value: bytes) -> bool:
    if len(value) % 4 or not re.fullmatch(rb"[A-Za-z0-9+/]{8,}={0,2}", value):
        return False
    decoded = a2b_base64(value[: judge.JUDGED]).rstrip(b"\n")
    return bool(re.fullmatch(rb"[!-~]+", decoded)) and judge.is_secret(decoded, PASSWORD, SETTING)
