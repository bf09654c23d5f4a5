"""Which rules and known values govern a session, and whether it is captured at all."""
