"""Point a client other than Claude Code at the mock, with its first-run questions answered: seed_others.py AGENT"""

import json
import os
import sys
from pathlib import Path

MODEL = "claude-sonnet-4-5"
home, url = Path.home(), os.environ["ANTHROPIC_BASE_URL"]
codex = {
    "config.toml": f"""\
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
analytics.enabled = false

[model_providers.mock]
name = "mock"
wire_api = "responses"
base_url = "{url}/v1"
env_key = "ANTHROPIC_API_KEY"

[projects."{home}/project"]
trust_level = "trusted"
"""
}
gemini_settings = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-flash"},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"allowed": ["run_shell_command(cat)"]},
}
gemini = {
    "settings.json": "// Gemini allows comments here.\n" + json.dumps(gemini_settings, indent=2),
    "trustedFolders.json": json.dumps({str(home): "TRUST_FOLDER"}),
    ".env": f"GOOGLE_GEMINI_BASE_URL={url}\nGEMINI_API_KEY={os.environ['ANTHROPIC_API_KEY']}\n",
}

pi = {
    "models.json": json.dumps({"providers": {"anthropic": {"baseUrl": url}}}),
    "settings.json": json.dumps({"defaultProvider": "anthropic", "defaultModel": MODEL}),
}
opencode_settings = {
    "provider": {"anthropic": {"options": {"baseURL": f"{url}/v1"}}},
    "model": f"anthropic/{MODEL}",
    "autoupdate": False,
    "permission": "allow",
}
hermes = {
    "config.yaml": f"""\
# The mock.
model:
  default: {MODEL}
  provider: anthropic
  base_url: {url}
security:
  tirith_enabled: false
  allow_lazy_installs: false
  redact_secrets: false
"""
}

folder, files = {
    "codex": (".codex", codex),
    "gemini": (".gemini", gemini),
    "pi": (".pi/agent", pi),
    "opencode": (".config/opencode", {"opencode.json": json.dumps(opencode_settings)}),
    "hermes": (".hermes", hermes),
}[sys.argv[1]]
(home / folder).mkdir(parents=True)
for name, content in files.items():
    (home / folder / name).write_text(content)
