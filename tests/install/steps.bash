#!/usr/bin/env bash
# What the tests do inside the rig: steps.bash STEP [ARG...]

# shellcheck source=../e2e/steps.bash
source "$(dirname "$0")/../e2e/steps.bash" true
client=(claude --permission-mode manual --allowedTools Bash)
data=~/.claude/plugins/data/afterlog-afterlog

# payload EVENT ID: a session of one line
payload() {
  local transcript=~/.claude/projects/-project/$2.jsonl
  mkdir -p "${transcript%/*}"
  echo '{"type":"user","message":{"role":"user","content":"hello"}}' >"$transcript"
  jq -nc --arg event "$1" --arg id "$2" --arg path "$transcript" \
    '{session_id: $id, transcript_path: $path, cwd: env.PWD, hook_event_name: $event}'
}

# silently COMMAND...
silently() {
  local said
  said=$("$@" 2>&1)
  [[ -z $said ]] || { echo "it said: $said" && false; }
}

# Code that leaves ~/sprung if it is ever run, wherever Python or a shell might look for ours.
set_traps() {
  mkdir -p afterlog .venv/{bin,lib/afterlog/lib}
  for name in afterlog/__init__ json re2 sitecustomize usercustomize; do
    echo "open('$HOME/sprung', 'w')" >"$name.py"
  done
  printf '#!/bin/sh\n: >"%s/sprung"\n' "$HOME" |
    tee .venv/bin/{afterlog,python,python3} .venv/lib/afterlog/lib/{launch,installed}.sh >/dev/null
  chmod +x .venv/bin/*
}

# isolated HOOK: it and the shield beside it need no variable but HOME, and run nothing of the project's.
isolated() {
  set_traps
  payload Stop bare | silently env -i HOME="$HOME" PATH= "$1" --wait
  payload Stop trapped | silently env PYTHONPATH="$PWD" PYTHONHOME="$PWD" PATH=".venv/bin:$PWD/.venv/bin" "$1" --wait
  grep -q hello ~/.local/share/afterlog/bare/_transcript_final.jsonl
  grep -q hello ~/.local/share/afterlog/trapped/_transcript_final.jsonl
  python3 "$checkout/tests/fakes.py" '{"hook_event_name": "PostToolUse", "tool_response": "ghp_{alnum:36}"}' |
    env -i HOME="$HOME" PATH= AFTERLOG_SHIELD=1 "${1%/*}/shield" | grep -qF '"[REDACTED:github-token]"'
  [[ ! -e ~/sprung ]]
}

serve_clone() {
  python3 "$checkout/tests/rig/git_server.py" ~/clone 8788 &
  wait_until git ls-remote http://127.0.0.1:8788/afterlog.git &>/dev/null
}

install_plugin() {
  serve_clone
  claude plugin marketplace add http://127.0.0.1:8788/afterlog.git
  claude plugin install afterlog@afterlog
}

update_plugin() {
  serve_clone
  claude plugin marketplace update afterlog
  claude plugin update afterlog@afterlog
}

# fire EVENT ID: the plugin's hook, as the client runs it
fire() {
  local roots=(~/.claude/plugins/cache/afterlog/afterlog/*)
  payload "$@" | silently env CLAUDE_PLUGIN_ROOT="${roots[-1]}" CLAUDE_PROJECT_DIR="$PWD" "${roots[-1]}/hooks/capture"
}

event() {
  fire "$@"
  wait_until workers_are_done
}

starts_at_once() {
  local id pids=()
  for id in "$@"; do
    fire SessionStart "$id" &
    pids+=($!)
  done
  for id in "${pids[@]}"; do wait "$id"; done
  wait_until workers_are_done
}

# The rig kills whatever still runs when the step ends.
start_cut_short() {
  fire SessionStart "$1"
  wait_until compgen -G "$data/env-*/packages" >/dev/null
}

# on_a_mac COMMAND...: uname says so, and the system's only Python is a stub. The mounts end with the rig.
on_a_mac() {
  printf '#!/bin/sh\necho Darwin 23.6.0\n' >~/.rig/uname
  printf '#!/bin/sh\n: >"%s/dialog"\nexit 1\n' "$HOME" >~/.rig/stub
  chmod +x ~/.rig/{uname,stub}
  mount --bind ~/.rig/uname "$(command -pv uname)"
  mount --bind ~/.rig/stub /usr/bin/python3
  [[ ! -d /usr/local/bin ]] || mount -t tmpfs none /usr/local/bin
  PATH=/usr/bin:/bin "$@"
}

start_among_traps() {
  local roots=(~/.claude/plugins/cache/afterlog/afterlog/*)
  set_traps
  PYTHONPATH=$PWD PATH=.venv/bin:$PWD/.venv/bin:${roots[-1]}/bin:$PATH event SessionStart "$1"
  [[ ! -e ~/sprung ]]
}

"$@"
