"""A TREC text file to a stemmed positional index, with tantivy on one thread.

Usage: tantivy_text.py FILE OUTPUT. Prints the number of documents.
"""

import sys
from pathlib import Path

import tantivy

schema = tantivy.SchemaBuilder()
schema.add_text_field("docno", stored=True, tokenizer_name="raw", index_option="basic")
schema.add_text_field("text", tokenizer_name="en_stem")
Path(sys.argv[2]).mkdir(parents=True)
writer = tantivy.Index(schema.build(), sys.argv[2]).writer(1_000_000_000, num_threads=1)
documents = Path(sys.argv[1]).read_text("utf-8").split("<DOCNO>")[1:]
for document in documents:
    docno, _, rest = document.partition("</DOCNO>")
    text = rest.partition("<TEXT>")[2].rpartition("</TEXT>")[0]
    writer.add_document(tantivy.Document(docno=docno, text=text))
writer.commit()
writer.wait_merging_threads()
print(len(documents))
