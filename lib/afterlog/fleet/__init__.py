"""One archive across machines: what push and pull do, through rclone."""
