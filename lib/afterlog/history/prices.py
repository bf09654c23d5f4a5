"""What a call of a model costs: the list prices that genai-prices bundles, with the user's own on top."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib.util import find_spec
from typing import Any

from .. import __version__, caches
from ..base import dirs
from ..base.errors import Refused
from ..base.files import Missing, read_text, signature

# Dollars for each million tokens, and for each thousand searches. The names are those of genai-prices.
KEYS = (
    "input_mtok",
    "output_mtok",
    "cache_write_mtok",
    "cache_read_mtok",
    "cache_write_1h_mtok",
    "web_searches_kcount",
)
_INPUT, _OUTPUT, _WRITE, _READ, _LONG_WRITE, _SEARCHES = KEYS
_STAND_INS = {_WRITE: _INPUT, _READ: _INPUT, _LONG_WRITE: _WRITE}
_RESELLERS = ("openai", "aws", "openrouter")  # tried in turn for a name that does not show whose model it is
_MAX_BYTES = 1 << 20

Tiers = list[tuple[int, float]]  # each price, and the size of prompt above which it holds
Card = dict[str, Tiers]
Period = tuple[str, str, str]  # the day from which a card holds, and the times of day from and until which; in UTC
Rates = list[tuple[int, tuple[float, ...]]]  # a card as the dollars for each unit of KEYS, the largest prompts first
_ALWAYS: Period = ("", "", "")


class Prices:
    def __init__(self, models: set[str]) -> None:
        own, listed = _own(), _listed(models)
        self._rates: dict[str, list[tuple[Period, Rates]]] = {}
        for model in models:
            names = [model] if model in own else [name for name in own if fnmatchcase(model, name)]
            on_top = own[names[0]] if names else {}
            cards = [(period, card | on_top) for period, card in listed[model] or [(_ALWAYS, {})]]
            self._rates[model] = [(period, _rates(card)) for period, card in cards if {_INPUT, _OUTPUT} <= card.keys()]

    def of(self, at: str, model: str, counts: Sequence[int]) -> float | None:
        """Prices a call, or gives None if its model has no price. counts: in the order of KEYS."""
        given, output, written, read, for_an_hour, searches = counts
        cards = self._rates[model]
        if not cards:
            return None if given or output or written or read else 0.0
        rates, prompt = cards[0][1], given + written + read
        if len(cards) > 1:
            for period, later in cards[1:]:
                rates = later if _holds(period, at) else rates
        for above, each in rates:  # noqa: B007 - the last is for any prompt
            if prompt > above or not above:
                break
        written = written - for_an_hour if written > for_an_hour else 0
        tokens = given * each[0] + output * each[1] + written * each[2] + read * each[3] + for_an_hour * each[4]
        return tokens / 1e6 + searches * each[5] / 1e3


def _holds(period: Period, at: str) -> bool:
    day, begin, end = period
    time = at[11:19]
    return at >= day and (begin <= time < end if begin < end else time >= begin or time < end)


def _rates(card: Card) -> Rates:
    card = {_SEARCHES: [(0, 0.0)]} | card
    for key, stand_in in _STAND_INS.items():
        card.setdefault(key, card[stand_in])
    steps = sorted({above for tiers in card.values() for above, _ in tiers}, reverse=True)
    return [(step, tuple(max(tier for tier in card[key] if tier[0] <= step)[1] for key in KEYS)) for step in steps]


def _listed(models: set[str]) -> dict[str, list[tuple[Period, Card]]]:
    """Looks each model up once for each release of the list, which takes longer to load than all else in `usage`."""
    package = find_spec("genai_prices")
    if not (package and package.origin):
        raise Refused("genai-prices is missing; install afterlog again")
    cache = caches.Cache(caches.PRICES, f"{__version__} {package.origin} {signature(os.stat(package.origin))}")
    known: dict[str, list[tuple[Period, Card]]] = cache.load() or {}
    if new := models - known.keys():
        known |= {model: _looked_up(model) for model in new}
        cache.save(known)
    return known


def _looked_up(model: str) -> list[tuple[Period, Card]]:
    from genai_prices.data_snapshot import get_snapshot

    for name, provider in [(model, None), *((model, name) for name in _RESELLERS), (model.rpartition("/")[2], None)]:
        try:
            prices: Any = get_snapshot().find_provider_model(name, None, provider, None)[1].prices
        except LookupError:
            continue
        if isinstance(prices, list):
            return [(_period(dated.constraint), _card(dated.prices)) for dated in prices]
        return [(_ALWAYS, _card(prices))]
    return []


def _period(constraint: Any) -> Period:
    if hasattr(constraint, "start_date"):
        return str(constraint.start_date), "", ""
    return ("", str(constraint.start_time)[:8], str(constraint.end_time)[:8]) if constraint else _ALWAYS


def _card(prices: Any) -> Card:
    card = {}
    for key in KEYS:
        if (price := getattr(prices, key, None)) is not None:
            tiers = [(tier.start, float(tier.price)) for tier in getattr(price, "tiers", ())]
            card[key] = [(0, float(getattr(price, "base", price))), *tiers]
    if _WRITE in card and _INPUT in card:  # older lists lack it, and only Anthropic has it, at twice the input's price
        card.setdefault(_LONG_WRITE, [(above, 2 * price) for above, price in card[_INPUT]])
    return card


def own_path() -> str:
    return os.path.join(dirs.config(), "prices.json")


def _own() -> dict[str, Card]:
    try:
        document = json.loads(read_text(own_path(), _MAX_BYTES, follow=True))
        if not isinstance(document, dict) or not all(isinstance(card, dict) for card in document.values()):
            raise Refused("must hold an object with an object for each model")
        return {model: {key: _tiers(model, key, card[key]) for key in card} for model, card in document.items()}
    except Missing:
        return {}
    except (Refused, ValueError, RecursionError) as error:
        raise Refused(f"{dirs.contract(own_path())}: {error}; see afterlog-usage(1)") from None


def _tiers(model: str, key: str, price: Any) -> Tiers:
    if key not in KEYS:
        raise Refused(f"{model}: '{key}' is none of {', '.join(KEYS)}")
    try:
        base, more = (price["base"], price["tiers"]) if isinstance(price, dict) else (price, [])
        tiers = [(0, base), *((tier["start"], tier["price"]) for tier in more)]
        if all(type(number) in (int, float) and 0 <= number < 1e12 for tier in tiers for number in tier):
            return tiers
    except (KeyError, TypeError):
        pass
    raise Refused(f"{model}: {key} must be a number of dollars, or a base and tiers")
