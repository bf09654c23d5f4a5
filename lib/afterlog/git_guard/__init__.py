"""hooks/git-guard: denies a command that stages everything. See afterlog-git-guard(1)."""

from __future__ import annotations

from ..agents.payloads import Payload
from ..base import jsonio, payloads
from ..base.lines import write_all

_REASON = (
    "`{}` stages every change in the tree, other people's and agents' work and stray secrets included. "
    "Name the paths that you changed instead: `git add PATH...`, then `git commit` without -a."
)


def main(_arguments: list[str]) -> int:
    payload = payloads.read()
    script = Payload(payload).shell_command()
    if not script or "git" not in script:
        return 0
    from .staging import blanket_staging

    if found := blanket_staging(script):
        from ..agents.shielding import Shielding

        write_all(1, jsonio.dumps(Shielding(payload).denial(_REASON.format(found))) + b"\n")
    return 0
