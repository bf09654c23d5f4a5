"""What is written is read back, and however the bytes arrive they are read alike or refused."""

import tempfile
from itertools import groupby

from afterlog import stream
from afterlog.base.errors import Refused
from afterlog.base.lines import blocks

from .choices import Choices

_PIECES = [b"a", b"\n", b"\x1e", b"\r", b"\0", b"\xff", b'{"end":"file"}', b'{"begin":"file"}']


def check(data):
    choices = Choices(data)
    step = 1 + choices.below(9)
    assert _parts(data, step) == _parts(data, len(data) + 1)
    try:
        stream.header_of(data)
    except Refused:
        pass

    contents = choices.several(lambda: choices.text(_PIECES, 12), 3)
    expected = [{"afterlog-stream": stream.VERSION}]
    with tempfile.TemporaryFile() as file:
        writer = stream.Writer(file.fileno())
        for content in contents:
            writer.item(begin := {"begin": "file", "name": choices.text()}, blocks(_chunks(content, step)))
            ended = content if content[-1:] in (b"", b"\n") else content + b"\n"
            end = {"end": "file", "lines": ended.count(b"\n"), **({"unterminated": True} if ended != content else {})}
            expected += filter(None, [begin, ended, end])
        file.seek(0)
        assert _parts(file.read(), step) == expected


def _chunks(data, step):
    return [data[start : start + step] for start in range(0, len(data), step)]


def _parts(data, step):
    """With neighbouring blocks joined. Control lines are compared as text if they hold what equals nothing: NaN."""
    found, joined = [], []
    try:
        for part in stream.parse(blocks(_chunks(data, step))):
            found.append(repr(part) if isinstance(part, dict) and "nan" in repr(part) else part)
    except Refused:
        assert not data.endswith(b"\n")
    for is_data, group in groupby(found, lambda part: isinstance(part, bytes)):
        parts = list(group)
        joined += [b"".join(parts)] if is_data else parts
    return joined
