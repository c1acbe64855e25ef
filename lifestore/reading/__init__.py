"""Any generation of a stored world: which event accounts for it, and what its cells are."""
