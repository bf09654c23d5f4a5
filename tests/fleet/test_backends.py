"""Remotes and settings with habits of their own, through the real rclone."""

import http.client
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sandbox import SESSION, TRANSCRIPT, wait_for, write


def test_a_name_that_is_too_long_once_encrypted_stays_home_alone(a, b, tmp_path):
    password = subprocess.check_output([os.environ["RCLONE"], "obscure", a.secret()], env=a.env, text=True).strip()
    remote = f":crypt,remote={tmp_path}/vault,password={password}:"
    longest, too_long = (f"tool-results/{'n' * size}" for size in (143, 144))
    for name in (longest, too_long):
        write(a.side(name), "output")
    a.work()
    a.work("other")

    assert f"{too_long}: not pushed: its name is too long for an encrypted remote" in a.push(remote)
    assert "0 updated" in a.push(remote)

    b.pull(remote)
    b.assert_mirrors(a, "other")
    assert (b.pulled(a) / TRANSCRIPT).read_bytes() == a.copy() and (b.pulled(a) / longest).exists()


def test_a_backend_that_wraps_a_folder_is_not_taken_for_the_working_directory(a, b, tmp_path):
    a.work()
    a.push(remote := f":hasher,remote={tmp_path}/hashed:")
    b.pull(remote)
    b.assert_mirrors(a)


def test_settings_for_other_work_do_not_fail_a_push(a, b, folder):
    settings = {"RCLONE_IMMUTABLE": "true", "RCLONE_ERROR_ON_NO_TRANSFER": "true", "RCLONE_NAME_TRANSFORM": "uppercase"}
    for _ in range(2):
        a.work()
        a.push(folder, env=settings)
    b.pull(folder, env=settings)
    b.assert_mirrors(a)


@pytest.fixture
def throttled(tmp_path):
    """rclone's WebDAV server on loopback, behind a proxy that answers 429 while its list says so."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    refusals = []

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if refusals:
                return self.send_error(refusals.pop())
            behind = http.client.HTTPConnection("127.0.0.1", port)
            behind.request(self.command, self.path, body, dict(self.headers))
            answer = behind.getresponse()
            self.send_response(answer.status)
            self.end_headers()
            self.wfile.write(answer.read())
            behind.close()

        do_PROPFIND = do_MKCOL = do_PUT = do_GET = do_MOVE = do_DELETE = forward

    def is_ready():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    (tmp_path / "dav").mkdir()
    command = [os.environ["RCLONE"], "serve", "webdav", f"--addr=127.0.0.1:{port}", tmp_path / "dav"]
    with (
        subprocess.Popen(command, env={"HOME": str(tmp_path)}) as server,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy,
    ):
        threading.Thread(target=proxy.serve_forever).start()
        try:
            wait_for(is_ready, "the WebDAV server")
            yield f":webdav,url='http://127.0.0.1:{proxy.server_port}':archive", refusals
        finally:
            proxy.shutdown()
            server.kill()


def test_a_server_that_is_busy_for_a_moment(a, throttled, tmp_path):
    remote, refusals = throttled
    a.work()
    refusals += [429, 503, 429]
    a.push(remote)
    assert refusals == []
    assert (tmp_path / "dav/archive/a/alice" / SESSION / TRANSCRIPT).read_bytes() == a.copy()


def test_only_a_push_that_erases_somewhere_else_than_in_a_folder_warns_of_a_trash(a, folder, bucket):
    def warned():
        return ["has a trash or keeps versions" in a.push(remote) for remote in (folder, bucket)]

    a.work(text="only-the-owner-knows")
    assert warned() == [False, False]
    a.rescrub("only-the-owner-knows")
    assert warned() == [False, True]
    a.afterlog("forget", "--yes", SESSION)
    assert warned() == [False, True]


def test_drives_trash_is_bypassed(a, folder):
    """With no Drive to try, this asks rclone what it makes of the environment that a push gives it."""
    asking = '#!/bin/sh\n"$REAL_RCLONE" help flags drive-use-trash >"$HOME/flag"\nexec "$REAL_RCLONE" "$@"\n'
    write(a.top / "bin/rclone", asking)
    a.work()
    for env, is_on in (({}, False), ({"RCLONE_DRIVE_USE_TRASH": "true"}, True)):
        a.push(folder, env=env)
        (line,) = (line for line in (a.home / "flag").read_text().splitlines() if "--drive-use-trash" in line)
        assert ("default true" in line) == is_on
