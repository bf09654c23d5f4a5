"""Times as people type them."""

from __future__ import annotations

import re
import time
from datetime import date, datetime, timedelta

import click

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_MONTHS = {"month": 1, "year": 12}
_DAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTH_NAMES = "january february march april may june july august september october november december".split()
_DAY = timedelta(days=1)


class Moment(click.ParamType):  # type: ignore[type-arg]
    """Seconds since the epoch. A time with no zone is local."""

    name = "time"

    def __init__(self, end_of_day: bool = False) -> None:
        """end_of_day: a day, week, month or year stands for its end, not its start."""
        self._end_of_day = end_of_day

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return moment(str(value).strip(), time.time(), self._end_of_day)
        except (ValueError, OverflowError):
            self.fail("give a time such as 2026-12-24, '2026-12-24 17:30', 17:30, monday, 'last month', 3d or 1mo")


def moment(text: str, now: float, wants_end: bool) -> float:
    words, today = " ".join(text.lower().split()), date.fromtimestamp(now)
    if ago := re.fullmatch(r"([0-9]{1,6}) ?([a-z]+)(?: ago)?", words):
        return _ago(int(ago[1]), ago[2], now)
    if period := _period(words, today):
        return datetime.combine(period[wants_end], datetime.min.time()).timestamp() - (0.001 if wants_end else 0)
    if re.fullmatch(r"[0-9]{1,2}:[0-9:]+", text):
        text = f"{today} 0{text}" if text[1] == ":" else f"{today} {text}"
    return datetime.fromisoformat(text).timestamp()


def _ago(count: int, typed: str, now: float) -> float:
    """Takes any start of a unit's name. A lone m is minutes."""
    start = typed.removesuffix("s") if len(typed) > 2 else typed
    unit = next((name for name in (*_SECONDS, *_MONTHS) if name.startswith(start)), "")
    if unit in _SECONDS:
        return now - count * _SECONDS[unit]
    if not unit:
        raise ValueError(typed)
    local = datetime.fromtimestamp(now)
    first = _first_of_month(local.date(), -count * _MONTHS[unit])
    day = min(local.day, (_first_of_month(first, 1) - _DAY).day)
    return local.replace(first.year, first.month, day).timestamp()


def _period(words: str, today: date) -> tuple[date, date] | None:
    """Gives the first day of the latest period of this name, and the day after its last."""
    which, _, name = words.rpartition(" ")
    back = {"": 0, "this": 0, "last": 1}.get(which)
    if back is None:
        return None
    if words in ("today", "yesterday"):
        day = today - _DAY if words == "yesterday" else today
    elif (weekday := _place(name, _DAY_NAMES)) is not None:
        day = today - _DAY * ((today.weekday() - weekday) % 7 or 7 * back)
    elif (month := _place(name, _MONTH_NAMES)) is not None:
        return _months(today, -((today.month - 1 - month) % 12 or 12 * back), 1)
    elif which and name == "week":
        monday = today - _DAY * (today.weekday() + 7 * back)
        return monday, monday + 7 * _DAY
    elif which and name in _MONTHS:
        length = _MONTHS[name]
        return _months(today, -((today.month - 1) % length) - length * back, length)
    elif re.fullmatch(r"[0-9]{4}-[0-9]{2}", words):
        return _months(date.fromisoformat(f"{words}-01"), 0, 1)
    elif len(words) <= len("2026-12-24") and ":" not in words:
        day = date.fromisoformat(words.upper())
    else:
        return None
    return day, day + _DAY


def _place(typed: str, names: list[str]) -> int | None:
    return next((place for place, name in enumerate(names) if len(typed) >= 3 and name.startswith(typed)), None)


def _months(day: date, offset: int, length: int) -> tuple[date, date]:
    return _first_of_month(day, offset), _first_of_month(day, offset + length)


def _first_of_month(day: date, offset: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + offset, 12)
    return date(year, month + 1, 1)
