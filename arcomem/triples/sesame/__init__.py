"""sesameRemote: the knowledge base in a repository on an RDF4J server."""
