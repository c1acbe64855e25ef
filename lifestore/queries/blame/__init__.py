"""Where each object came from."""
