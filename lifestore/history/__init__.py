"""The events of a world, and what they mean. Pure: no SQL, no rows and no clock."""
