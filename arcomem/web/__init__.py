"""Search pages, REST services and the SPARQL endpoint."""
