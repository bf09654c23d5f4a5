"""Claude Code's plugins: where it keeps ours, and the hooks that the enabled ones bring."""

from __future__ import annotations

import os

from ...base import clock, jsonio
from ...base.errors import Refused
from ...base.files import read_text
from ...base.jsonio import Json, members, objects
from ..plugin import Plugin
from ..settings import MAX_BYTES

_REGISTRY = "installed_plugins.json"


class ClaudePlugin(Plugin):
    session_variable = "CLAUDE_CODE_SESSION_ID"

    def is_cached(self, top: str) -> bool:
        cache = os.path.normpath(f"{top}/../../..")  # plugins/cache/MARKETPLACE/PLUGIN/VERSION
        return os.path.basename(cache) == "cache" and os.path.isfile(f"{cache}/../{_REGISTRY}")

    def install_times(self, data: str) -> list[float | None]:
        """Reads them from the client's registry, which lacks a copy that was given with --plugin-dir."""
        name = os.path.basename(data).replace("-", "@", 1)
        copies = objects(members(_read(f"{data}/../../{_REGISTRY}").get("plugins")).get(name))
        return [clock.seconds(copy.get("installedAt")) for copy in copies]

    def removal_command(self, name: str) -> str:
        return f"claude plugin uninstall {name}"


def is_ours(name: str) -> bool:
    return name.partition("@")[0] == "afterlog"


def enabled(home: str, settings: Json) -> dict[str, list[Json]]:
    """Finds the plugins that are on. One that the client's own list lacks is not, whatever the settings say."""
    registry, found = _registry(home), {}
    installed = members(registry.get("plugins"))
    for name, is_on in members(settings.get("enabledPlugins")).items():
        if is_on and (name in installed or not registry):
            copies = objects(installed.get(name)) or [members(installed.get(name))]
            roots = [copy["installPath"] for copy in copies if isinstance(copy.get("installPath"), str)]
            found[name] = [file for root in roots or _cached(home, name) for file in _hook_files(root)]
    return found


def projects_with_ours(home: str, settings: Json) -> list[str]:
    """Finds the projects whose own settings turn afterlog's plugin on."""
    return sorted(
        {
            project
            for name, copies in members(_registry(home).get("plugins")).items()
            if is_ours(name) and name not in enabled(home, settings)
            for project in (str(copy["projectPath"]) for copy in objects(copies) if "projectPath" in copy)
            for file in ("settings.json", "settings.local.json")
            if members(_read(f"{project}/.claude/{file}").get("enabledPlugins")).get(name)
        }
    )


def _registry(home: str) -> Json:
    return _read(f"{home}/plugins/{_REGISTRY}")


def _cached(home: str, name: str) -> list[str]:
    plugin, _, market = name.partition("@")
    folder = f"{home}/plugins/cache/{market}/{plugin}"
    versions = [f"{folder}/{version}" for version in os.listdir(folder)] if os.path.isdir(folder) else []
    return [version for version in versions if not os.path.exists(f"{version}/.orphaned_at")]


def _hook_files(root: str) -> list[Json]:
    """Reads a plugin's hooks, which its manifest gives in place or by path, one or several."""
    declared = _read(f"{root}/.claude-plugin/plugin.json", root).get("hooks")
    sources = ["hooks/hooks.json", *(declared if isinstance(declared, list) else [declared])]
    files = [_read(os.path.join(root, s), root) if isinstance(s, str) else members(s) for s in sources]
    return [file if "hooks" in file else {"hooks": file} for file in files]


def _read(path: str, root: str = "") -> Json:
    try:
        content = read_text(path, MAX_BYTES, follow=True)
    except Refused:
        return {}
    return jsonio.record(content.replace(b"${CLAUDE_PLUGIN_ROOT}", jsonio.dumps(root)[1:-1])) or {}
