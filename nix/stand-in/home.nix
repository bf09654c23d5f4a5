# Takes the place of home-manager: what our module sets, given a system and values for its options.
{ module, system, values, hasClaudeCode ? true, sessionVariables ? { } }:
let
  inherit (builtins) attrNames mapAttrs;
  pkgs = import ./pkgs.nix system;

  settle = option: value:
    if option ? isOption then assert option.type value; value
    else assert removeAttrs value (attrNames option) == { };
    mapAttrs (name: inner: settle inner (value.${name} or inner.default or { })) option;

  result = module {
    inherit pkgs;
    inherit (pkgs) lib;
    config = {
      home = { inherit sessionVariables; homeDirectory = "/home/alice"; };
      programs.afterlog = settle result.options.programs.afterlog values;
      programs.claude-code.enable = hasClaudeCode;
      xdg = mapAttrs (_: folder: "/home/alice/${folder}") {
        cacheHome = ".cache";
        configHome = ".config";
        dataHome = ".local/share";
        stateHome = ".local/state";
      };
    };
  };
in
result.config
