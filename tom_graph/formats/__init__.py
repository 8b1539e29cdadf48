"""Reading and writing JSON, MPAI records, RDF and stories."""
