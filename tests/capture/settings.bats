#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# Where settings come from, and how a session is tied to its repository.

load ../helper

setup() {
  isolate
  say hello
}

stored_in() { cmp "$TRANSCRIPT" "$1/$SESSION/_transcript_final.jsonl"; }
manifest() { jq -r "$1" "${COPY%/*}/session.json"; }

@test "the root is the first setting that is set, and creates itself" {
  names=(AFTERLOG_ROOT CLAUDE_SESSIONDATA_ROOT MIADI_SESSION_DIR MIADI_SESSIONDATA_ROOT SESSION_DATA_ROOT)
  for name in "${names[@]}"; do export "$name=$T/roots/$name"; done
  for name in "${names[@]}"; do
    fire
    same "$(ls "$T/roots")" "$name"
    stored_in "$T/roots/$name"
    rm -r "$T/roots"
    export "$name="
  done
}

@test "with no setting the root is in XDG_DATA_HOME" {
  [ ! -d /src/_sessiondata ] || skip "this machine has a shared archive, which would be the default"
  unset AFTERLOG_ROOT
  XDG_DATA_HOME=$T/data fire
  stored_in "$T/data/afterlog"
}

@test "a relative root is relative to where the hook was started" {
  AFTERLOG_ROOT=../kept fire
  stored_in "$HOME/kept"
}

@test "the XDG folders and CLAUDE_CONFIG_DIR are honoured" {
  mv "$HOME/.claude" "$T/claude"
  put "$T/config/afterlog/config.env" "CLAUDE_CONFIG_DIR=$T/claude"
  XDG_CONFIG_HOME=$T/config XDG_STATE_HOME=$T/state fire Stop 'del(.transcript_path)'
  same "$(cat "$COPY")" "$(record hello)"
  [ -s "$T/state/afterlog/key" ]
  same "$(ls -A "$HOME")" project
}

@test "a flag wins over the environment, and that over config.env" {
  put "$CONFIG/config.env" AFTERLOG_MAX_BYTES=1
  run -1 guarded-read "$TRANSCRIPT"
  has "$output" "limit of 1 bytes"
  AFTERLOG_MAX_BYTES=2 run -1 guarded-read "$TRANSCRIPT"
  has "$output" "limit of 2 bytes"
  AFTERLOG_MAX_BYTES=2 run -1 guarded-read --max-bytes 3 "$TRANSCRIPT"
  has "$output" "limit of 3 bytes"
}

@test "config.env with a BOM, CRLF, comments, quotes and export, also in UTF-16" {
  unset AFTERLOG_ROOT
  export SESSION_DATA_ROOT=$T/fallback
  mkdir -p "$CONFIG"
  for encoding in UTF-8 UTF-16LE; do
    printf '\357\273\277export AFTERLOG_ROOT="~/é %s"\r\n# a comment\r\n\r\nAFTERLOG_LEDGERS=0\r\n' $encoding |
      iconv -f UTF-8 -t $encoding >"$CONFIG/config.env"
    fire
    stored_in "$HOME/é $encoding"
    [ ! -e "$HOME/é $encoding/$SESSION/_claude_Stop.jsonl" ]
    same "$(listed)" "$SESSION"
  done
}

@test "config.env is never run" {
  put "$CONFIG/config.env" "AFTERLOG_EXCLUDE=\"\$(touch $T/ran)\""
  fire
  copy_is_current
  [ ! -e "$T/ran" ]
}

@test "a config.env that cannot be read refuses the capture: it might hold an exclusion" {
  put "$CONFIG/config.env" AFTERLOG_LEDGERS=1 "AFTERLOG_EXCLUDE $PROJECT"
  fire
  refused "config.env: line 2"
  rm "$CONFIG/config.env" && mkfifo "$CONFIG/config.env"
  fire
  refused "config.env: is a FIFO"
}

@test "a setting with a bad value is named" {
  for name in AFTERLOG_MAX_BYTES AFTERLOG_REQUIRE_REPO AFTERLOG_ENGINE AFTERLOG_MASK; do
    export "$name=perhaps"
    fire
    refused "$name"
    unset "$name"
  done
}

@test "AFTERLOG_FILTER may come from config.env" {
  put "$CONFIG/config.env" "AFTERLOG_FILTER='sed s/hello/goodbye/'"
  fire
  same "$(cat "$COPY")" "$(record goodbye)"
}

