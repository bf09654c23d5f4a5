"""All the findings in one line, at whatever depth of JSON, escapes or base64 they lie."""

from __future__ import annotations

from . import blobs, envelopes, formats, jsonwalk, keys, layers, screens
from .carry import Carry, either, is_open, join
from .catalog import Catalog
from .excerpt import Excerpt, triggered_in, whole
from .exemptions import Exemptions
from .harmless import Harmless
from .home import Home
from .jsonwalk import Walk, decoded
from .layers import MAX_DEPTH
from .markers import Markers
from .members import Members, is_telling
from .policy import Policy
from .sieve import Sieve
from .spans import HOME_RULE, Span, is_within, merge, shift, splice
from .styles import LOOSE
from .triggers import Triggers

_AS_A_PASSAGE = -1  # its depth in Harmless, kept apart: a whole string may be harmless only because it ends there
_FEW_STRINGS = 8
_LONG_STRING = 2048


class Scanner:
    def __init__(self, catalog: Catalog, triggers: Triggers, policy: Policy) -> None:
        self._catalog, self._triggers, self._policy = catalog, triggers, policy
        self.home = Home(policy.homes, policy.fields.slug, triggers.literals)
        self.sieve = Sieve(triggers, policy, self.home)
        ids = [rule["id"] for rule in catalog.rules] + [pattern.id for pattern in policy.patterns]
        self._markers, self._exemptions = Markers(ids), Exemptions(policy)
        self._members = Members(catalog, triggers, self._markers, self._exemptions)
        self._in_base64 = False
        self._inner_carry = ""  # left under a layer or by a document's last string, where `_scan` does not pass it on
        self._harmless = Harmless()
        self.refusing: list[str] = []  # the hard_fail rules that matched in the last scan

    def scan(self, line: bytes, carry: str) -> tuple[list[Span], str]:
        """Gives the merged findings of a line, and what the next line needs to know of it."""
        self.refusing = []
        if not carry:
            self._exemptions.start_afresh()
        self._harmless.check_against(self.sieve.memory)
        return self._scan(line, 0, carry)

    def is_idle(self, raw: bytes) -> bool:
        """Says whether these rows of a string hold nothing but the home, and leave nothing for the rows after them."""
        self._harmless.check_against(self.sieve.memory)
        occurrence = raw, _AS_A_PASSAGE, "", False
        if occurrence in self._harmless.carries:
            return True
        self._inner_carry = ""
        found, carry = self._scan(text := decoded(raw), 1)
        if not is_open(carry) and jsonwalk.is_json(text):  # the whole string may not be
            more, carry = self._scan_text(text, "")
            found += more
        if is_open(carry) or is_open(self._inner_carry):
            return False
        if not found:
            self._harmless.add(occurrence, "")
        return all(span.rule == HOME_RULE for span in found)

    def _scan(self, text: bytes, depth: int, carry: str = "") -> tuple[list[Span], str]:
        if depth < MAX_DEPTH and jsonwalk.is_json(text):
            return self._scan_document(text, depth, carry)
        spans, left = self._scan_text(text, carry)
        layer = next((layer for layer in layers.LAYERS if layer.occurs_in(text)), None)
        if not layer or depth >= MAX_DEPTH:
            return merge(spans), left
        found, left_under = self._scan_peeled(peeled := layer.peel(text), depth + 1, carry)
        if layer.is_styling:  # one row also leads to the next as they are shown
            left = either(left_under, left) if peeled.strip() else carry
        return merge(spans + layer.lift(text, found)), left

    def _scan_peeled(self, text: bytes, depth: int, carry: str = "") -> tuple[list[Span], str]:
        spans, carry = self._scan(text, depth, carry)
        self._inner_carry = carry or self._inner_carry
        for span in spans:
            span.quote = b""  # how a quote is written under this layer is not known
        return spans, carry

    def _scan_document(self, text: bytes, depth: int, carry: str) -> tuple[list[Span], str]:
        """Scans JSON twice: string by string, and for what its members say of each other."""
        carried = Carry(carry)
        walk = Walk(self._worth_a_look, is_telling, self._policy.fields)
        spans = self._scan_strings(text, walk, depth, carried)
        opaque = self._markers.blanked(text)
        if text.startswith(b'{"') or (b"\n" in text and text.lstrip().startswith((b"{", b"["))):
            cued = self._catalog.cued(self._triggers.which(self._markers.blanked(bytes(walk.outline))))
            cued = {"documents": cued["documents"]} if "documents" in cued else {}
            members = self._read(opaque, whole(opaque), cued, "")[0]
            carried.rows = ""
        else:  # one row of a pretty-printed document, or a table with every cell in quotes
            cued = self._catalog.cued(self._triggers.which(opaque))
            members, carried.rows = self._read(opaque, whole(opaque), cued, carried.rows, across_rows_only=True)
        members = merge([span for span in members if jsonwalk.fits_a_string(text, span.start, span.end)])
        for span in members:
            span.value = layers.BACKSLASH.peel(span.value)
        if members and jsonwalk.is_json(splice(text, members)):
            spans += self._exemptions.to_mask(members)
        return merge(spans), str(carried)

    def _scan_strings(self, text: bytes, walk: Walk, depth: int, carried: Carry) -> list[Span]:
        """Finds the secrets in a document's strings and numbers, and updates carried."""
        carry, expected = carried.key, carried.printed
        carried.records_left = max(0, carried.records_left - 1)
        place, fields, first = walk.place, self._policy.fields, not text.startswith(b'{"')
        is_screen = depth < 2 and fields.SCREEN_SIGN in text
        spans = screens.find(text, fields, lambda screen: self._scan_peeled(screen, depth + 1)[0]) if is_screen else []
        place.wants_next = bool(first or carry or expected)
        for start, raw in walk.through(text):
            if place.is_number:
                spans += shift(self._scan_number(raw, place), start)
                continue
            if depth == 0 and place.is_image(raw):  # a key's shape can turn up in one by chance
                continue
            # Rows may be the strings of an array, as in a patch or a notebook.
            carry, first = carry if first or place.has_previous else "", False
            if expected and place.name in fields.TOOL_OUTPUT_NAMES and not place.in_tool_input:
                carry = join(rows=f"announcements={expected} {LOOSE} 1")
            found: list[Span] = []
            if carry or place.is_wanted:
                found, carry = self._scan_string(raw, depth, carry, place)
                is_command = place.name == fields.COMMAND_NAME or envelopes.ends_with_a_command(raw)
                if carry and depth == 0 and is_command and (kind := _printed_by(decoded(raw))):
                    carried.expect_output(kind)
            place.wants_next = bool(carry or expected)
            if place.previous or (place.name and is_telling(place.name)):
                found = merge(found + self._members.in_string(decoded(raw), place))
            if found:
                spans += shift(layers.BACKSLASH.lift(raw, found), start)
        self._inner_carry = carry or self._inner_carry
        carried.key = "" if b"}" in text[-3:] else Carry(carry).key
        return spans

    def _worth_a_look(self, distinct: set[bytes]) -> set[bytes]:
        """Picks the strings and numbers that may be suspect. The short ones are sieved together, each as a line."""
        if len(distinct) <= _FEW_STRINGS:
            return distinct
        wanted = {string for string in distinct if len(string) > _LONG_STRING}
        block = b"\n".join([*(distinct - wanted), b""])
        for start in self.sieve.lines(block, self._triggers.lines(block)):
            wanted.add(block[start : block.find(b"\n", start)])
        if self.home.may_be_in(block):
            wanted.update(filter(self.home.may_be_in, distinct))
        return wanted

    def _scan_string(self, raw: bytes, depth: int, carry: str, place: jsonwalk.Place) -> tuple[list[Span], str]:
        """Scans one string of a document. The findings' ranges are in the decoded string."""
        occurrence = raw, depth, carry, self._in_base64
        if occurrence in self._harmless.carries:
            return [], self._harmless.carries[occurrence]
        # A long string is most often why the line was picked, and sieving it takes half as long as scanning it.
        if not (carry or len(raw) > _LONG_STRING or self.sieve.is_suspect(raw)):
            return [], ""
        refusing, value = len(self.refusing), decoded(raw)
        found, carry = self._scan(value, depth + 1, carry)
        if not found:
            self._harmless.add(occurrence, carry)
        elif depth == 0 and (place.is_id(value) or _is_by_chance(found[0], value, place)):
            del self.refusing[refusing:]
            return [], ""
        return found, carry

    def _scan_number(self, number: bytes, place: jsonwalk.Place) -> list[Span]:
        """Scans a number, which is masked whole or not at all, and becomes a string.

        Token counts are left for their readers.
        """
        if place.name.lower().endswith(self._policy.fields.COUNT_SUFFIX):
            return []
        found = [span for pattern in self.sieve.patterns_for(number) for span in pattern.find(number)]
        found += self._find_values(number) + self._members.in_number(number, place)
        found = self._exemptions.to_mask([span for span in found if span.value == number])[:1]
        for span in found:
            span.quote = b'"'
        return found

    def _scan_text(self, text: bytes, carry: str) -> tuple[list[Span], str]:
        blanked = self._markers.blanked(text)
        opaque = envelopes.opened(blanked)
        triggered, excerpt = triggered_in(opaque, self._triggers)
        spans = self._catalog.find(opaque, triggered)
        is_read_later = layers.is_only_coloured(text)  # without its colour
        carried = Carry("" if is_read_later else carry)
        if carried.key or triggered & self._catalog.keys:
            body, carried.key = keys.find(opaque, carried.key)
            spans += body
        cued = {} if is_read_later else self._catalog.cued(triggered)
        named, carried.rows = self._read(opaque, excerpt, cued, carried.rows)
        # The text is read again without its markup.
        spans = [span for span in spans + named if span.rank < 0 or not layers.takes_in_markup(text, span)]
        carry = join(carried.key, carried.rows)
        if triggered & self._catalog.base64 and not self._in_base64:
            spans += self._scan_base64(opaque)
        spans += self._find_values(blanked)
        spans = self._exemptions.to_mask(spans) + self.home.find(text)
        return spans + self._find_patterns(text), carry

    def _find_patterns(self, text: bytes) -> list[Span]:
        """Finds matches of the user's own patterns, which see markers but may not match within one."""
        patterns, spans = self.sieve.patterns_for(text), []
        markers = self._markers.edges(text) if patterns else []
        for pattern in patterns:
            found = self._exemptions.to_mask([span for span in pattern.find(text) if not is_within(span, markers)])
            if found and pattern.can_refuse:
                self.refusing.append(pattern.id)
            spans += found
        return spans

    def _find_values(self, text: bytes) -> list[Span]:
        found = [span for value in self._policy.values for span in value.find(text)]
        return found + self.sieve.memory.find(text) if self.sieve.memory else found

    def _read(
        self, opaque: bytes, excerpt: Excerpt, cued: dict[str, list[str]], states: str, across_rows_only: bool = False
    ) -> tuple[list[Span], str]:
        if not (cued or states):
            return [], ""
        from .named.reading import read  # late, as most inputs show no cue

        return read(opaque, excerpt, cued, states, self._catalog.label, self._policy.fields, across_rows_only)

    def _scan_base64(self, text: bytes) -> list[Span]:
        spans = []
        for start, end, content in blobs.texts(text):
            if found := self.under_base64(content):
                best = min(found, key=lambda span: span.rank)
                spans.append(Span(start, end, best.rule, best.rank, best.value))
        return spans

    def under_base64(self, content: bytes) -> list[Span]:
        self._in_base64 = True
        try:
            return [span for span in self._scan(content, MAX_DEPTH // 2)[0] if span.rule != HOME_RULE]
        finally:
            self._in_base64 = False

    def awaiting(self, line: bytes) -> list[formats.Rule]:
        """Lists the formats that count beside something in this line."""
        return self._catalog.awaiting(line, self._triggers.which(line))

    def awaited_in(self, line: bytes, rule: formats.Rule) -> list[Span]:
        return self._exemptions.to_mask(formats.find(rule, self._markers.blanked(line), is_near=True))

    def formats_begun(self, text: bytes, more: bytes) -> list[Span]:
        """Finds the formats whose prefix is in the last word of a text that is cut off, and might go on with more."""
        start = len(text.rstrip(blobs.DIGITS + b"_.:-"))
        rules = self._catalog.prefixed(self._triggers.which(text[start:] + more) - self._triggers.which(more))
        return [Span(start, len(text) + 1, rule, -1, b"") for rule in rules if rule not in self._policy.disabled]

    def plainly_in(self, raw: bytes) -> list[Span]:
        """Finds the known values and the formats with a prefix. Only these can be told among bytes that are no text."""
        prefixed = [span for span in self._catalog.find(raw, self._triggers.which(raw)) if span.rank < 0]
        return self._exemptions.to_mask(prefixed + self._find_values(raw))


def _printed_by(command: bytes) -> str | None:
    from .named.announcements import printed_by

    return printed_by(envelopes.opened(command[-400:]))


def _is_by_chance(first: Span, value: bytes, place: jsonwalk.Place) -> bool:
    """Says whether a finding is only a chance match within a signature.

    A string that is nothing but a credential is no signature, whatever it is called.
    """
    return first.end - first.start < len(value.rstrip(b"=")) and place.is_signature(value)
