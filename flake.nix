{
  description = "Keep every coding-agent session, with the secrets taken out, as plain files";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs = { self, nixpkgs }:
    let
      inherit (nixpkgs.lib) genAttrs;
      systems = [ "aarch64-darwin" "aarch64-linux" "x86_64-darwin" "x86_64-linux" ];
      perSystem = output: genAttrs systems (system: output {
        pkgs = nixpkgs.legacyPackages.${system};
        afterlog = self.packages.${system}.default;
      });
      programs = builtins.attrNames (builtins.readDir ./bin);
    in
    {
      packages = perSystem ({ pkgs, ... }: {
        default = import ./nix/package.nix { inherit pkgs; src = self; };
      });

      apps = perSystem ({ afterlog, ... }:
        let app = name: { type = "app"; program = "${afterlog}/bin/${name}"; };
        in genAttrs programs app // { default = app "afterlog"; });

      checks = perSystem ({ pkgs, afterlog }: {
        hook = pkgs.runCommand "afterlog-hook-check" { nativeBuildInputs = [ pkgs.gitMinimal ]; } ''
          bash ${./nix/check-hook.sh} ${afterlog} ${afterlog.version}
          mkdir "$out"
        '';
      });

      # What `make test` and `make lint` do not install for themselves.
      devShells = perSystem ({ pkgs, ... }: {
        default = pkgs.mkShellNoCC {
          packages = with pkgs; [ actionlint bats deadnix gitMinimal gnumake jq mandoc nodejs python3 shellcheck statix tmux ]
            ++ lib.optionals stdenv.hostPlatform.isLinux [ iproute2 patchelf procps strace util-linux ];
          # Wheels count on the system's C++ library, where Nix's Python does not look. See the Makefile.
          WHEEL_RPATH = pkgs.lib.optionalString pkgs.stdenv.hostPlatform.isLinux "${pkgs.stdenv.cc.cc.lib}/lib";
        };
      });

      homeModules.default = import ./nix/home-manager.nix self;
    };
}
