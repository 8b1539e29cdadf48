"""What the engine says to a user: fitted to their beliefs, and free of what they may not hear."""
