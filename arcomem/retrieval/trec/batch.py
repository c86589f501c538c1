"""Runs topics, each with the options that its file gives it."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from arcomem.common.errors import UsageError
from arcomem.retrieval.trec.topics import Topic

if TYPE_CHECKING:
    from arcomem.retrieval.hits import Hits
    from arcomem.retrieval.searcher import Searcher

_TOPICS_AT_ONCE = 256


def search_topics(
    searcher: "Searcher", topics: Iterable[Topic], **overrides: Any
) -> Iterator[tuple[Topic, "Hits"]]:
    """Topics that are at fault don't stop the others, and are all reported at the end."""
    faults = []
    given = {name: value for name, value in overrides.items() if value is not None}
    for options, alike in groupby(topics, lambda topic: topic.options | given):
        while batch := list(islice(alike, _TOPICS_AT_ONCE)):
            try:
                found = searcher.batch_search({topic.id: topic.text for topic in batch}, **options)
            except UsageError:
                found = {}
            for topic in batch:
                try:
                    if topic.id not in found:  # one at a time, to tell whose the fault is
                        found |= searcher.batch_search({topic.id: topic.text}, **options)
                    yield topic, found[topic.id]
                except UsageError as error:
                    faults.append(f"{topic.place}: query {topic.id}: {error}")
    if faults:
        raise UsageError("\n".join(["these queries could not be run:", *faults]))
