"""What agents will do next, and what to tell them."""
