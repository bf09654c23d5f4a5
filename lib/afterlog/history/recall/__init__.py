"""Finding a session again: the index of words and deeds, and what is asked of it."""
