"""This machine's name, on networks that rename it."""

import ctypes
import subprocess
import sys
from types import SimpleNamespace

import pytest

from afterlog import config
from afterlog.base import machine
from sandbox import write


def test_a_name_from_the_network_is_kept_from_the_first_time_and_one_that_was_configured_is_followed(box, monkeypatch):
    def host(current, identity="one", configured=""):
        monkeypatch.setattr(config, "_host", "")
        for function, answer in (("name", current), ("identity", identity), ("configured_name", configured)):
            monkeypatch.setattr(machine, function, lambda answer=answer: answer)
        return config.host()

    monkeypatch.setattr("os.environ", dict(box.env))
    assert [host("localhost"), host("laptop"), host("dhcp-10-0-0-7"), host("localhost")] == [
        "localhost",
        *["laptop"] * 3,
    ]
    assert [host("new-mac", "two"), host("cafe", "two"), host("cafe")] == ["new-mac", "new-mac", "laptop"]
    assert [host("renamed", configured="renamed"), host("cafe")] == ["renamed", "renamed"]
    assert [host("a", identity=""), host("b", identity="")] == ["a", "b"]


def test_a_mac_is_known_by_its_hardware(monkeypatch):
    def gethostuuid(uuid, _wait):
        uuid.raw = bytes(range(16))
        return 0

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(gethostuuid=gethostuuid))
    assert machine.identity() == bytes(range(16)).hex()


def test_sessions_on_two_networks_have_one_host(box):
    apart = ["unshare", "--map-root-user", "--uts"]
    if sys.platform != "linux" or not machine.identity() or subprocess.run([*apart, "true"]).returncode:
        pytest.skip("needs a machine id, and a namespace in which to change the host name")
    renaming = "import os, socket, sys; socket.sethostname(sys.argv[1]); os.execv(sys.argv[2], sys.argv[2:])"
    for name in ("laptop.local", "dhcp-7.cafe.example"):
        box.wrapper = [*apart, sys.executable, "-c", renaming, name]
        write(box.source(name), box.turns())
        box.capture(session=name)
    assert [row["host"] for row in box.json("list")] == ["laptop", "laptop"]
