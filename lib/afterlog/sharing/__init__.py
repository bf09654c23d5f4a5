"""A session as one page for other people, in which nothing that it says can run, load or break out."""
