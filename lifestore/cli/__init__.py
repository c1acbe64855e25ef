"""The `life` command. Each command parses, calls the library, and prints."""
