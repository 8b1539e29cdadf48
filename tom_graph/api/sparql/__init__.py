"""SPARQL over a world, evaluated in worker processes that can be killed."""
