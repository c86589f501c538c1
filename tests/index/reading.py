"""What the tests ask of an open index."""


def found(index, query, **options):
    return sorted(index.search(query, 10_000, **options).docnos)


def ranking(index, query, **options):
    return [(hit.docno, hit.score) for hit in index.search(query, 10_000, **options)]


def docnos(index):
    return list(index.collection.column("docno"))


def texts(index):
    """Each document's stored text, with single spaces."""
    return {docno: " ".join(index.document(docno).text.split()) for docno in docnos(index)}
