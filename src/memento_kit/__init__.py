"""Project memory for AI coding assistants. The modules are internal; the commands are public."""

__version__ = "0.1.0"
