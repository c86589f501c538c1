"""H2RDF: the knowledge base in an HBase table, as a term dictionary and three index orders.

The design is from Papailiou et al., "H2RDF: Adaptive Query Processing on RDF Data in the
Cloud" (2012). The table's layout is this project's own.
"""
