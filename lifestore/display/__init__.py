"""Terminal drawing, pictures, files for other tools, and the player."""
