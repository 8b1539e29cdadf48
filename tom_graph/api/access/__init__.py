"""Callers other than the owner: their tokens, and what each may read and write."""
