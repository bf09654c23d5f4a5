"""Searches a file of any kind, and replaces one of text with the same, masked."""

from __future__ import annotations

import gzip
import os
import shutil
import subprocess
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import zstandard

from .. import config
from ..agents.purging import STAGED
from ..base import atomic, encoding, git, lines, zstd
from ..base.errors import Refused
from ..base.files import File, Readable, capped, signature
from .editor import Editor

_ZSTD, _GZIP = b"\x28\xb5\x2f\xfd", b"\x1f\x8b"


class Changed(Refused):
    def __init__(self) -> None:
        super().__init__("it was being written to")


def search(editor: Editor) -> None:
    editor.search(lines.stored_blocks(_content(editor.place.path)))


def _content(path: str) -> Iterator[bytes]:
    """Gives what a file or a repository holds, unpacked."""
    limit = config.SWEEP_MAX_BYTES.default
    if os.path.isdir(path):
        yield from _objects(path)
        return
    with File(path, follow=True) as file:
        if file.read(0, 4) == _ZSTD:
            with zstd.Unpacked(os.path.realpath(path), limit) as unpacked:
                yield from unpacked.chunks()
        elif file.read(0, 2) == _GZIP:
            yield from capped(_gunzipped(path), limit)
        else:
            yield from file.chunks()


def _gunzipped(path: str) -> Iterator[bytes]:
    try:
        with gzip.open(path) as packed:
            yield from iter(lambda: packed.read(lines.BLOCK), b"")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Refused("is not valid gzip data") from None


def _objects(repository: str) -> Iterator[bytes]:
    command, environment = git.invocation(repository, "--git-dir=.", "cat-file", "--batch", "--batch-all-objects")
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        yield from lines.chunks(process.stdout.fileno())
    if process.returncode:
        raise Refused("git cannot read it")


def rewrite(editor: Editor, last_check: Callable[[], None]) -> None:
    """Replaces the file in one step. last_check may refuse, at the last moment."""
    path = editor.place.path
    staged = f"{os.path.dirname(path)}/{STAGED}"
    with File(path) as file, times_kept(os.path.dirname(path)):
        try:
            descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            atomic.fill(descriptor, _edited(editor, file))
            if not editor.found.secrets:
                return
            _take_after(path, staged)
            last_check()
            if signature(os.lstat(path)) != file.signature:
                raise Changed
            os.rename(staged, path)
        finally:
            if os.path.lexists(staged):
                os.unlink(staged)
        # A writer that opened the old file a moment before may have added to it since.
        if late := b"".join(file.chunks(file.size)):
            with open(path, "ab") as new:
                new.writelines(editor.edited([late]))


def _edited(editor: Editor, file: File) -> Iterator[bytes]:
    if file.read(0, 4) != _ZSTD:
        yield from editor.edited(_text(file))
        return
    with zstd.Unpacked(editor.place.path, config.SWEEP_MAX_BYTES.default) as unpacked:
        packer = zstandard.ZstdCompressor().compressobj()
        yield from map(packer.compress, editor.edited(_text(unpacked)))
        yield packer.flush()


def _text(file: Readable) -> Iterable[bytes]:
    head = file.read(0, encoding.HEAD)
    if not encoding.is_editable(head, is_lines=head.lstrip(b"\0").startswith(b'{"')):
        raise Refused("it is not text in UTF-8, so masking could break it")
    return lines.stored_blocks(file.chunks(0, file.size))


def _take_after(old: str, new: str) -> None:
    """Hands on the owner, the mode, the extended attributes and the times."""
    wanted, has = os.lstat(old), os.lstat(new)
    if (wanted.st_uid, wanted.st_gid) != (has.st_uid, has.st_gid):
        os.chown(new, wanted.st_uid, wanted.st_gid)
    shutil.copystat(old, new)


@contextmanager
def times_kept(path: str) -> Iterator[None]:
    """Agents sort their sessions, and delete them, by these."""
    before = os.stat(path)
    try:
        yield
    finally:
        if before.st_uid == os.geteuid() or not os.geteuid():
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def delete(path: str) -> None:
    """Deletes a backup. A repository loses its name first, so that no agent finds a part of one."""
    if os.path.isdir(path):
        os.rename(path, doomed := f"{os.path.dirname(path)}/{STAGED}")
        shutil.rmtree(doomed)
    else:
        os.unlink(path)
