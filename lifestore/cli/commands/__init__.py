"""One file for each command, named for it. None imports another."""
