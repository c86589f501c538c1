"""A segment's inverted lists: how they are made, stored and read. See docs/index-format.md."""

from arcomem.index.postings.binned import write_binned
from arcomem.index.postings.collection import Collection
from arcomem.index.postings.segment import Segment
from arcomem.index.postings.writer import write_postings, write_prior

__all__ = ["Collection", "Segment", "write_binned", "write_postings", "write_prior"]
