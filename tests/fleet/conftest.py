"""Hosts, each a sandbox of its own, and remotes: a folder, or a bucket of a real S3 server on loopback."""

import os
import secrets
import socket
import subprocess

import pytest

pytest.register_assert_rewrite("hosts")

from hosts import Host, Remote  # noqa: E402

from sandbox import wait_for  # noqa: E402


@pytest.fixture
def host(tmp_path_factory, rule_cache):
    made = []

    def make(name):
        made.append(Host(tmp_path_factory.mktemp("host").resolve(), rule_cache, name, seed=len(made)))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def a(host):
    return host("a")


@pytest.fixture
def b(host):
    return host("b")


@pytest.fixture
def closed_port():
    """Bound, so that nothing else can have it, and not listening."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The parameters of a connection string. With static credentials rclone asks no metadata service."""
    top, user, password = tmp_path_factory.mktemp("minio"), secrets.token_hex(8), secrets.token_hex(16)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"MINIO_ROOT_USER": user, "MINIO_ROOT_PASSWORD": password, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    parameters = {"provider": "Minio", "env_auth": "false", "endpoint": f"'http://127.0.0.1:{port}'"}
    parameters |= {"access_key_id": user, "secret_access_key": password}
    command = [os.environ["MINIO"], "server", "--quiet", "--address", f"127.0.0.1:{port}", top / "data"]
    with subprocess.Popen(command, env={"HOME": str(top), "PATH": os.defpath, **settings}) as server:

        def is_ready():
            assert server.poll() is None, "the S3 server has ended"
            return Remote.on_s3(parameters, "", top).rclone("lsd", "", check=False).returncode == 0

        try:
            wait_for(is_ready, "the S3 server")
            yield parameters
        finally:
            server.kill()


@pytest.fixture
def folder(tmp_path):
    return Remote(str(tmp_path / "remote"), tmp_path)


@pytest.fixture
def bucket(s3, tmp_path):
    return Remote.on_s3(s3, f"bucket-{secrets.token_hex(4)}/archive", tmp_path)


@pytest.fixture(params=["folder", "bucket"])
def remote(request):
    return request.getfixturevalue(request.param)
