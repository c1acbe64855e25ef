"""Store and World: creating, evolving, editing, forking and verifying."""
