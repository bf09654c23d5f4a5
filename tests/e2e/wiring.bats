#!/usr/bin/env bats
# afterlog install and uninstall, as the real Claude Code sees them.

bats_require_minimum_version 1.5.0

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

@test "install takes in an old session and captures the next, and uninstall stops that" {
  step wired_session "RIG:short with $token" --session-id "$NEXT_ID"
  afterlog install --yes
  assert_records "$NEXT_ID"

  step wired_session "RIG:short with $token" --session-id "$ID"
  assert_records "$ID" "$NEXT_ID"
  assert_complete
  assert_redacted
  afterlog status

  afterlog uninstall --yes
  step wired_session Hello
  assert_records "$ID" "$NEXT_ID"
}

@test "a plugin with older capture hooks is found and turned off, and the git guard takes over" {
  rig true
  mkdir -p "$home"/kit/{.claude-plugin,hooks,claude_hooks}
  jq -n '{name: "kit", owner: {name: "kit"}, plugins: [{name: "older", source: "./"}]}' >"$home/kit/.claude-plugin/marketplace.json"
  jq -n '{name: "older", version: "1.0.0"}' >"$home/kit/.claude-plugin/plugin.json"
  jq -n '{hooks: {Stop: [{hooks: [{type: "command", command: "sh ${CLAUDE_PLUGIN_ROOT}/claude_hooks/stop.sh"}]}]}}' \
    >"$home/kit/hooks/hooks.json"
  echo 'echo fired >>~/older' >"$home/kit/claude_hooks/stop.sh"
  rig claude plugin marketplace add "$home/kit"
  rig claude plugin install older@kit
  afterlog install --yes --keep-older
  step wired_session Hello
  run -1 afterlog status
  [[ $output == *'the plugin older@kit, so every event is written twice'* ]]

  afterlog install --yes
  step wired_session RIG:blanket --session-id "$ID"

  [ "$(cat "$home/older")" = fired ]
  [ ! -e "$home/project/new" ]
  [ "$(wc -l <"$record/_claude_PreToolUse.jsonl")" -eq 1 ]
  afterlog status
}
