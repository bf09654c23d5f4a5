#!/usr/bin/env bash
# What the tests do inside the rig: steps.bash STEP [ARG...]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
client=(claude --plugin-dir "$checkout" --permission-mode manual --allowedTools "Bash,Read,Edit,Agent")

wait_until() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > deadline)); then
      echo "timed out waiting until: $*" >&2
      ps -ef >&2
      return 1
    fi
    sleep 0.1
  done
}

# A detached process is a child of the namespace's init with a session of its own.
# The rig's own session began outside the namespace, and so reads 0.
workers_are_done() {
  ps -e -o ppid=,sid=,stat= | awk '$1 == 1 && $2 != 0 && $3 !~ /^Z/ { found = 1 } END { exit found }'
}

last_tool_is_recorded() {
  grep -q '"type":"tool_use".*last-tool' ~/.claude/projects/*/*.jsonl
}

# session TOKEN PROMPT [CLIENT-ARG...]
session() {
  echo "$1" >~/token
  timeout 120 "${client[@]}" -p "${@:2}" </dev/null
  wait_until workers_are_done
}

# wired_session TOKEN PROMPT [CLIENT-ARG...]: with no plugin but those in the settings.
wired_session() {
  client=(claude "${client[@]:3}")
  session "$@"
}

# session_until_gone TOKEN FILE: the client cleans up some seconds after its start.
session_until_gone() {
  echo "$1" >~/token
  claude "${client[@]:3}" -p RIG:paused </dev/null &
  wait_until test ! -e "$2"
}

# with_own_etc TOKEN COMMAND...: ~/etc lies over /etc, until the rig ends.
with_own_etc() {
  mount -t overlay none -o "lowerdir=$HOME/etc:/etc" /etc
  "${@:2}"
}

# killed_session TOKEN ID
killed_session() {
  echo "$1" >~/token
  "${client[@]}" -p RIG:paused --session-id "$2" </dev/null &
  local pid=$!
  # SessionStart's worker must be gone before the last lines are written, or it might copy them.
  wait_until test -e ~/first-tool
  wait_until workers_are_done
  rm ~/first-tool
  wait_until test -e ~/last-tool
  wait_until last_tool_is_recorded
  kill -KILL "$pid"
  wait "$pid" || [[ $? == 137 ]]
}

# The socket is in the home, since all rigs share /tmp.
terminal() { tmux -u -S ~/.rig/tmux "$@"; }
screen_shows() { terminal capture-pane -p | grep -qF "$1"; }
count() { { cat ~/.local/share/afterlog/*/"$1" 2>/dev/null || true; } | wc -l; }
reaches() { (($(count "$1") >= $2)); }
client_is_gone() { ! pgrep -x claude >/dev/null; }

# The client takes an Enter that comes with the text for part of a paste.
type_in() {
  terminal send-keys -l "$1"
  wait_until screen_shows "$1"
  sleep 0.5
  terminal send-keys Enter
}

turn() {
  local stops
  stops=$(count _claude_Stop.jsonl)
  "$@"
  wait_until reaches _claude_Stop.jsonl $((stops + 1))
}

# open_client [CLIENT-ARG...], in the one pane of a private tmux server
open_client() {
  local starts
  starts=$(count _claude_session_starts.jsonl)
  terminal has-session 2>/dev/null || terminal -f /dev/null new-session -d -s work -x 150 -y 50 "bash --norc"
  terminal send-keys "clear; claude --plugin-dir '$checkout' --permission-mode manual $*" Enter
  wait_until reaches _claude_session_starts.jsonl $((starts + 1))
  wait_until screen_shows "manual mode on"
}

close_client() {
  type_in /exit
  wait_until client_is_gone
}

close_terminal() {
  terminal kill-server
  wait_until workers_are_done
}

# life_in_a_pane TOKEN ID
life_in_a_pane() {
  open_client --session-id "$2" --name first-name
  type_in "/rename second-name"
  wait_until screen_shows "renamed to"
  turn type_in "Hello there"
  type_in /clear
  wait_until reaches _claude_session_starts.jsonl 2
  close_client
  open_client --resume "$2"
  close_client
  close_terminal
}

# talks_while_it_works TOKEN ID
talks_while_it_works() {
  echo "$1" >~/token
  open_client --session-id "$2" --allowedTools Bash
  type_in "/rename A name"
  wait_until screen_shows "renamed to"
  type_in RIG:paused
  wait_until test -e ~/first-tool
  type_in "leave the walrus alone"
  wait_until grep -qr '"enqueue".*walrus' ~/.claude/projects
  rm ~/first-tool
  wait_until test -e ~/last-tool
  rm ~/last-tool
  wait_until reaches _claude_Stop.jsonl 1
  terminal send-keys '!'
  type_in "echo escaped"
  wait_until grep -qr 'bash-stdout' ~/.claude/projects
  close_client
  close_terminal
}

