"""AFTERLOG_EXCLUDE on a file system that ignores case and Unicode form. A link imitates a folder's second name."""

import pytest

from afterlog.policy import exclusions


@pytest.fixture
def is_excluded(tmp_path, monkeypatch):
    def ask(directory, folder):
        monkeypatch.setattr("os.environ", {"HOME": str(tmp_path), "AFTERLOG_EXCLUDE": f"~/{folder}"})
        return bool(exclusions.matching([f"{tmp_path}/{directory}"]))

    return ask


def test_a_folder_that_is_there_is_known_by_what_it_is(tmp_path, is_excluded):
    (tmp_path / "client").mkdir()
    if not (tmp_path / "Client").exists():  # on a Mac it does
        assert not is_excluded("Client/gone", "client")
        (tmp_path / "Client").symlink_to("client")
    assert is_excluded("Client/gone", "client")


def test_a_folder_that_is_gone_is_known_by_its_folded_name(is_excluded):
    assert is_excluded("work/Client/src", "work/client")
    assert is_excluded("Cafe\u0301/src", "caf\u00e9")
    assert not is_excluded("work/Clients", "work/client")
