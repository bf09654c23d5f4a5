import pytest

pytest.register_assert_rewrite("sandbox")

from sandbox import Sandbox  # noqa: E402

# They need rclone and an S3 server, which `make test-fleet` brings.
collect_ignore = ["fleet", "compatibility/test_old_remote.py"]


@pytest.fixture(scope="session")
def rule_cache(tmp_path_factory):
    """One for the whole run: compiling the rules takes longer than most tests."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def box(tmp_path_factory, rule_cache):
    """Every test that uses it also checks that no planted secret reached the archive, state, cache or TMPDIR."""
    sandbox = Sandbox(tmp_path_factory.mktemp("box").resolve(), rule_cache)
    yield sandbox
    sandbox.close()
