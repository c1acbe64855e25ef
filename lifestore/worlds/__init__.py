"""Store and World: creating, evolving, editing, forking, reading and verifying."""
