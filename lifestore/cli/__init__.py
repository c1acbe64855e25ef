"""The `life` command. Each command parses, calls the library, and prints."""

from lifestore.cli.application import app

__all__ = ["app"]
