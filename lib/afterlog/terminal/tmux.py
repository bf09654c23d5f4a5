"""Which tmux pane the hook runs in."""

from __future__ import annotations

import os

from ..base.jsonio import Json
from ..base.spawn import output_of

_FORMAT = "#{pid} #{pane_id} #{window_index} #{pane_index}\n#{session_name}\n#{@miadi-team}"
_SECONDS = 2


class PaneGone(Exception):
    """The pane is no longer there.

    The agent may be the pane's own command, so that the pane closes before its last hook can ask.
    """


def inherited() -> tuple[str, str, str]:
    """Gives the socket, the server's pid and the pane's id, as the environment has them."""
    socket, server, _ = [*os.environ.get("TMUX", "").rsplit(",", 2), "", ""][:3]
    return socket, server, os.environ.get("TMUX_PANE", "")


def pane() -> tuple[Json | None, str]:
    """Asks tmux for the pane's address, and the team that its session declares."""
    socket, server, pane_id = inherited()
    if not (socket and server and pane_id):
        return None, ""
    # Without -u, a hook with no locale would get underscores for accents.
    command = ["tmux", "-u", "-S", socket, "display-message", "-p", "-t", pane_id, _FORMAT]
    numbers, name, team = [
        *output_of(command, dict(os.environ), _SECONDS).decode(errors="replace").split("\n"),
        "",
        "",
    ][:3]
    pid, found, window, index = [*numbers.split(" "), "", "", ""][:4]
    if pid and pid != server:
        return None, ""  # a later server has the socket, and its pane of that id is another
    if found != pane_id or not (window.isdigit() and index.isdigit()):
        raise PaneGone
    return {"session": name, "window": int(window), "pane": int(index), "pane_id": pane_id, "socket": socket}, team
