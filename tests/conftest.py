import os
import shutil

import pytest

pytest.register_assert_rewrite("sandbox", "drivers", "database_drivers")

from sandbox import Sandbox  # noqa: E402

# They need rclone, an S3 server or Chromium, and have targets of their own.
collect_ignore = ["fleet", "compatibility/test_old_remote.py", "sharing/test_browser.py"]

# Each test in these starts many programs, waits for them, or tries hundreds of inputs.
_LONG_FILES = {
    "test_agents.py",
    "test_codex.py",
    "test_concurrency.py",
    "test_context_comes_back.py",
    "test_discovery.py",
    "test_growth.py",
    "test_margins.py",
    "test_mishaps.py",
    "test_old_interface.py",
    "test_passages.py",
    "test_properties.py",
    "test_rewrites.py",
    "test_shared_root.py",
    "test_takeover.py",
    "test_values.py",
    "test_waiting_for_workers.py",
}
_FOR_EVERY_AGENT = ("test_conformance.py", "test_growth")  # so that `make test` takes each one through the pipeline


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Starting programs is what takes the time, so `make test` has only the first case of each test that does."""
    seen = set()
    for item in items:
        if item.path.name in _LONG_FILES or ("box" in item.fixturenames and item.function in seen):
            item.add_marker("long")
        if (item.path.name, item.originalname) != _FOR_EVERY_AGENT:
            seen.add(item.function)


def _fail_if_skipped_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"a skip is a failure in CI: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped_in_ci((yield))


@pytest.fixture(scope="session")
def rule_cache(tmp_path_factory):
    """One for each process of the run: compiling the rules takes longer than most tests."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def box(tmp_path_factory, rule_cache):
    """Every test that uses it also checks that no planted secret reached the archive, state, cache or TMPDIR."""
    # Tests draw the same values, and what one rightly leaves in a cache would pass for the next one's leak.
    for left in rule_cache.glob("afterlog/*"):
        if not left.name.startswith(("rules-", "prices", ".")):
            shutil.rmtree(left) if left.is_dir() else left.unlink()
    sandbox = Sandbox(tmp_path_factory.mktemp("box").resolve(), rule_cache)
    yield sandbox
    sandbox.close()
