# The functions of nixpkgs' lib that we use. Any other name is an error.
let
  inherit (builtins) all any attrNames attrValues concatStringsSep foldl' isAttrs replaceStrings;
in
rec {
  concatStrings = concatStringsSep "";
  escape = characters: replaceStrings characters (map (character: "\\" + character) characters);
  filterAttrs = wanted: set: removeAttrs set (builtins.filter (name: !wanted name set.${name}) (attrNames set));
  genAttrs = names: value: foldl' (set: name: set // { ${name} = value name; }) { } names;
  licenses.mit = "MIT";
  makeBinPath = packages: concatStringsSep ":" (map (package: package + "/bin") packages);
  mapAttrsToList = apply: set: map (name: apply name set.${name}) (attrNames set);
  optionalString = wanted: text: if wanted then text else "";
  optionals = wanted: list: if wanted then list else [ ];

  # For home.nix. A type is only its test, and nothing is merged.
  mkEnableOption = description: mkOption { inherit description; type = types.bool; default = false; };
  mkIf = wanted: value: if wanted then value else null;
  mkOption = { type, default, description, defaultText ? null, example ? default }@option:
    assert type default && type example && description != defaultText;
    option // { isOption = true; };
  types = {
    attrsOf = type: value: isAttrs value && all type (attrValues value);
    bool = builtins.isBool;
    int = builtins.isInt;
    oneOf = choices: value: any (type: type value) choices;
    package = value: value.type or null == "derivation";
    str = builtins.isString;
  };
}
