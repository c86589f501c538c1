"""A segment's inverted lists: how they are made, stored and read. See docs/index-format.md."""

from arcomem.index.postings.collection import Collection
from arcomem.index.postings.segment import Segment

__all__ = ["Collection", "Segment"]
