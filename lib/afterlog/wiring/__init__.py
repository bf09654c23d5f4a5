"""What `install` and `uninstall` change, and what `status` says of it."""
