"""The questions that a history answers. Each file is one, or else a part that they share."""
