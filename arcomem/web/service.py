"""What the pages and the REST services share: the index, the knowledge base, and a search."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import HTTPException, Query, Request
from pydantic import BaseModel, Field

from arcomem.retrieval.collection import Document
from arcomem.retrieval.hits import Hit, Hits
from arcomem.retrieval.searcher import Searcher
from arcomem.retrieval.snippets import Highlighter
from arcomem.triples.endpoint import Endpoint
from arcomem.web.knowledge import captures_where
from arcomem.web.live import LiveIndex

_SHORT_QUERY, _SHALLOW = 100, 1000


@dataclass(frozen=True)
class Service:
    index: LiveIndex | None
    endpoint: Endpoint

    @staticmethod
    def of(request: Request) -> "Service":
        return request.app.state.service

    def searcher(self) -> Searcher:
        if self.index is None:
            raise HTTPException(404, "No index is being served. Start: arcomem serve INDEX")
        return self.index.current()

    def document(self, docno: str) -> tuple[Searcher, Document]:
        searcher = self.searcher()
        if (document := searcher.document(docno)) is None:
            raise HTTPException(404, f"The index has no document '{docno}'.")
        return searcher, document


class SearchRequest(BaseModel):
    q: str = Field("", description="A simple, structured or explicit query.")
    start: int = Field(0, ge=0, le=2**31, description="The number of results to pass over.")
    n: int = Field(10, ge=1, le=1000, description="The number of results to give.")
    mode: Literal["", "simple", "structured", "explicit"] = Field(
        "", description="By default, it is told from the query."
    )
    scorer: str = Field("", description="dirichlet, bm25 or linear; or as in bm25:k=0.9:b=0.4.")
    model: str = Field("", description="sdm, fdm or rm3; or as in rm3:fbDocs=20.")
    site: str = Field("", description="Only this host and its subdomains.")
    mimetype: str = Field("", description="Only this type, such as application/pdf or text/*.")
    since: str = Field("", description="From the start of this year, month, day or time.")
    until: str = Field("", description="To the end of this year, month, day or time.")
    where: str = Field("", description="Only the captures that match this pattern on ?capture.")
    fold: bool = Field(True, description="Whether identical captures become one result.")

    @property
    def is_quick(self) -> bool:
        """Whether it is a few plain words, which take less time than a change of thread."""
        is_plain = len(self.q) <= _SHORT_QUERY and "#" not in self.q and self.start < _SHALLOW
        return is_plain and not (self.mode or self.model or self.where)


SearchQuery = Annotated[SearchRequest, Query()]


class Search:
    """One request's search, all on one version of the index."""

    def __init__(self, service: Service, asked: SearchRequest) -> None:
        self.asked, self.searcher = asked, service.searcher()
        self._filters: dict[str, Any] = {
            name: value
            for name in ("site", "mimetype", "since", "until")
            if (value := getattr(asked, name))
        }
        if asked.where.strip():
            self._filters["docnos"] = captures_where(service.endpoint, asked.where)
        self._query = self.searcher.prepare(
            asked.q, scorer=asked.scorer, model=asked.model, mode=asked.mode, **self._filters
        )

    def best(self, count: int) -> Hits:
        return self.searcher.search(self._query, count, fold=self.asked.fold, **self._filters)

    @cached_property
    def page(self) -> list[Hit]:
        return self.best(self.asked.start + self.asked.n)[self.asked.start :]

    @cached_property
    def matches(self) -> np.ndarray:
        return self.searcher.matches(self._query, **self._filters)

    @cached_property
    def total(self) -> int:
        """The number of results, which folding makes less than that of the matches."""
        contents = self.searcher.collection.contents
        return contents.count_distinct(self.matches) if self.asked.fold else len(self.matches)

    @cached_property
    def highlighter(self) -> Highlighter:
        return self.searcher.highlighter(self._query)
