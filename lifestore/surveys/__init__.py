"""Many soups at once, here or on a cluster. Only their results are kept."""
