"""When the pipeline runs: after a hook's event, and in a sweep."""
