"""The user's home, afterlog's own folders, and paths as they are typed and stored."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

FINDER_FILE = ".DS_Store"  # macOS puts one in each folder that the user looks at


def home() -> str:
    return os.path.expanduser("~") if os.environ.get("HOME") != "" else _account()[1]


def user() -> str:
    return os.environ.get("USER") or os.environ.get("LOGNAME") or _account()[0]


def _account() -> tuple[str, str]:
    import pwd

    try:
        entry = pwd.getpwuid(os.getuid())
    except KeyError:
        return str(os.getuid()), "/nonexistent"
    return entry.pw_name, entry.pw_dir


def _xdg(variable: str, default: str) -> str:
    base = os.environ.get(variable, "")
    return os.path.join(base if base.startswith("/") else os.path.join(home(), default), "afterlog")


def config() -> str:
    return _xdg("XDG_CONFIG_HOME", ".config")


def state() -> str:
    return _xdg("XDG_STATE_HOME", ".local/state")


def cache() -> str:
    return _xdg("XDG_CACHE_HOME", ".cache")


def data() -> str:
    return _xdg("XDG_DATA_HOME", ".local/share")


def contract(path: str) -> str:
    """Writes the home as ~."""
    prefix = home().rstrip("/")
    return "~" + path[len(prefix) :] if prefix and (path + "/").startswith(prefix + "/") else path


def expand(path: str) -> str:
    """Writes ~ as the home."""
    return home().rstrip("/") + path[1:] if (path + "/").startswith("~/") else path


def absolute(text: str) -> str:
    """Makes a path from a setting absolute. No shell has seen it, so it may still begin with ~ or $HOME."""
    return os.path.abspath(expand(text.replace("$HOME/", "~/", 1) if text.startswith("$HOME/") else text))


def below(path: str, folder: str) -> str | None:
    """Gives the rest of path, if it is folder or lies in it, as given or with symlinks resolved."""
    if not folder.startswith("/") or "\0" in folder:
        return None
    for spell in (os.path.normpath, os.path.realpath):
        for inner in (os.path.normpath(path) + "/", os.path.realpath(path) + "/"):
            if inner.startswith(outer := spell(folder).rstrip("/") + "/"):
                return inner[len(outer) : -1]
    return None


def make(folder: str) -> None:
    """Makes a folder like os.makedirs, but private all the way down."""
    if not os.path.isdir(folder):
        make(os.path.dirname(folder))
        try:
            os.mkdir(folder, 0o700)
        except FileExistsError:
            pass


def entries(folder: str) -> list[os.DirEntry[str]]:
    """Lists a folder. One that is missing or closed to us is empty."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def files_below(top: str) -> Iterator[tuple[str, os.stat_result | None]]:
    """Gives all but folders, following no link. A folder that could not be read to its end comes with no status."""
    pending = [top]
    while pending:
        try:
            for entry in list(os.scandir(folder := pending.pop())):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    yield entry.path, entry.stat(follow_symlinks=False)
        except OSError:
            yield folder, None


def size_of(top: str) -> int:
    """Adds up the files below a folder, as far as they can be seen."""
    return sum(status.st_size for _, status in files_below(top) if status)


def here() -> list[str]:
    """Gives the working directory, unless it is gone."""
    try:
        return [os.getcwd()]
    except OSError:
        return []
