"""Where this copy of afterlog is, and what `install`, `uninstall` and the plugin's setup change."""
