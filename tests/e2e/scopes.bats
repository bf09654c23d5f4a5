#!/usr/bin/env bats
# Settings that turn hooks off or delete sessions: what the real clients do, and that status says the same.

# shellcheck disable=SC2030,SC2031 # each test sets its own RIG_OTHER

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

# assert_off REASON: no hook has run, and status says why.
assert_off() {
  [ "$(afterlog status --jq .last_hook_at)" = null ]
  run -1 afterlog status
  [[ $output == *"hooks are turned off"*"$1"* && $output != *"All is well"* ]]
}

put() { mkdir -p "${1%/*}" && echo "$2" >"$1"; }

@test "Claude Code: a project turns the hooks off, and has every project's sessions deleted" {
  rig true
  put "$home/.claude/settings.json" '{"cleanupPeriodDays": 99999}'
  afterlog install --yes
  put "$home/project/.claude/settings.local.json" '{"disableAllHooks": true, "cleanupPeriodDays": 2}'
  old=$home/.claude/projects/-elsewhere/$NEXT_ID.jsonl
  put "$old" '{"type":"user","message":{"role":"user","content":"hello"}}'
  touch -d '3 days ago' "$old"

  run -1 afterlog status
  [[ $output == *"at its next start, by cleanupPeriodDays in ~/project/.claude/settings.local.json"* ]]

  step session_until_gone "$old"
  assert_off disableAllHooks
}

@test "Claude Code: an administrator allows only managed hooks" {
  afterlog install --yes
  put "$home/etc/claude-code/managed-settings.d/hooks.json" '{"allowManagedHooksOnly": true}'

  step with_own_etc wired_session "$token" Hello

  run -1 step with_own_etc "$checkout/bin/afterlog" status
  [[ $output == *"Last hook   never"*allowManagedHooksOnly* ]]
}

@test "Codex: features.hooks" {
  export RIG_OTHER=$RIG_CODEX
  rig python3 "$checkout/tests/rig/seed_others.py" codex
  afterlog install --yes --agent codex
  step trust_codex_hooks
  put "$home/project/.codex/config.toml" 'features.hooks = false'
  rm -rf "$home/.local/state/afterlog/runs"

  step other codex exec Hello

  assert_off features.hooks
}

@test "Gemini CLI: hooksConfig.disabled, and a folder that is not trusted" {
  export RIG_OTHER=$RIG_GEMINI
  rig python3 "$checkout/tests/rig/seed_others.py" gemini
  afterlog install --yes --agent gemini
  put "$home/project/.gemini/settings.json" "{\"hooksConfig\": {\"disabled\": [\"$checkout/hooks/capture --agent gemini\"]}}"
  step other gemini -p Hello
  assert_off hooksConfig.disabled

  rm -r "$home/project/.gemini"
  put "$home/.gemini/trustedFolders.json" "{\"$home\": \"TRUST_FOLDER\", \"$home/project\": \"DO_NOT_TRUST\"}"
  step other gemini -p Hello || true # it may refuse to start there
  assert_off "does not trust"
}
