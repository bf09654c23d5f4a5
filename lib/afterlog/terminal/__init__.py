"""Where a session runs: its process and its terminal."""
