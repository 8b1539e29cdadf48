"""SPARQL over a world, and a world in somebody else's triple store."""
