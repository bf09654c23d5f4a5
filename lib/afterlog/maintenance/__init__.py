"""The verbs that check or change what is already archived."""
