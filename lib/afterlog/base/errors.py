"""The two ways a program ends early. Their messages never quote input, which may hold a secret."""

from __future__ import annotations


class Refused(Exception):
    """The work cannot be done safely."""

    exit_code = 1


class Misuse(Refused):
    """The command line is wrong."""

    exit_code = 2


def reason_of(error: BaseException) -> str:
    """What may be said of an exception. Any other's text could quote the data that caused it."""
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if isinstance(error.filename, str) else error.strerror
    if isinstance(error, ImportError):
        return f"the Python module {error.name} cannot be loaded; install afterlog again, or in a checkout run make"
    where = error.__traceback__
    while where and where.tb_next:
        where = where.tb_next
    place = f" in {where.tb_frame.f_code.co_name}, line {where.tb_lineno}" if where else ""
    return f"internal error: {type(error).__name__}{place}"
