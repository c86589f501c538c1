"""The on-disk store: each owner's triples in part files, and an Oxigraph index of their union."""
