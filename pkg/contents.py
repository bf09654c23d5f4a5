"""What an installation holds, for make install and for the wheel alike."""

from __future__ import annotations

from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
# Not share/afterlog: under ~/.local that is the archive.
TOP = "lib/afterlog"
LAUNCHER = SOURCE / "pkg/launcher"
PROGRAMS = sorted(path.name for path in SOURCE.glob("bin/[a-z]*"))

_PATTERNS = (
    "LICENSE",
    ".claude-plugin/*.json",
    "bin/[a-z]*",
    "extensions/*.*",
    "hooks/[a-z]*",
    "lib/launch.*",
    "lib/settings.sh",
    "lib/afterlog/**/*.py",
    "lib/afterlog/**/*.css",
    "lib/afterlog/**/*.json",
    "lib/afterlog/**/*.sh",
    "lib/afterlog/**/*.toml",
    "skills/**/*.md",
)


def files() -> dict[str, Path]:
    """Each file's place below the prefix, and its source."""
    found = {f"{TOP}/{path.relative_to(SOURCE)}": path for pattern in _PATTERNS for path in SOURCE.glob(pattern)}
    found |= {f"share/man/man{path.suffix[1:]}/{path.name}": path for path in SOURCE.glob("man/*.[1-8]")}
    return dict(sorted(found.items()))
