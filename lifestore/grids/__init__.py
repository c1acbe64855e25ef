"""The grid as users have it: the engine's, with speed, a fate and a picture."""
