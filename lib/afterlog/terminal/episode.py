"""Which episode of a chronicle a session works on. See afterlog-config(5)."""

from __future__ import annotations

import os

from .. import config
from ..base import dirs
from ..base.jsonio import Json


def resolve(cwd: str, added_directories: list[str]) -> Json | None:
    if root := config.CHRONICLE_ROOT.get():
        added = [("add-dir", os.path.join(cwd, dirs.expand(path))) for path in added_directories]
        for source, path in [*added, ("cwd", cwd)]:
            if _is_episode(name := (dirs.below(path, root) or "").partition("/")[0]):
                return {"id": name, "source": source}
    declared = os.path.basename(config.EPISODE.text().rstrip("/"))
    return {"id": declared, "source": "declared"} if _is_episode(declared) else None


def _is_episode(name: str) -> bool:
    return "".join("0" if c in "0123456789" else c for c in name).startswith("0000-00-00-episode-0")
