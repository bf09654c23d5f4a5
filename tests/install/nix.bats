#!/usr/bin/env bats
# The flake under real Nix, with nix/stand-in for nixpkgs. Needs root, for the sandbox.

# shellcheck source=helper.bash
source "$BATS_TEST_DIRNAME/helper.bash"

setup_file() {
  snapshot "$BATS_FILE_TMPDIR/flake"
  mkdir "$BATS_FILE_TMPDIR/empty"
  echo '{"flakes": [], "version": 2}' >"$BATS_FILE_TMPDIR/registry.json"
  local mounts=(/bin/sh=/usr/bin/dash /debian=/usr/bin "/wheels=$WHEELS" /lib=/usr/lib '/lib64=/usr/lib64?' /usr/lib
    "/usr/lib/python3=$BATS_FILE_TMPDIR/empty")
  NIX_CONFIG=$(printf '%s\n' "build-users-group =" "experimental-features = flakes nix-command" \
    "flake-registry = $BATS_FILE_TMPDIR/registry.json" "sandbox = true" "sandbox-fallback = false" \
    "sandbox-paths = ${mounts[*]}" "substituters =")
  export NIX_CONFIG FLAKE=$BATS_FILE_TMPDIR/flake STORE=$BATS_FILE_TMPDIR/store
}

# in_store COMMAND...: nix, with no network and a store of the tests' own
in_store() { unshare --net nix --offline --store "$STORE" "$@"; }
flake() { in_store "$@" --no-write-lock-file --override-input nixpkgs "path:$FLAKE/nix/stand-in"; }
build() { flake build --no-link --json "$FLAKE" | jq -er '.[0].outputs.out'; }

# module SYSTEM VALUES [ARGUMENTS]: what the home-manager module sets
module() {
  flake eval --impure --json "$FLAKE#homeModules.default" --apply \
    "module: import $FLAKE/nix/stand-in/home.nix { inherit module; system = \"$1\"; values = { $2 }; ${3:-} }"
}

# use_store PACKAGE: from now on the rig runs its commands in nix shell, which shows our store as /nix/store.
use_store() {
  shown=$1
  # shellcheck disable=SC2317  # the helpers call it
  rig() {
    "$checkout/tests/rig/run.sh" "$home" env NIX_CONFIG="$NIX_CONFIG" \
      nix --offline --store "$STORE" shell "$shown" --command "$@" 3>&-
  }
}

@test "statix and deadnix find nothing" {
  "$NIX_LINTERS/statix" check "$FLAKE"
  "$NIX_LINTERS/deadnix" --fail "$FLAKE"
}

@test "the lock is for the input that the flake names" {
  locked=$(jq -r '.nodes.nixpkgs.original | "\(.type):\(.owner)/\(.repo)/\(.ref)"' "$FLAKE/flake.lock")
  [ "$(in_store eval --raw --file "$FLAKE/flake.nix" inputs.nixpkgs.url)" = "$locked" ]
}

@test "the flake's checks pass, and every output evaluates for every system" {
  flake flake check --print-build-logs "$FLAKE"
  for output in apps checks devShells packages; do
    flake eval --json "$FLAKE#$output" | jq -e 'length == 4 and all(length > 0)'
  done
}

@test "the flake has the program's version" {
  version=$(flake eval --raw "$FLAKE#default.version")
  [ "afterlog $version" = "$("$checkout/bin/afterlog" --version)" ]
}

@test "two builds in two stores are the same, bit for bit" {
  first=$(build)
  sleep 1 # so that a timestamp would differ
  second=$(STORE=$BATS_TEST_TMPDIR/store build)

  [ "$first" = "$second" ]
  diff -r "$STORE$first" "$BATS_TEST_TMPDIR/store$second"
  [ "$(in_store hash path "$STORE$first")" = "$(in_store hash path "$BATS_TEST_TMPDIR/store$second")" ]
}

