"""guarded-read's work: finds what the archive lacks of a session, and reads that."""
