#!/usr/bin/env bash
# The flake's check: check-hook.sh PACKAGE VERSION, in an empty folder.
# The package gets no variable but HOME, so it must bring its own Python, git and jq.
set -euo pipefail
trap 'echo "check-hook.sh: line $LINENO failed" >&2' ERR
package=$1 home=$PWD/home
bare() { env -i HOME="$home" "$@"; }

mkdir -p "$home/project"
git init -q "$home/project"
git -C "$home/project" -c user.name=Tester -c user.email=tester@example.com commit -q --allow-empty -m first
token=ghp_$(head -c 3000 /dev/urandom | tr -dc A-Za-z0-9 | cut -c -36)
printf '{"type":"user","message":{"role":"user","content":"use %s"}}\n' "$token" >"$home/one.jsonl"
printf '{"session_id":"one","hook_event_name":"Stop","transcript_path":"%s","cwd":"%s"}' \
  "$home/one.jsonl" "$home/project" >payload

said=$(bare "$package/lib/afterlog/hooks/capture" --wait <payload 2>&1)
[[ -z $said ]] || { echo "the hook said: $said" >&2 && false; }
grep -F '"use [REDACTED:github-token]"' "$home/.local/share/afterlog/one/_transcript_final.jsonl"
[[ $(bare "$package/bin/afterlog" list --jq .root_commit) == *"$(git -C "$home/project" rev-parse HEAD)"* ]]
bare "$package/bin/afterlog" list | grep one

ln -s "$package/bin/afterlog" linked # as a profile does
[[ $(bare ./linked --version) == "afterlog $2" ]]
