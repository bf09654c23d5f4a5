"""RE2, which decides every match in linear time. Patterns compile on first use: most are never needed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from typing import Any

_compiled: dict[str, re.Pattern[bytes]] = {}


def options(latin1: bool = True) -> Any:
    import re2

    chosen = re2.Options()
    chosen.log_errors = False
    if latin1:  # one byte, one character: invalid UTF-8 cannot hide anything
        chosen.encoding = re2.Options.Encoding.LATIN1
    return chosen


def regex(pattern: str) -> re.Pattern[bytes]:
    if pattern not in _compiled:
        import re2

        _compiled[pattern] = re2.compile(pattern.encode(), options())
    return _compiled[pattern]


def secret_group(pattern: re.Pattern[bytes]) -> int:
    """Gives the number of the group named `secret`, else 0 for the whole match."""
    groups: dict[Any, int] = dict(pattern.groupindex)
    return groups.get(b"secret", 0)
