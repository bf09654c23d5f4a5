#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2154  # each test is a subshell, and run sets $stderr
# What the hook masks, and what makes it refuse a session.

load ../helper

@test "a token and the home path are masked, in the transcript and in the event" {
  say "export KEY=$TOKEN in $HOME/project/a.txt"
  fire Stop ".last_assistant_message = \"I used $TOKEN in $HOME/b.txt\""
  same "$(jq -r .message.content "$COPY")" "export KEY=[REDACTED:github-token] in ~/project/a.txt"
  same "$(jq -r .last_assistant_message "${COPY%/*}/_claude_Stop.jsonl")" "I used [REDACTED:github-token] in ~/b.txt"
  never_written "$TOKEN"
  run -1 grep -rF "$HOME" "$AFTERLOG_ROOT"
}

@test "a token in a side file, or in its name, is masked" {
  say hello
  put "${TRANSCRIPT%.jsonl}/tool-results/$TOKEN.txt" "found $TOKEN"
  fire
  same "$(cat "${COPY%/*}"/tool-results/*.txt)" "found [REDACTED:github-token]"
  never_written "$TOKEN"
}

@test "the repository's pii.json holds from a subdirectory, under either name" {
  new_repository
  mkdir -p src/deep && cd src/deep
  for folder in .afterlog .abcd/config; do
    use_session "in$(basename $folder)"
    rule "$PROJECT/$folder/pii.json" acme 'ACME-[0-9]{6}'
    say "ticket ACME-123456"
    fire
    same "$(jq -r .message.content "$COPY")" "ticket [REDACTED:acme]"
    rm "$PROJECT/$folder/pii.json"
  done
  never_written ACME-123456
}

@test "the rules are those of the payload's cwd, not of the hook's" {
  new_repository "$T/other"
  rule "$T/other/.afterlog/pii.json" acme 'ACME-[0-9]{6}'
  rule .afterlog/pii.json ticket ticket
  say "ticket ACME-123456"
  fire Stop ".cwd = \"$T/other\""
  same "$(jq -r .message.content "$COPY")" "ticket [REDACTED:acme]"
}

@test "a broken pii.json means no file and a reason, until it is mended" {
  new_repository
  mkdir src && cd src
  say "ticket ACME-123456"
  put ../.afterlog/pii.json '{"patterns": {'
  fire SessionEnd
  refused ".afterlog/pii.json: is not valid JSON"
  rule ../.afterlog/pii.json acme 'ACME-[0-9'
  fire SessionEnd
  refused ".afterlog/pii.json: pattern 'acme'"
  run afterlog status
  has "$output" "pattern 'acme'"

  rule ../.afterlog/pii.json acme 'ACME-[0-9]{6}'
  fire SessionEnd
  has "$(cat "$COPY")" "[REDACTED:acme]"
  run afterlog status
  lacks "$output" "pattern 'acme'"
}

# The rule matches only once the token has become a marker, so stage one cannot have masked it.
@test "a hard_fail span that survives stage one means no file and a reason" {
  rule .afterlog/pii.json leftover '\] opens the vault'
  say harmless
  say "$TOKEN opens the vault"
  fire SessionEnd
  refused "line 2: rule leftover still matches"
  never_written "$TOKEN"
}

@test "a survivor in a later turn leaves the copy as it was" {
  rule .afterlog/pii.json leftover '\] opens the vault'
  say harmless
  fire
  say "also harmless"
  say "$TOKEN opens the vault"
  fire
  gave_reason "line 3: rule leftover still matches"
  same "$(cat "$COPY")" "$(record harmless)"
}

@test "a warn span that survives stage one is masked, and refuses nothing" {
  rule .afterlog/pii.json leftover '\] opens the vault' warn
  say "$TOKEN opens the vault"
  fire
  lacks "$(jq -er .message.content "$COPY")" vault
}

@test "no process writes a secret to a file, or has one in its argv" {
  strace -o /dev/null true || skip "needs strace"
  say "my key is $TOKEN"
  payload Stop ".last_assistant_message = \"$TOKEN\"" >"$T/payload"
  quietly strace -f -y -s 65536 -e trace=execve,write,writev,pwrite64 -o "$T/trace" "$HOOK" --wait <"$T/payload"
  copy_is_current
  grep -F "$TOKEN" "$T/trace" >"$T/sightings"
  run -1 grep -v 'write([0-9]*<pipe:' "$T/sightings"
}
