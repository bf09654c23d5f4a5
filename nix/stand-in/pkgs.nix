# Packages made of Debian's programs and our pinned wheels, which tests/install/nix.bats mounts in the sandbox as
# /debian and /wheels. A build finds only what it declares, and an argument that is not imitated here is an error.
system:
let
  inherit (builtins) concatLists deepSeq mapAttrs;
  lib = import ./lib.nix;

  # Nix may kill a builder that closes its log before it exits, as a last command that bash has exec'ed can.
  build = name: variables: script: derivation (variables // {
    inherit name system;
    builder = "/debian/bash";
    args = [ "-euo" "pipefail" "-c" (script + "\nexit") ];
  });
  fromDebian = name: script: build name { PATH = "/debian"; } ("mkdir -p $out/bin\n" + script);

  tools = mapAttrs (name: programs: fromDebian name "cd /debian; cp ${programs} $out/bin") {
    bash = "bash";
    coreutils = "cat chmod cp cut date env head ln mkdir mv readlink tr wc";
    dash = "dash";
    gitMinimal = "git";
    gnugrep = "grep";
    gnumake = "make";
    gnused = "sed";
    jq = "jq";
  };
  onlyNamed = lib.genAttrs
    [
      "actionlint" "bats" "deadnix" "iproute2" "mandoc" "nodejs" "patchelf" "procps" "shellcheck" "statix" "strace"
      "tmux" "util-linux"
    ]
    (name: fromDebian name "exit 1");
  isDarwin = builtins.match ".*-darwin" system != null;

  runCommand = name: { nativeBuildInputs ? [ ] }: build name {
    PATH = lib.makeBinPath (nativeBuildInputs ++ (with tools; [ bash coreutils gnugrep gnumake gnused ]));
  };

  # Add only a name that nixpkgs is known to have.
  wheelsOf = {
    click = [ "click" ];
    genai-prices = [
      "annotated_types" "anyio" "genai_prices" "h11" "httpcore2" "httpx2" "idna" "pydantic" "pydantic_core"
      "truststore" "typing_extensions" "typing_inspection"
    ];
    google-re2 = [ "google_re2" ];
    hyperscan = assert system == "x86_64-linux"; [ "hyperscan" ];
    markdown-it-py = [ "markdown_it_py" "mdurl" ];
    pygments = [ "pygments" ];
    python-dotenv = [ "python_dotenv" ];
    pyyaml = [ "pyyaml" ];
    rich = [ "markdown_it_py" "mdurl" "pygments" "rich" ];
    zstandard = [ "zstandard" ];
  };
  withPackages = choose: fromDebian "python3" ''
    cp /debian/python3 $out/bin
    echo "home = /usr/bin" >$out/pyvenv.cfg
    version=$(python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
    for name in ${toString (concatLists (choose wheelsOf))}; do
      python3 -m zipfile --extract /wheels/$name-*.whl $out/lib/python$version/site-packages
    done
  '';

  mkDerivation = { pname, version, src, postPatch, dontBuild, installFlags, postInstall, meta }:
    assert dontBuild;
    deepSeq meta { inherit meta version; } // runCommand "${pname}-${version}" { } ''
      cp -r ${src} source && chmod -R u+w source && cd source
      ${postPatch}
      make SHELL=${tools.bash}/bin/bash install ${toString installFlags}
      ${postInstall}
    '';
in
tools // onlyNamed // {
  inherit lib runCommand;
  rclone = fromDebian "rclone" ""; # on the package's path, and never run here
  mkShellNoCC = { packages, WHEEL_RPATH }:
    runCommand "shell" { nativeBuildInputs = packages; } "exit 1" // { inherit WHEEL_RPATH; };
  python3 = withPackages (_: [ ]) // { inherit withPackages; };
  stdenv.cc.cc.lib = fromDebian "gcc-lib" "exit 1";
  stdenv.hostPlatform = { inherit isDarwin system; isLinux = !isDarwin; };
  stdenvNoCC = { inherit mkDerivation; };
}
