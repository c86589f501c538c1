"""Archives to page text in JSONL, as a bare script: `bare_text.py CRAWL OUTPUT`."""

import sys
from multiprocessing import Pool
from pathlib import Path

import orjson
from fastwarc.warc import ArchiveIterator, WarcRecordType
from selectolax.lexbor import LexborHTMLParser


def extract(archive: Path, output: Path) -> None:
    with archive.open("rb") as file, (output / f"{archive.name}.jsonl").open("wb") as lines:
        for record in ArchiveIterator(file, record_types=WarcRecordType.response):
            if record.http_content_type != "text/html":
                continue
            page = LexborHTMLParser(record.reader.read())
            title = page.css_first("title")
            page.strip_tags(["script", "style", "iframe"])
            row = {
                "url": record.headers["WARC-Target-URI"],
                "date": record.headers["WARC-Date"],
                "title": title.text() if title else "",
                "text": page.body.text() if page.body else "",
            }
            lines.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    crawl, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    with Pool() as pool:
        pool.starmap(extract, [(archive, output) for archive in sorted(crawl.iterdir())], 1)
