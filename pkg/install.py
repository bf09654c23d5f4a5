"""make install and make uninstall. Takes the Makefile's variables from the environment.

Nothing installed names the prefix, so a staged tree works wherever it is moved.
"""

from __future__ import annotations

import contextlib
import importlib.metadata
import os
import py_compile
import shlex
import shutil
import sys
import sysconfig
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import contents
from contents import SOURCE, TOP

# One path a line, below the prefix: every file that we wrote, and every folder that we made.
RECORD = f"{TOP}/installed-files"
COMPLETIONS = {
    "bash": "share/bash-completion/completions/afterlog",
    "zsh": "share/zsh/site-functions/_afterlog",
    "fish": "share/fish/vendor_completions.d/afterlog.fish",
}


def dependencies() -> Iterator[tuple[str, Path]]:
    """The pinned packages from .venv, without the development tools beside them."""
    for line in (SOURCE / "requirements.txt").read_text().splitlines():
        name = line.partition("==")[0]
        if not name or name.startswith("#"):
            continue
        try:
            paths = importlib.metadata.files(name) or []
        except importlib.metadata.PackageNotFoundError:
            if name == "hyperscan":
                continue
            sys.exit(f"make install: .venv lacks {name}; remove .venv and try again")
        for path in paths:
            if ".." not in path.parts and path.suffix != ".pyc":
                yield f"{TOP}/packages/{path}", Path(path.locate())


def completion(shell: str) -> str:
    import click
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    # Not source(): for bash it runs the building machine's, to warn about its version.
    script = completer(click.Group(), {}, "afterlog", "_AFTERLOG_COMPLETE")
    return script.source_template % script.source_vars()


def installed_sh() -> str:
    """Tells launch.sh where Python and the dependencies are."""
    if python := os.environ.get("RUNTIME_PYTHON"):
        import click

        python = os.path.abspath(shutil.which(python) or python)
        packages = shlex.quote(str(Path(click.__file__).parent.parent))
    else:
        # The copied packages suit one minor version. Its name outlives a patch release; the resolved path may not.
        base = Path(getattr(sys, "_base_executable", sys.executable))
        versioned = base.with_name(f"python{sysconfig.get_python_version()}")
        python, packages = str(versioned if versioned.exists() else base.resolve()), '"$top/packages"'
    lines = [f"python={shlex.quote(python)}", f"packages={packages}", "advice='install afterlog again'"]
    if path := os.environ.get("RUNTIME_PATH"):
        lines.append(f'export PATH="${{PATH:+$PATH:}}"{shlex.quote(path)}')
    return "\n".join(lines) + "\n"


def assemble(tree: Path) -> list[str]:
    """Builds the installation in a folder of its own, and gives its files."""
    copies = contents.files() | {f"bin/{name}": contents.LAUNCHER for name in contents.PROGRAMS}
    if not os.environ.get("RUNTIME_PYTHON"):
        copies |= dependencies()
    texts = {place: completion(shell) for shell, place in COMPLETIONS.items()}
    texts[f"{TOP}/lib/installed.sh"] = installed_sh()
    for place in (*copies, *texts):
        (path := tree / place).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(copies[place].read_bytes() if place in copies else texts[place].encode())
        if place in copies and copies[place].stat().st_mode & 0o100:
            path.chmod(0o755)
        if path.suffix == ".py":
            # The user may not be able to write here, and a move or Nix changes the files' times.
            with warnings.catch_warnings(action="ignore"):
                mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
                py_compile.compile(str(path), dfile=place, doraise=True, invalidation_mode=mode)
    return sorted(str(path.relative_to(tree)) for path in tree.rglob("*") if path.is_file())


def recorded(root: Path) -> set[str]:
    return set((root / RECORD).read_text().splitlines()) if (root / RECORD).exists() else set()


def record(root: Path, places: set[str]) -> None:
    (root / RECORD).write_text("".join(f"{place}\n" for place in sorted(places)))


def remove(root: Path, places: set[str]) -> None:
    """A folder goes only if it is empty by then."""
    for place in sorted(places, reverse=True):
        path = root / place
        if path.name == "__pycache__" and place.startswith(f"{TOP}/"):
            shutil.rmtree(path, ignore_errors=True)
        elif place.endswith("/"):
            with contextlib.suppress(OSError):
                path.rmdir()
        else:
            path.unlink(missing_ok=True)


def install(root: Path) -> None:
    before = recorded(root)
    with tempfile.TemporaryDirectory() as temporary:
        files = assemble(tree := Path(temporary))
        for place in files:
            if place not in before and os.path.lexists(root / place):
                sys.exit(f"make install: {root / place} exists, and is not from make install; nothing was changed")
        folders = {f"{parent}/" for place in files for parent in Path(place).parents[:-1]}
        ours = {*files, *(folder for folder in folders if folder in before or not (root / folder).is_dir())}
        for folder in sorted(folders):
            (root / folder).mkdir(parents=True, exist_ok=True)
        record(root, before | ours)  # first, so that an install that was cut short can be removed
        for place in files:
            # By rename: a hook may be running the old file.
            os.replace(shutil.copy(tree / place, root / f"{place}.new"), root / place)
    remove(root, before - ours)
    record(root, ours)
    print(f"Installed in {root}. To wire it into the agent, run: afterlog install")


def uninstall(root: Path) -> None:
    if not (places := recorded(root)):
        sys.exit(f"make uninstall: make install has put nothing in {root}; give the same PREFIX")
    remove(root, {place for place in places if not place.endswith("/")})
    remove(root, {RECORD, *(place for place in places if place.endswith("/"))})
    print(f"Removed from {root}. The archive and the settings are kept.")


def main(verb: str) -> None:
    prefix = os.path.expanduser(os.environ["PREFIX"])
    if not prefix.startswith("/"):
        sys.exit(f"make {verb}: PREFIX must be an absolute path")
    os.umask(0o022)
    try:
        {"install": install, "uninstall": uninstall}[verb](Path(os.environ.get("DESTDIR", "") + prefix))
    except OSError as error:
        hint = "; try PREFIX=~/.local, or sudo" if isinstance(error, PermissionError) else ""
        sys.exit(f"make {verb}: {error.filename}: {error.strerror}{hint}")


if __name__ == "__main__":
    main(sys.argv[1])
