"""The built-in rules, parsed and compiled once and kept in the cache folder. Nothing of the user's is ever in it."""

from __future__ import annotations

import os

from .. import config
from ..agents import fields
from ..base import dirs
from ..base.locks import Lock
from ..caches import RULES_FOR_HYPERSCAN, RULES_FOR_RE2, Cache
from ..redaction import catalog
from ..redaction.triggers import Hyperscan, Re2Set, Triggers, hyperscan

_PATIENCE_SECONDS = 10
_FOR_TESTS = ("example", "counterexample")
_loaded: Rules | None = None


def _uses_hyperscan() -> bool:
    """Says whether hyperscan is wanted and loads. If not, the RE2 set does its job."""
    if config.ENGINE.get() == "re2":
        return False
    try:
        hyperscan()
    except Exception:  # missing, or built for another system
        return False
    return True


def catalog_of(rules: list[catalog.Rule]) -> catalog.Catalog:
    return catalog.Catalog(rules, fields.SCREEN_TRIGGER)


class Rules:
    def __init__(self) -> None:
        with open(fields.__file__, "rb", buffering=0) as declarations:
            self.version = catalog.version(declarations.read())
        self.catalog: catalog.Catalog
        self.triggers: Triggers
        self._is_fast = _uses_hyperscan()
        name = RULES_FOR_HYPERSCAN if self._is_fast else RULES_FOR_RE2
        self._cache = Cache(name, f"{self.version} {os.uname().machine}")
        if not self._load():
            self._build_once()

    def _load(self) -> bool:
        if not (saved := self._cache.load()):
            return False
        try:
            self._use(*saved)
        except Exception:  # hyperscan refuses a database that was compiled for another processor, or by another version
            return False
        return True

    def _use(self, rules: list[catalog.Rule], compiled: bytes) -> None:
        self.catalog = catalog_of(rules)
        self.triggers = Hyperscan(compiled) if compiled else Re2Set(self.catalog.triggers, self.catalog.families)

    def _build_once(self) -> None:
        """Has one of many hooks that start together compile, while the others wait for it."""
        try:
            lock = Lock.at(os.path.join(dirs.cache(), ".compiling"))
        except OSError:
            self._use(catalog.read_rules(), b"")  # with nowhere to keep it, hyperscan's database is not worth making
            return
        with lock:
            is_taken = lock.take_within(_PATIENCE_SECONDS)
            if self._load():
                return
            if is_taken:
                self._build()
            else:  # the one that compiles is slow, or stopped
                self._use(catalog.read_rules(), b"")

    def _build(self) -> None:
        rules = [{key: rule[key] for key in rule if key not in _FOR_TESTS} for rule in catalog.read_rules()]
        try:
            compiled = Hyperscan.compile(catalog_of(rules).triggers) if self._is_fast else b""
            self._use(rules, compiled)
        except Exception:  # this processor lacks an instruction that hyperscan needs
            self._use(rules, b"")
            return
        self._cache.save((rules, compiled))


def rules() -> Rules:
    """Loads them once for this process."""
    global _loaded
    _loaded = _loaded or Rules()
    return _loaded
