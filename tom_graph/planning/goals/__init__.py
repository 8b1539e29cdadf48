"""Reading what an agent wants, and where it thinks things are, from what it does."""
