"""What a plugin does for itself when no afterlog is installed. lib/plugin.sh decides when."""