@test "the module has a timer for each system, and sets only what is asked" {
  module x86_64-linux 'enable = true;' | jq -e '.home.packages[0] as $package
    | .systemd.user.services."afterlog-sweep".Service.ExecStart == "\($package)/bin/afterlog sweep --all"
      and .systemd.user.timers."afterlog-sweep".Timer.OnCalendar == "daily"
      and ([.launchd.agents[], .xdg.configFile[]] | all(. == null)) and .assertions[0].assertion'
  module aarch64-darwin 'enable = true;' | jq -e '.home.packages[0] as $package | .systemd.user == null
    and .launchd.agents."afterlog-sweep".config.ProgramArguments == ["\($package)/bin/afterlog", "sweep", "--all"]'
  module x86_64-linux 'enable = true; sweep.enable = false; claudeCode.enable = false;' |
    jq -e '.systemd.user == null and .programs."claude-code".settings == null'
  module x86_64-linux 'enable = true;' 'hasClaudeCode = false;' | jq -e '.assertions[0].assertion == false'
  [ "$(module x86_64-linux '')" = null ]
}

@test "the timers get the session variables that move an agent's folder, and no others" {
  # shellcheck disable=SC2016  # for the module to expand
  local set='sessionVariables = { CLAUDE_CONFIG_DIR = "/home/alice/50% a"; CODEX_HOME = "\${XDG_CONFIG_HOME}/codex"; A = 1; };'
  module x86_64-linux 'enable = true;' "$set" | jq -e '.systemd.user.services."afterlog-sweep".Service.Environment
    | map(select(contains("XDG_") | not))
    == ["\"CLAUDE_CONFIG_DIR=/home/alice/50%% a\"", "\"CODEX_HOME=/home/alice/.config/codex\""]'
  module x86_64-darwin 'enable = true;' "$set" | jq -e '.launchd.agents."afterlog-sweep".config.EnvironmentVariables
    | .CLAUDE_CONFIG_DIR == "/home/alice/50% a" and .CODEX_HOME == "/home/alice/.config/codex" and .A == null'
}

@test "in the development shell, make has the wheels find Nix's C++ library" {
  libraries=$(flake eval --raw "$FLAKE#devShells.x86_64-linux.default.WHEEL_RPATH")
  [[ $libraries == /nix/store/*-gcc-lib/lib ]]
  prepare

  rig env WHEEL_RPATH="$libraries" make -C "$clone"

  [[ $(patchelf --print-rpath "$clone"/.venv/lib/*/site-packages/re2/_re2*.so) == *"$libraries" ]]
  [ "$(echo hello | rig "$clone/bin/redact")" = hello ]
}

@test "from a profile that links only bin, as nix-darwin's do, install writes no store path" {
  package=$(build)
  rig mkdir -p "$home/profile/bin"
  for entry in "$STORE$package"/bin/{.[a-z],}*; do ln -s "${entry#"$STORE"}" "$home/profile/bin"; done
  use_store "$package"

  rig env NIX_PROFILES="$home/profile" "$home/profile/bin/afterlog" install --yes --timer
  run -1 grep /nix/store "$home/.claude/settings.json"
  grep "ExecStart=.* $home/profile/" "$home/.config/systemd/user/afterlog-sweep.service"
  session "$ID"

  bin=$home/profile/bin
  assert_captured
  afterlog status
}

@test "wired and configured by the module, the package captures a session" {
  package=$(build)
  system=$(in_store eval --impure --raw --expr builtins.currentSystem)
  configuration=$(module "$system" "enable = true; settings = { AFTERLOG_ROOT = \"~/Alice's sessions\"; };")
  rig mkdir -p "$home/.claude" "$home/.config/afterlog"
  jq '.programs."claude-code".settings' <<<"$configuration" >"$home/.claude/settings.json"
  jq -r '.xdg.configFile."afterlog/config.env".text' <<<"$configuration" >"$home/.config/afterlog/config.env"
  archive="$home/Alice's sessions" record="$home/Alice's sessions/$ID" bin=$package/bin
  use_store "$package"

  session "$ID"

  assert_captured
}
