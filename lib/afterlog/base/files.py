"""Opens files that someone else controls, without blocking, following a link or reading without end."""

from __future__ import annotations

import errno
import os
import stat

from .errors import Refused
from .lines import BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Self

_TYPES = {stat.S_IFDIR: "a directory", stat.S_IFIFO: "a FIFO", stat.S_IFSOCK: "a socket", stat.S_IFLNK: "a symlink"}


class Missing(Refused):
    pass


class TooLarge(Refused):
    def __init__(self, limit: int, remedy: str = "") -> None:
        super().__init__(f"too large: over the limit of {limit} bytes{remedy}")


def signature(status: os.stat_result) -> str:
    """Gives what changes whenever a file does: even a rewrite that keeps its size and mtime moves its ctime."""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def identity(signature: str) -> str:
    """Gives the part of a signature that stays the same while a file is written to."""
    return signature.partition(":")[0]


class Readable:
    """Bytes that can be read from any offset. This one is in memory."""

    def __init__(self, data: bytes = b"") -> None:
        self._data, self.size, self.signature, self.modified = data, len(data), "", 0.0

    def read(self, offset: int, count: int) -> bytes:
        return self._data[offset : offset + count]

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        """Reads up to end, or to wherever the end is by the time it is reached."""
        while chunk := self.read(start, BLOCK if end is None else max(0, min(BLOCK, end - start))):
            start += len(chunk)
            yield chunk

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class File(Readable):
    """A regular file. Errors do not name it: the caller knows whether its name may be repeated."""

    def __init__(self, path: str, follow: bool = False) -> None:
        flags = os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY | (0 if follow else os.O_NOFOLLOW)
        try:
            _require_regular(os.stat(path, follow_symlinks=follow))  # merely opening some devices has effects
            self._descriptor = os.open(path, flags)
        except (FileNotFoundError, NotADirectoryError):
            raise Missing("no such file") from None
        except OSError as error:
            raise Refused("is a symlink" if error.errno == errno.ELOOP else str(error.strerror)) from None
        except ValueError:
            raise Refused("is not a valid path") from None
        status = os.fstat(self._descriptor)
        if not stat.S_ISREG(status.st_mode):
            os.close(self._descriptor)
            _require_regular(status)
        self.size, self.signature, self.modified = status.st_size, signature(status), status.st_mtime

    def read(self, offset: int, count: int) -> bytes:
        return os.pread(self._descriptor, count, offset)

    def is_at(self, path: str) -> bool:
        try:
            return os.path.samestat(os.fstat(self._descriptor), os.lstat(path))
        except OSError:
            return False

    def close(self) -> None:
        os.close(self._descriptor)


class Joined(Readable):
    """Several files of lines, read as one. Only the last may grow."""

    def __init__(self, parts: list[Readable]) -> None:
        self._parts: list[Readable] = []
        for part in parts[:-1]:
            self._parts.append(part)
            if part.size and part.read(part.size - 1, 1) != b"\n":
                self._parts.append(Readable(b"\n"))
        self._parts.append(parts[-1])
        self.size, self.modified = sum(part.size for part in self._parts), max(part.modified for part in parts)
        self.signature = "+".join(part.signature for part in parts)

    def read(self, offset: int, count: int) -> bytes:
        found = b""
        for part in self._parts:
            if wanted := max(0, min(count - len(found), part.size - offset)):
                found += part.read(offset, wanted)
            offset = max(0, offset - part.size)
        return found

    def close(self) -> None:
        for part in self._parts:
            part.close()


def _require_regular(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise Refused(f"is {_TYPES.get(stat.S_IFMT(status.st_mode), 'a device')}, not a regular file")


def capped(source: Iterable[bytes], limit: int, remedy: str = "") -> Iterator[bytes]:
    total = 0
    for chunk in source:
        total += len(chunk)
        if total > limit:
            raise TooLarge(limit, remedy)
        yield chunk


def read_whole(path: str, limit: int, follow: bool = False) -> bytes:
    with File(path, follow) as file:
        if file.size > limit:
            raise TooLarge(limit)
        content = file.read(0, file.size + 1)  # a buffer of a whole block would cost more than the read
        return content if len(content) == file.size else b"".join(capped(file.chunks(), limit))


def read_text(path: str, limit: int, follow: bool = False) -> bytes:
    """Reads a settings file as UTF-8 with no BOM, however its editor saved it."""
    from .encoding import as_utf8

    return b"".join(as_utf8([read_whole(path, limit, follow)])).removeprefix(b"\xef\xbb\xbf")
