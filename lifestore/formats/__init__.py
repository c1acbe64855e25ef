"""Text to cells and back, one module for each format. Pure."""