@test "AFTERLOG_EXCLUDE covers subdirectories, links and every event, but not a longer name" {
  mkdir -p "$PROJECT/src" "$PROJECT-two"
  ln -s "$PROJECT" "$T/link"
  export AFTERLOG_EXCLUDE="/nonexistent:~/project/"
  for case in "Stop $PROJECT" "SessionEnd $PROJECT/src" "SessionStart $T/link"; do
    use_session "${case%% *}"
    say hello
    fire "${case%% *}" ".cwd = \"${case#* }\""
    refused AFTERLOG_EXCLUDE
  done
  use_session neighbour
  say hello
  fire Stop ".cwd = \"$PROJECT-two\""
  copy_is_current
}

@test "a sweep without the session's environment still honours its exclusion" {
  AFTERLOG_EXCLUDE=$PROJECT fire
  run afterlog sweep --all
  [ ! -e "$COPY" ]
}

@test "outside a repository, or before its first commit, the root commit is null" {
  fire
  same "$(listed root_commit)" null
  git init -q
  fire
  same "$(listed root_commit)" null
  commit . first
  say more
  fire
  same "$(listed root_commit)" "$(git rev-parse HEAD)"
}

@test "the root commit follows first parents, so a merge of another history does not change it" {
  new_repository
  root=$(git rev-parse HEAD)
  GIT_COMMITTER_DATE=2001-01-01T00:00:00Z new_repository "$T/older"
  GIT_COMMITTER_DATE=2037-01-01T00:00:00Z new_repository "$T/newer"
  for other in older newer; do
    git fetch -q "$T/$other"
    git -c user.name=Tester -c user.email=tester@example.com merge -q --allow-unrelated-histories -m merge FETCH_HEAD
  done
  fire
  same "$(manifest '"\(.root_commit) \(.shallow)"')" "$root false"
}

@test "a shallow clone is marked" {
  new_repository "$T/origin"
  commit "$T/origin" second
  git clone -q --depth 1 "file://$T/origin" "$T/shallow"
  cd "$T/shallow"
  fire
  same "$(manifest '"\(.root_commit) \(.shallow)"')" "$(git rev-parse HEAD) true"
}

@test "a linked work tree has its repository's root commit and its own rules" {
  new_repository
  git worktree add -q "$T/linked"
  rule "$T/linked/.afterlog/pii.json" greeting hello
  mkdir "$T/linked/src" && cd "$T/linked/src"
  fire
  same "$(listed root_commit)" "$(git rev-parse HEAD)"
  same "$(cat "$COPY")" "$(record "[REDACTED:greeting]")"
}

@test "inherited GIT variables are ignored" {
  new_repository
  new_repository "$T/other"
  GIT_DIR=$T/other/.git GIT_WORK_TREE=$T/other GIT_TRACE=$T/trace fire
  same "$(listed root_commit)" "$(git rev-parse HEAD)"
  [ ! -e "$T/trace" ]
}

@test "a repository's config cannot make git run anything" {
  new_repository
  root=$(git rev-parse HEAD)
  commit . second
  put "$T/trap" '#!/bin/sh' ": >'$T/ran'"
  chmod +x "$T/trap"
  for key in core.fsmonitor core.pager pager.rev-list pager.config core.sshCommand core.alternateRefsCommand \
    gpg.program credential.helper remote.origin.uploadpack; do
    git config $key "$T/trap"
  done
  git config log.showSignature true
  fire
  same "$(listed root_commit)" "$root"

  # A partial clone fetches a missing object through the program that its config names.
  git config remote.origin.url "$T/origin"
  git config remote.origin.promisor true
  git config protocol.file.allow always
  rm -f ".git/objects/${root:0:2}/${root:2}"
  use_session partial
  say hello
  fire
  copy_is_current
  [ ! -e "$T/ran" ]
}

@test "a git that is missing or hangs costs only the tag: the repository's rules hold" {
  new_repository
  rule .afterlog/pii.json greeting hello
  mkdir src && cd src
  payload >"$T/payload"
  quietly env PATH=/nonexistent "$HOOK" --wait <"$T/payload"
  same "$(cat "$COPY")" "$(record "[REDACTED:greeting]")"

  rm -r "$AFTERLOG_ROOT"
  put "$T/slow/git" '#!/bin/sh' 'exec sleep 300'
  chmod +x "$T/slow/git"
  PATH=$T/slow:$PATH fire
  same "$(cat "$COPY")" "$(record "[REDACTED:greeting]")"
  same "$(listed root_commit)" null
}
