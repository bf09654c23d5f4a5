"""The paths that are fit for an agent's settings and for a timer."""

import os

import pytest

from afterlog.base.errors import Refused
from afterlog.install import location


def test_a_checkout_names_its_own_programs():
    for path in (location.hook("capture"), location.hook("git-guard"), location.program()):
        assert os.path.isabs(path) and os.access(path, os.X_OK)
    assert not location.is_plugin()


def test_the_plugin_cache_is_never_named(tmp_path, monkeypatch):
    monkeypatch.setattr(location, "TOP", f"{tmp_path}/cache/market/afterlog/1.0.0")
    (tmp_path / "cache").mkdir()
    assert not location.is_plugin()
    (tmp_path / "installed_plugins.json").write_text("{}")
    assert location.is_plugin()
    with pytest.raises(Refused, match="changes with each update"):
        location.hook("capture")


def test_a_nix_profile_is_named_only_if_it_holds_this_copy(tmp_path, monkeypatch):
    store = tmp_path.resolve() / "store"
    for name in ("ours", "other"):
        (store / name / "lib/afterlog/hooks").mkdir(parents=True)
    monkeypatch.setattr(location, "_NIX_STORE", f"{store}/")
    monkeypatch.setattr(location, "TOP", f"{store}/ours/lib/afterlog")
    monkeypatch.setenv("HOME", str(tmp_path))
    profile = tmp_path / ".nix-profile"

    profile.symlink_to(store / "other")
    assert location.hook("capture") == f"{store}/ours/lib/afterlog/hooks/capture"
    assert location.is_collectable()
    profile.unlink()
    profile.symlink_to(store / "ours")
    assert location.hook("capture") == f"{profile}/lib/afterlog/hooks/capture"
    assert location.program() == f"{profile}/lib/afterlog/bin/afterlog"

    profile.unlink()
    (profile / "bin").mkdir(parents=True)
    (profile / "bin/.afterlog").symlink_to(store / "ours/lib/afterlog")
    assert location.hook("capture") == f"{profile}/bin/.afterlog/hooks/capture"
    assert not location.is_collectable()
