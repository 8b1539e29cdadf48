"""`tom-graph serve`: the SPARQL endpoint and the HTTP API."""
