"""A remote as the user spells it for rclone. A connection string may hold credentials, which are never repeated."""

from __future__ import annotations

import json
import os
import re

from ..base import dirs
from ..base.errors import Misuse

_PARAMETER = r""",\w+(?:=("(?:[^"]|"")*"|'(?:[^']|'')*'|[^,:"'][^,:]*|))?"""
_REMOTE = re.compile(rf"(?P<name>:?[\w.+@ -]+)(?P<parameters>(?:{_PARAMETER})*):(?P<path>.*)", re.DOTALL)


class Address:
    def __init__(self, text: str) -> None:
        self._private: set[str] = set()
        if not text:
            raise Misuse("REMOTE is empty")
        if match := _REMOTE.fullmatch(text):
            # A URL in the place of a path is a mistake, but may still hold a password.
            self.text, self.shown = text, f"{match['name']}:{re.sub(r'^//.*@', '//…@', match['path'])}"
            for value in re.findall(_PARAMETER, match["parameters"]) + re.findall(r"^//(.*)@", match["path"]):
                pieces = (piece for piece in re.split(r"""[:@/"'\s]""", value) if len(piece) > 3)
                self._private |= {value, json.dumps(value, ensure_ascii=False)[1:-1], *pieces} - {""}
        elif re.match(r":|[^/]*(:|,\w+=)", text):
            raise Misuse("REMOTE is not NAME:PATH or a connection string; begin a folder of such a name with ./")
        else:
            self.text = os.path.abspath(dirs.expand(text))
            self.shown = dirs.contract(self.text)

    @property
    def is_private(self) -> bool:
        """Says whether it may hold a credential, and so must not be written down."""
        return bool(self._private)

    def join(self, path: str) -> str:
        return f"{self.text}/{path}" if path and not self.text.endswith((":", "/")) else self.text + path

    def discreet(self, message: str) -> str:
        """Takes the parameters' values out of what rclone said."""
        message = message.replace(self.text, self.shown)
        for value in sorted(self._private, key=len, reverse=True):
            message = re.sub(rf"\b{re.escape(value)}\b" if len(value) < 6 else re.escape(value), "…", message)
        return message
