"""Archives to a stemmed positional index with stored text: fastwarc, selectolax and tantivy.

Usage: tantivy_crawl.py CRAWL OUTPUT WORKERS. Each process builds an index of its own, which is
quicker than sending text to one writer. Prints the number of documents.
"""

import sys
from multiprocessing import Pool
from pathlib import Path

import tantivy
from fastwarc.warc import ArchiveIterator, WarcRecordType
from selectolax.lexbor import LexborHTMLParser


def page_text(content):
    tree = LexborHTMLParser(content)
    tree.strip_tags(["script", "style"])
    return tree.root.text(separator=" ")


def pdf_text(content):
    from pypdfium2 import PdfDocument  # here, so that a crawl without PDFs doesn't pay for it

    return "\n".join(page.get_textpage().get_text_range() for page in PdfDocument(content))


EXTRACTORS = {"text/html": page_text, "application/pdf": pdf_text}


def index_files(files, folder):
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("url", stored=True, tokenizer_name="raw")
    schema.add_text_field("text", stored=True, tokenizer_name="en_stem")
    folder.mkdir(parents=True)
    writer = tantivy.Index(schema.build(), str(folder)).writer(500_000_000, num_threads=1)
    count = 0
    for file in files:
        with open(file, "rb") as stream:
            for record in ArchiveIterator(stream, record_types=WarcRecordType.response):
                if extract := EXTRACTORS.get(record.http_content_type):
                    url, text = record.headers["WARC-Target-URI"], extract(record.reader.read())
                    writer.add_document(tantivy.Document(url=url, text=text))
                    count += 1
    writer.commit()
    writer.wait_merging_threads()
    return count


if __name__ == "__main__":
    files, output, workers = (
        sorted(Path(sys.argv[1]).iterdir()),
        Path(sys.argv[2]),
        int(sys.argv[3]),
    )
    shares = [(files[n::workers], output / str(n)) for n in range(workers)]
    with Pool(workers) as pool:
        print(sum(pool.starmap(index_files, shares)))
