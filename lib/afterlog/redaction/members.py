"""Judges a JSON string or number by the name of its member, or by the item before it."""

from __future__ import annotations

import re
from functools import lru_cache

from . import formats, jsonwalk, names
from .catalog import Catalog
from .exemptions import Exemptions
from .jsonwalk import HEADERS, Place
from .markers import Markers
from .spans import ASSIGNMENT, Span, shift
from .styles import LITERAL, LOOSE
from .triggers import Triggers

_SHORTEST_NUMBER = 6


@lru_cache(maxsize=4096)
def is_telling(name: bytes) -> bool:
    return bool(names.kind_of(name)) or name.lower().endswith(HEADERS) or formats.needs_name(name)


class Members:
    def __init__(self, catalog: Catalog, triggers: Triggers, markers: Markers, exemptions: Exemptions) -> None:
        self._catalog, self._triggers, self._markers, self._exemptions = catalog, triggers, markers, exemptions

    def in_string(self, value: bytes, place: Place) -> list[Span]:
        name, style = _name_at(place, value)
        if name.lower().endswith(HEADERS):
            return self._beside(name, value)
        if formats.needs_name(name) and (found := self._beside(name, value)):
            return found
        if not (kind := names.kind_of(name)):
            return []
        from . import judge, lookalikes  # late, as most inputs give it nothing to judge

        if not judge.is_secret(self._markers.blanked(value), kind, style, name):
            return []
        is_document = value.lstrip().startswith((b"{", b"[")) and jsonwalk.is_json(value)
        return [] if is_document or lookalikes.is_only_a_name(name, value) else self._whole(name, kind, value)

    def in_number(self, number: bytes, place: Place) -> list[Span]:
        found = self._beside(place.name, number) if formats.needs_name(place.name) else []
        if len(number) >= _SHORTEST_NUMBER and number.isdigit() and names.kind_of(place.name) == names.PASSWORD:
            found += self._whole(place.name, names.PASSWORD, number)
        return found

    def _whole(self, name: bytes, kind: str, value: bytes) -> list[Span]:
        return self._exemptions.to_mask([Span(0, len(value), self._catalog.label(name, kind), ASSIGNMENT, value)])

    def _beside(self, name: bytes, value: bytes) -> list[Span]:
        """Gives what the rules find in the value when it is written as `name: value`."""
        row = name + b": " + self._markers.blanked(value)
        found = self._catalog.find(row, self._triggers.which(row))
        return self._exemptions.to_mask([span for span in shift(found, -len(name) - 2) if span.start >= 0])


def _name_at(place: Place, value: bytes) -> tuple[bytes, str]:
    """Gives the name that tells of a string, and the style that says how surely."""
    is_flag = re.fullmatch(rb"--[\w-]+", place.previous) and not value.startswith(b"-")
    if is_flag or place.previous.lower().endswith(HEADERS):
        return place.previous, LITERAL
    if place.previous and not names.kind_of(place.name) and re.fullmatch(rb"[\w.-]+", place.previous):
        return place.previous, LOOSE  # a pair, or just a list of words
    return place.name, LITERAL
