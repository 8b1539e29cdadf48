"""Reading and writing JSON, MPAI's types and RDF."""
