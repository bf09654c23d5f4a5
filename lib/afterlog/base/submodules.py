"""Loads the one part of a dependency that a filter needs, where its package's own imports would take too long."""

from __future__ import annotations

from functools import cache
from types import ModuleType


@cache
def load_alone(package: str, name: str) -> ModuleType:
    """Loads a module without running its package, from which it must import nothing."""
    from importlib.machinery import PathFinder

    parent = PathFinder.find_spec(package)
    spec = parent and PathFinder.find_spec(f"{package}.{name}", parent.submodule_search_locations)
    if not (spec and spec.loader):
        raise ImportError(name=package)
    spec.loader.exec_module(module := spec.loader.create_module(spec) or ModuleType(spec.name))
    return module
