"""The built-in rules, parsed and compiled once and kept in the cache folder. Nothing of the user's is ever in it."""

from __future__ import annotations

import fcntl
import marshal
import os
import sys
from hashlib import sha256

from .. import config, state
from ..base.errors import Refused
from ..base.files import read_whole
from ..redaction import catalog
from ..redaction.triggers import Hyperscan, Re2Set, Triggers


def _hyperscan_version() -> str:
    """Empty if the RE2 set is to do its job."""
    choice = config.get("AFTERLOG_ENGINE")
    if choice not in ("", "hyperscan", "re2"):
        raise Refused("AFTERLOG_ENGINE must be hyperscan or re2")
    if choice == "re2":
        return ""
    try:
        import hyperscan

        return str(vars(hyperscan)["__version__"])
    except Exception:  # missing, or built for another system
        return ""


class Rules:
    def __init__(self) -> None:
        self.version = catalog.version()
        self.catalog: catalog.Catalog
        self.triggers: Triggers
        self._engine = _hyperscan_version()
        self._made_for = f"{self.version} {self._engine} {os.uname().machine} {sys.version}".encode()
        self._path = os.path.join(config.cache_dir(), "rules-hyperscan" if self._engine else "rules-re2")
        if not self._load():
            self._build_once()

    def _load(self) -> bool:
        try:
            content = read_whole(self._path, 64 << 20)
            if content[:32] != sha256(self._made_for + content[32:]).digest():
                return False
            self._use(*marshal.loads(content[32:]))
        except Exception:  # hyperscan refuses a database that was compiled for another processor
            return False
        return True

    def _use(self, rules: list[catalog.Rule], compiled: bytes) -> None:
        self.catalog = catalog.Catalog(rules)
        self.triggers = Hyperscan(compiled) if compiled else Re2Set(self.catalog.triggers)

    def _build_once(self) -> None:
        """Of many hooks that start together, one compiles and the others wait for it."""
        try:
            lock = state.open_lock(os.path.join(config.cache_dir(), ".compiling"))
        except OSError:
            self._use(catalog.read_rules(), b"")  # with nowhere to keep it, hyperscan's database is not worth making
            return
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self._load():
                self._build()
        finally:
            os.close(lock)

    def _build(self) -> None:
        rules = catalog.read_rules()
        try:
            compiled = Hyperscan.compile(catalog.Catalog(rules).triggers) if self._engine else b""
            self._use(rules, compiled)
        except Exception:  # this processor lacks an instruction that hyperscan needs
            self._use(rules, b"")
            return
        content = marshal.dumps((rules, compiled))
        try:
            state.replace(self._path, sha256(self._made_for + content).digest() + content)
        except OSError:
            pass
