"""Reads pii.json into a policy. See afterlog-config(5)."""

from __future__ import annotations

import os

from ..base import dirs
from ..base.errors import Refused
from ..base.files import Missing, read_text
from ..base.jsonio import Json
from ..redaction.policy import SEVERITIES, Pattern, Policy

MAX_BYTES = 256 << 10
IN_PROJECT = (".afterlog/pii.json", ".abcd/config/pii.json")


def read(path: str, trusted: bool) -> Json | None:
    """Reads one such file. Gives None if there is none."""
    try:
        text = read_text(path, MAX_BYTES, follow=trusted).decode()
        import json  # slow to load, and most projects have no such file

        document = json.loads(text, object_pairs_hook=_losing_no_rule)
    except Missing:
        if os.path.islink(path):
            raise _fault(path, "is a symlink to a file that does not exist") from None
        return None
    except RecursionError:
        raise _fault(path, "is nested too deeply") from None
    except Refused as error:
        raise _fault(path, str(error)) from None
    except UnicodeError:
        raise _fault(path, "is not UTF-8, so its patterns would not match; save it as UTF-8") from None
    except ValueError as error:
        raise _fault(path, f"is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise _fault(path, "must hold a JSON object")
    return document


def _losing_no_rule(members: list[tuple[str, object]]) -> Json:
    """Refuses a rule that is given twice: JSON keeps the last, which is harmless only for a comment."""
    kept: Json = {}
    for name, value in members:
        if kept.get(name, value) != value and (name == "regex" or isinstance(kept.get(name), dict)):
            raise Refused(f"'{name[:64]}' is given twice, so a rule would be lost")
        kept[name] = value
    return kept


def apply(document: Json, path: str, trusted: bool, policy: Policy) -> None:
    """Adds a file's rules to a policy. Only a trusted one, the user's own, can make redaction do less."""
    patterns = document.get("patterns", {})
    if not isinstance(patterns, dict):
        raise _fault(path, "'patterns' must be an object that maps names to rules")
    for name, rule in patterns.items():
        try:
            policy.patterns.append(_pattern(name, rule))
        except Refused as error:
            raise _fault(path, f"pattern '{name[:64]}': {error}") from None
    if trusted:
        policy.allowed.update(value.encode(errors="replace") for value in _strings(document, "allow", path))
        policy.disabled.update(_strings(document, "disable", path))


def _pattern(name: str, rule: object) -> Pattern:
    if not isinstance(rule, dict) or not isinstance(rule.get("regex"), str) or not rule["regex"]:
        raise Refused("needs a 'regex' string")
    severity, ignore_case = rule.get("severity", "hard_fail"), rule.get("case_insensitive", False)
    if severity not in SEVERITIES:
        raise Refused(f"'severity' must be one of {', '.join(SEVERITIES)}")
    if not isinstance(ignore_case, bool):
        raise Refused("'case_insensitive' must be true or false")
    return Pattern(name, rule["regex"], severity, ignore_case)


def _strings(document: Json, key: str, path: str) -> list[str]:
    values = document.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise _fault(path, f"'{key}' must be an array of strings")
    return values


def _fault(path: str, fault: str) -> Refused:
    return Refused(f"{dirs.contract(path)}: {fault}")
