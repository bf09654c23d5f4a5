#!/usr/bin/env bats

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

# These tests are not about how .venv is made, so they borrow ours.
prepare_with_venv() {
  prepare
  ln -s "$checkout/.venv" "$clone/.venv"
  touch -r "$checkout/requirements.txt" "$clone/requirements.txt"
}

make_in_clone() { rig make -C "$clone" "$@"; }

@test "a staged install captures a session once it is moved to a prefix with spaces" {
  prepare
  prefix="$home/my tools"

  make_in_clone install DESTDIR="$home/the stage" PREFIX="$prefix"

  [ ! -e "$prefix" ]
  mv "$home/the stage$prefix" "$prefix"
  run -1 grep -rlF -e "$clone" -e "$home/the stage" "$prefix"
  assert_works "$prefix/bin" "$prefix/lib/afterlog"
  diff <(ls "$checkout/man") <(find "$prefix/share/man" -path '*/man[157]/*' -printf '%f\n' | sort)
}

@test "each shell's completion offers the verbs" {
  prepare_with_venv
  make_in_clone install PREFIX="$home/.local"
  local share=$home/.local/share path=PATH=$home/.local/bin:/usr/bin:/bin

  # shellcheck disable=SC2016 # for the other shell to expand
  run -0 rig env "$path" bash -c 'source "$0"; COMP_WORDS=(afterlog swe) COMP_CWORD=1
    _afterlog_completion afterlog; echo "${COMPREPLY[*]}"' "$share/bash-completion/completions/afterlog"
  [ "$output" = sweep ]

  run -0 rig env "$path" fish -c "complete -C 'afterlog swe'"
  [[ $output == sweep* ]]

  # Outside its line editor zsh cannot offer a word, so _describe prints it.
  # shellcheck disable=SC2016
  run -0 rig env "$path" zsh -c 'fpath=($0 $fpath); autoload compinit; compinit -u -D; _describe() { print ${(P)3}; }
    words=(afterlog swe) CURRENT=2; $_comps[afterlog]' "$share/zsh/site-functions"
  [[ $output == sweep* ]]
}

@test "uninstall leaves the prefix as it was, and the archive in it" {
  prepare_with_venv
  prefix=$home/.local
  mkdir -p "$prefix/bin" "$prefix/share/man/man7" "$archive/$ID"
  touch "$prefix/bin/other" "$archive/$ID/_transcript_final.jsonl"
  before=$(find "$prefix" | sort)

  touch "$clone/man/dropped.1"
  make_in_clone install PREFIX="$prefix"
  [ -f "$prefix/share/man/man1/dropped.1" ]
  rm "$clone/man/dropped.1"
  make_in_clone install PREFIX="$prefix"
  [ ! -e "$prefix/share/man/man1/dropped.1" ]
  make_in_clone uninstall PREFIX="$prefix"

  diff <(echo "$before") <(find "$prefix" | sort)
  run -2 make_in_clone uninstall PREFIX="$prefix"
  [[ $output == *"has put nothing in"* ]]
}

@test "install overwrites no other program, and takes no relative prefix" {
  prepare_with_venv
  mkdir -p "$home/prefix/bin"
  echo theirs >"$home/prefix/bin/store"

  run -2 make_in_clone install PREFIX="$home/prefix"
  [[ $output == *"bin/store exists"* ]]
  [ "$(find "$home/prefix" -type f -exec cat {} +)" = theirs ]

  run -2 make_in_clone install PREFIX=here
  [[ $output == *"PREFIX must be an absolute path"* ]]
}
