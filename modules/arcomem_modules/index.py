from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arcomem import Option, StandardProcess
from arcomem.index.analysis import PORTER2, Analyzer


class Index(StandardProcess):
    """Builds a search index of the crawl's pages, texts and PDFs.

    Dependencies such as PageRank and AnchorText add priors and the field `anchor`.
    """

    options = {
        "stemmer": Option(str, PORTER2, "porter2, none, or a language such as french."),
        "stopwords": Option(Path, None, "A file of words to leave out."),
        "binned": Option(bool, False, "Also store finished scores, for the fastest search."),
        "ranking": Option(str, "bm25", "The function whose scores a binned index stores."),
    }
    needs_output = True
    resumes_itself = True

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        Analyzer(config["stemmer"])

    def run(self) -> None:
        from arcomem.index import CrawlTable, IndexOptions, index_job

        config, table, wanted = self.config, self.table, self.table.wanted
        mimetype, use_header = (wanted.regex, wanted.use_header) if wanted else (None, False)
        source = CrawlTable(table.address, table.table, mimetype, use_header, table.limit)
        options = IndexOptions(
            stemmer=config["stemmer"],
            stopwords=config["stopwords"] or (),
            module_outputs=list(self.dependencies.values()),
            binned=config["ranking"] if config["binned"] else None,
        )
        self.run_job(index_job(source, self.output_location, options))
