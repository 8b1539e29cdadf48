"""A scenario a page at a time, for screens."""
