"""Times as people type them."""

from __future__ import annotations

import re
import time
from datetime import date, datetime, timedelta

import click

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


class Moment(click.ParamType):  # type: ignore[type-arg]
    """Seconds since the epoch. A time with no zone is local."""

    name = "time"

    def __init__(self, end_of_day: bool = False) -> None:
        """end_of_day: a bare date includes that day."""
        self._end_of_day = end_of_day

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        if ago := re.fullmatch(r"([0-9]{1,6}) ?([smhdw])(?: ago)?", text):
            return time.time() - int(ago[1]) * _SECONDS[ago[2]]
        if text in ("today", "yesterday"):
            text = str(date.today() - timedelta(days=1 if text == "yesterday" else 0))
        elif re.fullmatch(r"[0-9]{1,2}:[0-9:]+", text):
            text = f"{date.today()} 0{text}" if text[1] == ":" else f"{date.today()} {text}"
        try:
            moment = datetime.fromisoformat(text)
            is_day = self._end_of_day and len(text) <= len("2026-12-24")
            return (moment + timedelta(days=1, milliseconds=-1) if is_day else moment).timestamp()
        except (ValueError, OverflowError):
            self.fail("give a time such as 2026-12-24, '2026-12-24 17:30', 17:30, yesterday, or 3d for 3 days ago")
