import pytest

from arcomem import open_index
from arcomem.index import CrawlTable, IndexOptions, build_index
from arcomem.tables import open_tables
from tests.warcs import response, revisit, write_warc

TEXTS = {
    "d1": "<title>White House</title> the white house held a press conference",
    "d2": "<title>Dogs</title> a dog chased the cat into a house that is white",
    "d3": "<title>Cats</title> the cat agreed to press the dog, and the dog agreed",
    "d4": "to be or not to be in the Bank of America",
    "d5": "l'archive numérique du musée, 北京大学的图书馆",
    "d6": "北方的大城市有很多学生, 南京",
    "d7": "see http://example.org/a?b=1 for C# and e-mail, with a puppy",
    "d8": "bank holiday in north america",
}


def page(title, body):
    return f"<!doctype html><title>{title}</title><p>{body}</p>"


@pytest.fixture(scope="session")
def build(tmp_path_factory, engine):
    def build(texts, **options):
        folder = tmp_path_factory.mktemp("index")
        documents = (
            f"<DOC>\n<DOCNO>{docno}</DOCNO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n"
            for docno, text in texts.items()
        )
        (folder / "docs.trectext").write_text("".join(documents))
        build_index(folder / "docs.trectext", folder / "index", IndexOptions(**options), engine)
        return folder / "index"

    return build


@pytest.fixture(scope="session")
def texts():
    return TEXTS


@pytest.fixture(scope="session")
def small_path(build, tmp_path_factory):
    priors = tmp_path_factory.mktemp("priors") / "rank.tsv"
    priors.write_text("".join(f"d{n}\t{-n}\n" for n in range(1, 9)))
    return build(TEXTS, priors={"rank": priors})


@pytest.fixture(scope="session")
def small(small_path):
    return open_index(small_path)


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    storm = page("Storm", "storm storm closes the harbour")
    records = [
        response("http://www.news.example/storm", storm, date="2020-01-14T08:00:00Z"),
        response("http://www.news.example/storm", storm, date="2021-12-31T23:59:59Z"),
        revisit("http://www.news.example/storm", storm, date="2022-01-01T00:00:00Z"),
        response("https://Blog.News.example:8443/", page("Blog", "a storm blog of ours")),
        response("http://fakenews.example/", page("Fake", "no storm \x1b[31m at all, they say")),
        response("http://news.example@other.example/a.txt", "storm notes", "text/plain"),
    ]
    return write_warc(tmp_path_factory.mktemp("crawl") / "crawl.warc.gz", records)


@pytest.fixture(scope="session")
def crawl_path(archive, engine):
    tables = open_tables(str(archive.parent / "tables"))
    tables.ingest([archive], "crawl", engine)
    build_index(CrawlTable(tables.address, "crawl"), archive.parent / "index", engine=engine)
    return archive.parent / "index"
