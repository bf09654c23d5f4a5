"""The archive on disk: its names, its cursors, and how it is written and read. See afterlog-archive(5)."""
