{ pkgs, src }:
let
  inherit (pkgs) lib;
  inherit (builtins) filter fromJSON fromTOML head match readFile;
  inherit (fromTOML (readFile ../pyproject.toml)) project;

  names = map (requirement: head (match "([a-z0-9-]+).*" requirement)) project.dependencies;
  isPackaged = name: name != "hyperscan" || pkgs.stdenv.hostPlatform.system == "x86_64-linux";
  python = pkgs.python3.withPackages (available: map (name: available.${name}) (filter isPackaged names));
in
pkgs.stdenvNoCC.mkDerivation {
  pname = project.name;
  inherit (fromJSON (readFile ../.claude-plugin/plugin.json)) version;
  inherit src;

  # `command -p` looks in folders that NixOS does not have.
  postPatch = ''
    sed -i -e '1s|^#!/bin/sh|#!${pkgs.dash}/bin/dash|' -e 's|command -p |${pkgs.coreutils}/bin/|g' \
      bin/* hooks/* lib/launch.sh pkg/launcher
  '';

  dontBuild = true;
  installFlags = [
    "PREFIX=${placeholder "out"}"
    "RUNTIME_PYTHON=${python}/bin/python3"
    "RUNTIME_PATH=${lib.makeBinPath [ pkgs.gitMinimal pkgs.jq pkgs.rclone ]}"
  ];

  # nix-darwin's profiles link bin but not lib, and `afterlog install` needs a path to the hooks that outlives this one.
  postInstall = ''
    ln -s ../lib/afterlog "$out/bin/.afterlog"
  '';

  meta = {
    inherit (project) description;
    license = lib.licenses.mit;
    mainProgram = "afterlog";
  };
}
