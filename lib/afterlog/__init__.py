"""afterlog's modules are private: the programs, the stream and the archive are the interface."""

__version__ = "0.1.0"
