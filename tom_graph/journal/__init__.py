"""The append-only, hash-chained store of items: the only state."""
