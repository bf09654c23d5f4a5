"""store's work: commits sealed items, and derives the ledgers and the manifest from them."""
