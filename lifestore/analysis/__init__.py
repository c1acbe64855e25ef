"""What a grid is, and what becomes of it. Pure: it needs no store."""
