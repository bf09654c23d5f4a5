"""What the archive's files say, for the commands that read it. Nothing here writes to the archive."""
