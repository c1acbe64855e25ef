"""What a grid is, and what becomes of it. It needs no store."""
