#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# pii.json: the user's and a repository's own rules.

load ../helper

@test "the user's rules, the repository's and --config add up" {
  rule "$CONFIG/pii.json" mine Falcon
  rule .afterlog/pii.json ours Heron
  rule .abcd/config/pii.json theirs Egret
  rule extra.json extra Stork
  same "$(redact --config extra.json <<<"Falcon Heron Egret Stork")" \
    "[REDACTED:mine] [REDACTED:ours] [REDACTED:theirs] [REDACTED:extra]"
}

@test "--config holds under --no-context, and must exist" {
  rule extra.json extra Stork
  same "$(redact --no-context --config extra.json <<<Stork)" "[REDACTED:extra]"
  run -1 --separate-stderr redact --config gone.json <<<Stork
  same "$output" ""
  has "$stderr" "gone.json: no such file"
}

@test "an empty --config is misuse, not a run without the rules" {
  run -2 --separate-stderr redact --config "" <<<Stork
  same "$output" ""
}

@test "every severity is masked, and unknown keys are accepted" {
  put .afterlog/pii.json '{"version": 1, "patterns": {
    "a": {"regex": "Falcon", "kind": "name", "label": "A", "suggestion": "B", "other": []},
    "b": {"regex": "heron", "severity": "warn", "case_insensitive": true},
    "c": {"regex": "Egret", "severity": "info"}}}'
  same "$(redact <<<"Falcon falcon HERON Egret")" "[REDACTED:a] falcon [REDACTED:b] [REDACTED:c]"
}

@test "a BOM, CRLF and UTF-16 are read" {
  mkdir .afterlog
  for encoding in UTF-8 UTF-16LE; do
    printf '\357\273\277{"patterns":\r\n{"name": {"regex": "Zoë"}}}\r\n' | iconv -f UTF-8 -t $encoding >.afterlog/pii.json
    same "$(redact <<<"Zoë")" "[REDACTED:name]"
  done
}

# faulty CONTENT FAULT
faulty() {
  put .afterlog/pii.json "$1"
  run -1 --separate-stderr redact <<<hello
  same "$output" ""
  has "$stderr" "project/.afterlog/pii.json: "
  has "$stderr" "$2"
}

@test "a broken file is named with its fault, and nothing comes out" {
  faulty '' "not valid JSON"
  faulty '{"patterns": {},}' "not valid JSON"
  faulty $'{"patterns": {"a": {"regex": "Zo\353"}}}' "not UTF-8"
  faulty "$(printf '%100000s' '' | tr ' ' '[')" "nested too deeply"
  faulty '[]' "JSON object"
  faulty '{"patterns": []}' "'patterns' must be an object"
  faulty '{"patterns": {"a": "x"}}' "pattern 'a': needs a 'regex'"
  faulty '{"patterns": {"a": {"regex": ""}}}' "pattern 'a': needs a 'regex'"
  faulty '{"patterns": {"a": {"regex": "x", "severity": "fatal"}}}' "'severity'"
  faulty '{"patterns": {"a": {"regex": "x", "case_insensitive": "yes"}}}' "'case_insensitive'"
  faulty '{"patterns": {"a": {"regex": "(?<=Falcon)x"}}}' "look-around"
  lacks "$stderr" Falcon
}

@test "a name that is given twice is a fault: one of the rules would be lost" {
  faulty '{"patterns": {"a": {"regex": "Falcon"}, "a": {"regex": "Heron"}}}' "'a' is given twice"
  faulty '{"patterns": {"a": {"regex": "Falcon", "regex": "Heron"}}}' "'regex' is given twice"
  faulty '{"patterns": {"a": {"regex": "Falcon"}}, "patterns": {}}' "'patterns' is given twice"
  put .afterlog/pii.json '{"//": "a comment", "//": "another", "patterns": {"a": {"regex": "Falcon"}}}'
  same "$(redact <<<Falcon)" "[REDACTED:a]"
}

@test "256 KiB is the limit" {
  mkdir .afterlog
  printf '%-262144s' '{}' >.afterlog/pii.json
  same "$(redact <<<hello)" hello
  faulty "$(cat .afterlog/pii.json)" "too large"
}

@test "plain redact stops before a line with a hard_fail survivor" {
  rule .afterlog/pii.json leftover '\] opens'
  put text before "$TOKEN opens" after
  run -1 --separate-stderr redact text
  same "$output" before
  has "$stderr" "text: line 2: rule leftover"
}

@test "only the user's own file can allow a value or turn a rule off" {
  other=$(fake 'ghp_{alnum:36}') npm=$(fake 'npm_{alnum:36}')
  put .afterlog/pii.json "{\"allow\": [\"$TOKEN\"], \"disable\": [\"npm-token\"]}"
  same "$(redact <<<"$TOKEN $npm")" "[REDACTED:github-token] [REDACTED:npm-token]"
  mkdir -p "$CONFIG" && mv .afterlog/pii.json "$CONFIG"
  same "$(redact <<<"$TOKEN $npm $other")" "$TOKEN $npm [REDACTED:github-token]"
}

@test "a repository cannot replace a rule by taking its name" {
  rule "$CONFIG/pii.json" codename Falcon
  put .afterlog/pii.json '{"patterns": {"codename": {"regex": "x^"}, "github-token": {"regex": "x^"}}}'
  same "$(redact <<<"Falcon $TOKEN")" "[REDACTED:codename] [REDACTED:github-token]"
}

@test "the user's file may be a link, but not one that leads nowhere" {
  mkdir -p "$CONFIG"
  rule "$T/dotfiles/pii.json" codename Falcon
  ln -s "$T/dotfiles/pii.json" "$CONFIG"
  same "$(redact <<<Falcon)" "[REDACTED:codename]"
  rm "$T/dotfiles/pii.json"
  run -1 --separate-stderr redact <<<Falcon
  same "$output" ""
  has "$stderr" "pii.json: is a symlink to a file that does not exist"
}
