"""`World` and `Mind`: the Python interface."""
