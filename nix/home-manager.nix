flake: { config, lib, pkgs, ... }:
let
  inherit (lib) mkIf mkOption types;
  inherit (pkgs.stdenv.hostPlatform) isDarwin isLinux system;
  cfg = config.programs.afterlog;

  # The plugin's events, with the package in the plugin's place.
  locate = builtins.replaceStrings [ "\${CLAUDE_PLUGIN_ROOT}" ] [ "${cfg.package}/lib/afterlog" ];
  wire = group: group // { hooks = map (hook: hook // { command = locate hook.command; }) group.hooks; };
  hooks = builtins.mapAttrs (_: map wire) (builtins.fromJSON (builtins.readFile ../hooks/hooks.json)).hooks;

  text = value: if builtins.isBool value then (if value then "1" else "0") else toString value;
  line = name: value: "${name}='${lib.escape [ "\\" "'" ] (text value)}'\n";

  sweep = [ "${cfg.package}/bin/afterlog" "sweep" "--all" ];
  folders = {
    XDG_CACHE_HOME = config.xdg.cacheHome;
    XDG_CONFIG_HOME = config.xdg.configHome;
    XDG_DATA_HOME = config.xdg.dataHome;
    XDG_STATE_HOME = config.xdg.stateHome;
  };

  # A timer does not see the shell's variables, and those are how home-manager moves an agent's folder.
  agentHomes = "CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME|PI_CODING_AGENT_DIR|OPENCODE_DB|HERMES_HOME";
  isOurs = name: builtins.match "${agentHomes}|AFTERLOG_.*" name != null;
  known = folders // { HOME = config.home.homeDirectory; };
  expand = builtins.replaceStrings
    (builtins.concatMap (name: [ ("$" + name) ("\${" + name + "}") ]) (builtins.attrNames known))
    (builtins.concatMap (path: [ path path ]) (builtins.attrValues known));
  fromShell = lib.filterAttrs (name: value: isOurs name && value != null) config.home.sessionVariables;
  variables = folders // builtins.mapAttrs (_: value: expand (toString value)) fromShell;
  forSystemd = name: value: ''"${name}=${builtins.replaceStrings [ "%" ] [ "%%" ] (lib.escape [ "\\" "\"" ] value)}"'';
in
{
  options.programs.afterlog = {
    enable = lib.mkEnableOption "afterlog, which keeps every coding-agent session, redacted";

    package = mkOption {
      type = types.package;
      inherit (flake.packages.${system}) default;
      defaultText = "the package of afterlog's flake";
      description = "The afterlog package.";
    };

    settings = mkOption {
      type = types.attrsOf (types.oneOf [ types.bool types.int types.str ]);
      default = { };
      example = { AFTERLOG_ROOT = "~/sessions"; AFTERLOG_GIT_GUARD = true; };
      description = "The contents of config.env; see afterlog-config(5). Anyone can read them in the Nix store.";
    };

    claudeCode.enable = mkOption {
      type = types.bool;
      default = true;
      description = "Whether to add the hooks to programs.claude-code.settings.";
    };

    sweep.enable = mkOption {
      type = types.bool;
      default = true;
      description = "Whether to run `afterlog sweep --all` daily.";
    };
  };

  config = mkIf cfg.enable {
    assertions = [{
      assertion = cfg.claudeCode.enable -> config.programs.claude-code.enable;
      message = ''
        programs.afterlog can wire its hooks only if programs.claude-code.enable is set.
        Otherwise set programs.afterlog.claudeCode.enable = false, and run `afterlog install`.
      '';
    }];

    home.packages = [ cfg.package ];

    programs.claude-code.settings = mkIf cfg.claudeCode.enable { inherit hooks; };

    xdg.configFile."afterlog/config.env" = mkIf (cfg.settings != { }) {
      text = lib.concatStrings (lib.mapAttrsToList line cfg.settings);
    };

    systemd.user = mkIf (cfg.sweep.enable && isLinux) {
      services.afterlog-sweep = {
        Unit.Description = "Catch the afterlog archive up";
        Service = {
          Type = "oneshot";
          ExecStart = toString sweep;
          Environment = lib.mapAttrsToList forSystemd variables;
          Nice = 19;
        };
      };
      timers.afterlog-sweep = {
        Unit.Description = "Catch the afterlog archive up daily";
        Timer = { OnCalendar = "daily"; Persistent = true; };
        Install.WantedBy = [ "timers.target" ];
      };
    };

    launchd.agents.afterlog-sweep = mkIf (cfg.sweep.enable && isDarwin) {
      enable = true;
      config = {
        ProgramArguments = sweep;
        EnvironmentVariables = variables;
        StartCalendarInterval = [{ Hour = 12; Minute = 0; }];
        ProcessType = "Background";
      };
    };
  };
}
