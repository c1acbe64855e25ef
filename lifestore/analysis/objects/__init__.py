"""What is in a grid now: its clusters and objects, and their names."""
