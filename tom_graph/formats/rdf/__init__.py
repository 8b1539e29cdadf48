"""RDF: lifting items into one named graph a mind, and reading them back."""
