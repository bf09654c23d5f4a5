"""Facts about a process, with no subprocess: from /proc on Linux, and from sysctl(3) on macOS."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..schema import Process

_MAX_ANCESTORS = 12
_INTERPRETERS = ("node", "nodejs", "bun", "deno", "python", "sh", "bash", "dash")
# From <sys/sysctl.h>, and struct kinfo_proc on 64-bit macOS.
_PROCESS, _ARGUMENTS = (1, 14, 1), (1, 49)
_STATE_OFFSET, _PARENT_OFFSET, _ZOMBIE = 36, 560, 5


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def _sysctl(*name: int | bytes) -> bytes:
    """Asks for a value by its numbers, or by its one name."""
    import ctypes

    libc, size = ctypes.CDLL(None), ctypes.c_size_t(1 << 20)
    buffer = ctypes.create_string_buffer(size.value)
    answer = (buffer, ctypes.byref(size), None, ctypes.c_size_t(0))
    if isinstance(name[0], bytes):
        failed = libc.sysctlbyname(name[0], *answer)
    else:
        failed = libc.sysctl((ctypes.c_int * len(name))(*map(int, name)), len(name), *answer)
    return b"" if failed else buffer.raw[: size.value]


def _is_macos() -> bool:
    return sys.platform == "darwin"


def _number(data: bytes, offset: int, size: int) -> int:
    return int.from_bytes(data[offset : offset + size], sys.byteorder)


def lineage(pid: int) -> tuple[int, str] | None:
    """Gives a live process's parent, and its start time, which tells it from a later one with the same pid."""
    if _is_macos():
        info = _sysctl(*_PROCESS, pid)
        if len(info) <= _PARENT_OFFSET or info[_STATE_OFFSET] == _ZOMBIE:
            return None
        return _number(info, _PARENT_OFFSET, 4), f"{_number(info, 0, 8)}.{_number(info, 8, 4):06}"
    fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    return (int(fields[1]), fields[19].decode()) if len(fields) > 19 and fields[0] != b"Z" else None


def start_time(started: str) -> float:
    """Gives the time that a start from `lineage` stands for. Linux counts it in ticks from the boot."""
    if sys.platform != "linux":
        return float(started)
    import time

    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + int(started) / os.sysconf("SC_CLK_TCK")


def arguments(pid: int) -> list[str]:
    if _is_macos():  # a count, the executable's path, padding, the arguments, and then the environment
        data = _sysctl(*_ARGUMENTS, pid)
        words = data[4:].partition(b"\0")[2].lstrip(b"\0").split(b"\0")[: _number(data, 0, 4)]
    else:
        words = _read(f"/proc/{pid}/cmdline").rstrip(b"\0").split(b"\0")
    return [word.decode(errors="replace") for word in words] if any(words) else []


def boot_id() -> str | None:
    # Not kern.boottime, which moves whenever the clock is set.
    found = _sysctl(b"kern.bootsessionuuid") if _is_macos() else _read("/proc/sys/kernel/random/boot_id")
    return found.decode().strip("\0\n") or None


def is_earlier_boot(noted: object) -> bool:
    """Says whether a boot id proves that. The first release noted a Mac's boot time, which proves nothing."""
    return noted not in (None, boot_id()) and not (_is_macos() and str(noted).isdigit())


def is_agent(argv: list[str], agent: str) -> bool:
    names = [os.path.basename(word).removesuffix(".js").removesuffix(".exe") for word in argv[:2]]
    return names[:1] == [agent] or (names[1:] == [agent] and names[0].lower().rstrip("0123456789.") in _INTERPRETERS)


def of_agent(agent: str, pid_variable: str) -> Process:
    """Finds the nearest ancestor that is the agent. The variable alone will not do: a nested agent may inherit it."""
    declared = os.environ.get(pid_variable, "")
    pid = os.getppid()
    for _ in range(_MAX_ANCESTORS):
        if not (facts := lineage(pid)):
            break
        argv = arguments(pid)
        if str(pid) == declared or is_agent(argv, agent):
            return {"pid": pid, "argv": argv, "pid_started": facts[1]}
        pid = facts[0]
    return {"pid": None, "argv": [], "pid_started": None}
