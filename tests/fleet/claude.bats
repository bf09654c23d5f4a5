#!/usr/bin/env bats
# A session of the real Claude Code that begins on one host and goes on at another.

bats_require_minimum_version 1.5.0

# shellcheck source=../e2e/helper.bash
source "$BATS_TEST_DIRNAME/../e2e/helper.bash"

# on HOST: what follows runs in that host's home.
on() {
  home=$(realpath "$BATS_TEST_TMPDIR")/$1
  rig mkdir -p "$home/.config/afterlog"
  echo "AFTERLOG_HOST=$1" >"$home/.config/afterlog/config.env"
  ln -sf "$RCLONE" "$home/.rig/bin/rclone"
}

session() { rig bash "$checkout/tests/e2e/steps.bash" session "$token" "$@"; }

@test "a pulled session resumes with its history, and counts once on both hosts" {
  remote=$BATS_TEST_TMPDIR/remote
  on laptop
  session "RIG:full and use $token" --session-id "$ID"
  afterlog push "$remote"

  on desk
  afterlog pull "$remote"
  [ "$(afterlog restore 1111)" = "cd $home/project && claude --resume $ID" ]
  session "Go on" --resume "$ID"
  history=$(tail -n 1 "$home/.rig/requests.jsonl" | jq -c .messages)
  [[ $history == *'RIG:full and use [REDACTED:'*'All finished.'*'Go on'* ]]
  afterlog push "$remote"
  run -1 grep -rlF "${token#ghp_}" "$remote"

  replies=$(cat "$BATS_TEST_TMPDIR"/{laptop,desk}/.rig/requests.jsonl | wc -l)
  for name in laptop desk; do
    on "$name"
    afterlog pull "$remote"
    [ "$(afterlog list --jq '[.session_id, .host]')" = "[\"$ID\",\"desk\"]" ]
    [ "$(afterlog usage --by total --jq .input_tokens)" -eq $((replies * 100)) ]
    afterlog verify
  done

  on laptop
  [ "$(afterlog restore 1111)" = "cd $home/project && claude --resume $ID" ]
  session "And back" --resume "$ID"
  history=$(tail -n 1 "$home/.rig/requests.jsonl" | jq -c .messages)
  [[ $history == *"RIG:full and use $token"*'All finished.'*'Go on'*'And back'* ]]
  afterlog sync
  [ ! -e "$home/.local/share/afterlog/$ID/versions" ]
}
