"""The links of a crawl, and the modules that read them: graphs, anchor text and PageRank."""
