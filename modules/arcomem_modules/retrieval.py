import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from arcomem import ArcomemError, LocalProcess, Option, open_index, storage
from arcomem.index.layout import INDEX
from arcomem.retrieval.language.settings import parse_model, parse_scorer
from arcomem.retrieval.trec.batch import search_topics
from arcomem.retrieval.trec.topics import FIELDS, Topic, read_topics
from arcomem.storage.manifest import format_of
from arcomem.triples.vocabulary import ARCOMEM, DCTERMS, RDF, SCHEMA, capture_iri
from arcomem.tupleflow import (
    Input,
    InputPath,
    Job,
    Output,
    OutputPath,
    Parameter,
    Processor,
    Source,
    StandardStep,
    step,
    tuple_type,
)

_RUN, _TOPICS = "run.txt", "topics.json"
_TOPICS_A_TASK, _MOST_TASKS = 32, 16


class Retrieval(LocalProcess):
    """Runs a file of queries on the run's engine, and writes a TREC run, and its top in RDF."""

    options = {
        "queries": Option(Path, help="TSV, TREC topics, or Galago's XML or JSON."),
        "field": Option(str, "title", "The section of TREC topics to use.", FIELDS),
        "index": Option(Path, None, "An index to search beside those that dependencies built."),
        "scorer": Option(str, None, "dirichlet, bm25 or linear; or as in bm25:k=0.9:b=0.4."),
        "model": Option(str, None, "sdm, fdm or rm3; or as in rm3:fbDocs=20."),
        "results": Option(int, None, "Results for a query: 1000, unless the file says otherwise."),
        "described": Option(int, 10, "How many of each query's results also become triples."),
        "tag": Option(str, "arcomem", "The run's name."),
    }
    needs_output = True

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        read_topics(config["queries"], config["field"])
        for name, parse in ("scorer", parse_scorer), ("model", parse_model):
            if config[name]:
                parse(config[name])

    def run(self) -> None:
        topics = read_topics(self.config["queries"], self.config["field"])
        with storage.staged_file(storage.join(self.output_location, _TOPICS)) as path:
            path.write_text(json.dumps(topics))
        self.run_job(self._job(tasks=min(math.ceil(len(topics) / _TOPICS_A_TASK), _MOST_TASKS)))
        self._describe(topics)

    def _job(self, tasks: int) -> Job:
        config, output = self.config, self.output_location
        indexes = [place for place in self.dependencies.values() if format_of(place) == INDEX.name]
        if config["index"]:
            indexes.append(config["index"])
        if not indexes:
            raise ArcomemError("Retrieval needs a dependency that builds an index, or <index>.")
        options = {name: config[name] for name in ("scorer", "model", "results", "tag")}
        job = Job()
        job.stage("read", step(Topics, file=storage.join(output, _TOPICS)), Output("topics"))
        job.stage("search", Input("topics"), step(Search, index=indexes, **options), Output("run"))
        job.stage("write", Input("run"), step(RunWriter, file=storage.join(output, _RUN)))
        share: dict[str, Any] = {"assignment": "each", "hash": "+place", "hash_count": tasks}
        job.connect("read", "search", "topics", Entry, "+place", **share)
        job.connect("search", "write", "run", Entry, "+place")
        return job

    def _describe(self, topics: list[Topic]) -> None:
        from rdflib import BNode  # the store makes these into IRIs of this process's own

        add, queries = self.triple_store.add, {topic.id: BNode() for topic in topics}
        for topic in topics:
            add(queries[topic.id], RDF.type, ARCOMEM.Query)
            add(queries[topic.id], DCTERMS.identifier, topic.id)
            add(queries[topic.id], SCHEMA.text, topic.text)
            add(queries[topic.id], ARCOMEM.runTag, self.config["tag"])
        with storage.open_read(storage.join(self.output_location, _RUN)) as lines:
            for name, _, docno, rank, score, _ in (line.decode().split() for line in lines):
                if int(rank) <= self.config["described"]:
                    add(result := BNode(), RDF.type, ARCOMEM.SearchResult)
                    add(result, ARCOMEM.query, queries[name])
                    add(result, SCHEMA.item, capture_iri(docno))
                    add(result, SCHEMA.position, int(rank))
                    add(result, ARCOMEM.score, float(score))


@tuple_type("+place")
class Entry(NamedTuple):
    """A topic as JSON, or its lines of the run, with its place in the query file."""

    place: int
    text: str


class Topics(Source):
    file = InputPath()
    output_type, output_order = Entry, "+place"

    def run(self) -> Iterator[tuple[int, str]]:
        return enumerate(map(json.dumps, json.loads(storage.read_bytes(self.file))))


class Search(StandardStep):
    index = InputPath(many=True)
    scorer, model = Parameter(str, None), Parameter(str, None)
    results, tag = Parameter(int, None), Parameter(str)
    input_type, input_order = Entry, "+place"
    output_type, output_order = Entry, "+place"

    def setup(self) -> None:
        from arcomem.retrieval.trec.lines import RunFormat  # --dry-run should not wait for numba

        self._searcher = open_index([self.enter(storage.fetched(place)) for place in self.index])
        self._run = RunFormat(self._searcher.collection, self.tag)

    def process(self, entry: Entry) -> Iterator[tuple[int, str]]:
        options = {"scorer": self.scorer, "model": self.model, "k": self.results}
        topics = [Topic(*json.loads(entry.text))]
        for topic, hits in search_topics(self._searcher, topics, **options):
            self.increment_counter("queries")
            self.increment_counter("results", len(hits))
            yield entry.place, str(self._run.lines(topic.id, hits), "utf-8")


class RunWriter(Processor):
    file = OutputPath()
    input_type, input_order = Entry, "+place"

    def setup(self) -> None:
        self._run = self.enter(self.enter(storage.staged_file(self.file)).open("wb"))

    def process(self, entry: Entry) -> None:
        self._run.write(entry.text.encode())
