"""Who knows what, who is wrong, and why."""
