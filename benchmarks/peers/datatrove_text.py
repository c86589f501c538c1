"""Archives to page text in JSONL, with datatrove: `datatrove_text.py CRAWL OUTPUT`."""

import os
import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import WarcReader
from datatrove.pipeline.writers import JsonlWriter


def extract(documents, rank, world_size):
    from selectolax.lexbor import LexborHTMLParser

    for document in documents:
        page = LexborHTMLParser(document.text)
        title = page.css_first("title")
        page.strip_tags(["script", "style"])
        document.metadata["title"] = title.text() if title else ""
        document.text = page.body.text() if page.body else ""
        yield document


if __name__ == "__main__":
    crawl, output = sys.argv[1:]
    LocalPipelineExecutor(
        [WarcReader(crawl), extract, JsonlWriter(output, compression=None)],
        tasks=os.cpu_count(),
        logging_dir=f"{output}-logs",
        skip_completed=False,
    ).run()
