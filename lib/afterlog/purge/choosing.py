"""Finds the credential that the start of a fingerprint names."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..base.findings import Trace
from ..history import leaks
from .places import AgentFiles
from .survey import Survey, Wanted


def may_be_fingerprint(prefix: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{4,16}", prefix))


def resolved(prefixes: list[str], listed: Iterable[str]) -> tuple[dict[str, str], list[Trace]]:
    """Gives each prefix's fingerprint, and the traces of those that only the agents' files hold.

    A plan also shows secrets that are not listed, as when the prompt history has outlived a session.
    """
    known, learned = set(listed), list[Trace]()
    if any(may_be_fingerprint(prefix) and not any(d.startswith(prefix) for d in known) for prefix in prefixes):
        survey = Survey(Wanted(known, is_open=True), AgentFiles())
        survey.search()
        known, learned = known | survey.holders().keys(), survey.masker.values.learned
    chosen = {prefix: leaks.resolve(prefix, known) for prefix in prefixes}
    return chosen, [trace for trace in learned if trace["fingerprint"] in chosen.values()]
