"""The order of writes on macOS, which is imitated."""

import errno
import fcntl
import os
import sys

import pytest

from afterlog.base import atomic
from sandbox import CHECKOUT

BARRIER, FULL = 85, 51


@pytest.mark.parametrize(
    ("known", "asked"), [({BARRIER, FULL}, [BARRIER]), ({FULL}, [BARRIER, FULL]), ((), [BARRIER, FULL])]
)
def test_a_mac_is_asked_for_order_before_the_rename(tmp_path, monkeypatch, known, asked):
    calls = []

    def control(descriptor, request):
        calls.append(request)
        assert os.fstat(descriptor).st_size == 4 and not (tmp_path / "file").exists()
        if request not in known:
            raise OSError(errno.ENOTSUP, "not supported")

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "fcntl", control)
    atomic.write(str(tmp_path / "file"), [b"text"])
    assert calls == asked and (tmp_path / "file").read_bytes() == b"text"


def test_nothing_syncs_in_another_way():
    callers = [path.name for path in (CHECKOUT / "lib").rglob("*.py") if "os.fsync(" in path.read_text()]
    assert callers == ["atomic.py"]
