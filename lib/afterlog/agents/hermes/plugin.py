"""Our plugin for Hermes, which loads only those that config.yaml lists."""

from __future__ import annotations

import os

from ..extension import Extension

_NAME = "afterlog"
_ENABLED, _DISABLED = ("plugins", "enabled"), ("plugins", "disabled")


class HermesPlugin(Extension):
    kind, template, settings_file = "plugin", "hermes.py", "config.yaml"

    def path(self) -> str:
        return f"{self.agent.home()}/plugins/{_NAME}/__init__.py"

    def companions(self) -> dict[str, str]:
        manifest = f"name: {_NAME}\ndescription: Has afterlog keep each session, redacted.\n"
        return {f"{os.path.dirname(self.path())}/plugin.yaml": manifest}

    def switched(self, settings: str, is_on: bool) -> str:
        from ...base import yamledit  # slow to load, and `status` makes a plugin even where there is no Hermes

        return (yamledit.with_item if is_on else yamledit.without_item)(settings, _ENABLED, _NAME)

    def why_off(self, settings: str) -> str:
        from ...base import yamledit

        if _NAME in yamledit.items(settings, _DISABLED):
            return "plugins.disabled lists it"
        return "" if _NAME in yamledit.items(settings, _ENABLED) else "plugins.enabled does not list it"
