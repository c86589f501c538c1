"""The files and measures of retrieval experiments: topics, runs, judgments, trec_eval's figures."""
