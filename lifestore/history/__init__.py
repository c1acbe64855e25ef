"""Events, and the Store and World that create, evolve, edit, fork, replay and verify."""
