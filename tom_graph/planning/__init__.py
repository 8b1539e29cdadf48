"""What agents will do next, what they are bound to, and what to tell them."""
