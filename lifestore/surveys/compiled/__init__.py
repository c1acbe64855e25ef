"""Many small soups followed to their ends by one kernel."""
