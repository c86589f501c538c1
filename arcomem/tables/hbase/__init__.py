"""Tables in HBase, through its Thrift server."""
