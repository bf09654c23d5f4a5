"""afterlog's modules are private: the programs, the stream and the archive are the interface."""

__version__ = "0.2.0"
