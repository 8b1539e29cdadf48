"""Bringing a triple store that is not ours into line with a world."""
