"""The two ways a program ends early. Their messages never quote input, which may hold a secret."""

from __future__ import annotations


class Refused(Exception):
    """The work cannot be done safely."""

    exit_code = 1


class Misuse(Refused):
    """The command line is wrong."""

    exit_code = 2


def reason_of(error: BaseException) -> str:
    """Words an exception for the user. Only our own and the system's are quoted: others could hold the data."""
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if isinstance(error.filename, str) else error.strerror
    if isinstance(error, ImportError):
        return f"the Python module {error.name} cannot be loaded; install afterlog again, or in a checkout run make"
    where = error.__traceback__
    while where and where.tb_next:
        where = where.tb_next
    place = ""
    if where:
        code = where.tb_frame.f_code
        file = "/".join(code.co_filename.split("/")[-2:])  # the rest of the path may be the user's home
        place = f" in {file}, line {where.tb_lineno} ({code.co_name})"
    return f"internal error: {type(error).__name__}{place}"
