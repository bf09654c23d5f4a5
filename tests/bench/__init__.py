"""The speed and memory targets. Each is a ratio of things timed in turn in one run, so that it holds on any machine."""