# other TOKEN PROGRAM [ARG...]: a headless session of a client other than Claude Code
other() {
  echo "$1" >~/token
  timeout 120 "${@:2}" </dev/null
  wait_until workers_are_done
}

# in_a_pane TOKEN PROGRAM [ARG...]: one turn, after which the pane stays
in_a_pane() {
  echo "$1" >~/token
  terminal -f /dev/null new-session -d -s work -x 150 -y 50 "bash --norc"
  terminal send-keys "${*:2}; touch ~/over" Enter
  wait_until test -e ~/over
  close_terminal
}

# press KEY TEXT: Codex drops what is typed just after a screen appears, so this is made to be repeated.
press() {
  screen_shows "$2" || { terminal send-keys "$1" && sleep 1 && screen_shows "$2"; }
}

# As a user does it, since Codex keeps a hash of its own making for each hook.
trust_codex_hooks() {
  terminal -f /dev/null new-session -d -s work -x 150 -y 50 codex
  wait_until screen_shows "Trust all and continue"
  wait_until press 2 "› 2. Trust all"
  wait_until press Enter "Ask Codex"
  wait_until grep -q trusted_hash ~/.codex/config.toml
  wait_until screen_shows "mock-model"
}

# codex_in_two_panes TOKEN: the first starts the server, which then runs the hooks of the second.
codex_in_two_panes() {
  echo "$1" >~/token
  trust_codex_hooks
  mkdir ~/project/second
  terminal new-window -c ~/project/second -e MIADI_TEAM=second codex
  wait_until screen_shows "mock-model"
  wait_until press . "› ."
  turn type_in "Hello there"
  "$checkout/bin/afterlog" panes --json >~/panes
}

# codex_edits_a_prompt TOKEN
codex_edits_a_prompt() {
  echo "$1" >~/token
  trust_codex_hooks
  wait_until press . "› ."
  wait_until press C-u "Ask Codex"
  turn type_in Kept
  turn type_in Abandoned
  wait_until workers_but_codex_are_done
  wait_until press Escape "Browsing transcript"
  terminal send-keys Enter
  wait_until screen_shows "Conversation reverted"
  wait_until press C-u "Ask Codex"
  turn type_in Instead
  wait_until workers_but_codex_are_done
}

workers_but_codex_are_done() { ! pgrep -f 'launch.py worker' >/dev/null; }

# gemini_in_a_pane TEXT: narrow, so that the command's output wraps.
gemini_in_a_pane() {
  echo "$1" >~/token
  terminal -f /dev/null new-session -d -s work -x 70 -y 50 gemini
  wait_until screen_shows "Type your message"
  sleep 2
  turn type_in Hello
  type_in /quit
  wait_until reaches _claude_SessionEnd.jsonl 1
  wait_until workers_are_done
}

# paste_in TEXT: with enough lines after it for a client to set the paste aside.
paste_in() {
  { echo "$1" && seq 600; } | terminal load-buffer -
  terminal paste-buffer -p
  sleep 1.5
  terminal send-keys Enter
}

# key_pasted_into_claude TOKEN ID
key_pasted_into_claude() {
  echo "$1" | tee ~/token >>~/project/notes.txt
  open_client --session-id "$2" --allowedTools Bash,Read,Edit,Agent
  turn type_in "DB_PASSWORD=$1"
  turn paste_in "RIG:leak $1"
  wait_until reaches _claude_SubagentStop.jsonl 1
  close_client
  close_terminal
}

# key_pasted_into_codex TOKEN
key_pasted_into_codex() {
  echo "$1" >~/token
  echo "export GH_TOKEN=$1" >~/.bashrc
  terminal -f /dev/null new-session -d -s work -x 150 -y 50 codex
  wait_until screen_shows "mock-model"
  wait_until press . "› ."
  paste_in "Use $1"
  wait_until screen_shows "All done"
  wait_until grep -rq task_complete ~/.codex/sessions
  rm ~/.bashrc
}

# key_pasted_into_gemini TOKEN: narrow, so that the key wraps on the screen that it keeps.
key_pasted_into_gemini() {
  echo "so that it wraps: $1" >~/token
  terminal -f /dev/null new-session -d -s work -x 50 -y 50 gemini
  wait_until screen_shows "Type your message"
  sleep 2
  paste_in "Use $1"
  wait_until grep -rq "All done" ~/.gemini/tmp
}

# answer KEY... TEXT: at a permission prompt
answer() {
  wait_until screen_shows "esc to cancel"
  sleep 0.5
  for key in "${@:1:$#-1}"; do
    terminal send-keys "$key"
    sleep 0.2
  done
  turn type_in "${!#}"
}

# permission_prompts TOKEN ID
permission_prompts() {
  open_client --session-id "$2"
  type_in "RIG:permission one"
  answer Tab "then run the tests"
  type_in "RIG:permission two"
  answer Down Down Down Tab "use another name"
  type_in "RIG:plan"
  wait_until screen_shows "Ready to code?"
  sleep 0.5
  turn terminal send-keys Enter
  close_client
  close_terminal
}

"$@"
