{
  description = "Takes the place of nixpkgs where it cannot be fetched. docs/install.md says what that leaves unproven";

  outputs = _:
    let lib = import ./lib.nix;
    in {
      inherit lib;
      legacyPackages = lib.genAttrs [ "aarch64-darwin" "aarch64-linux" "x86_64-darwin" "x86_64-linux" ] (import ./pkgs.nix);
    };
}
