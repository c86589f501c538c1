"""Makes one table of many parts: drops repeated records, and gives revisits their bodies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from arcomem.archive.bodies import Bodies
from arcomem.archive.catalogue import Part, write_part
from arcomem.archive.digests import compute_digest, normal_digest
from arcomem.archive.entries import Entry, Reference
from arcomem.common.errors import DamagedError
from arcomem.storage import Location


def link(parts: Sequence[Part], folder: Location) -> list[Part]:
    """The parts in the same order, with new ones in place of those that had to change."""
    originals = _Originals(parts, folder) if any(part.revisits for part in parts) else None
    seen: set[int] = set()
    linked = []
    for part in parts:
        keys = part.keys(folder)
        fresh = [not (key in seen or seen.add(key)) for key in keys]  # type: ignore[func-returns-value]
        if part.revisits or not all(fresh):
            entries = [
                entry for entry, kept in zip(part.entries(folder), fresh, strict=True) if kept
            ]
            if originals:
                entries = list(map(originals.resolve, entries))
            if not all(fresh) or any(entry.original for entry in entries):
                part = write_part(folder, entries, part.copies)
        linked.append(part)
    return linked


class _Originals:
    """The captures that some revisit may stand for; no others are kept in memory."""

    def __init__(self, parts: Sequence[Part], folder: Location) -> None:
        self._bodies = Bodies(folder)
        self._exact: dict[str, Entry] = {}
        self._by_url: dict[str, list[Entry]] = defaultdict(list)
        self._computed: dict[tuple[str, str], str | None] = {}
        names, urls = set[str](), set[str]()
        for entry in _entries([part for part in parts if part.revisits], folder):
            if reference := entry.reference:
                names.update((reference.record_id, normal_digest(entry.warc_digest)))
                urls.add(reference.url)
        names.discard("")
        for entry in _entries(parts, folder):
            if entry.reference:
                continue
            for name in names.intersection((entry.record_id, normal_digest(entry.warc_digest))):
                if name not in self._exact or self._exact[name].truncated > entry.truncated:
                    self._exact[name] = entry
            if entry.url in urls and entry.record_type != "conversion":
                self._by_url[entry.url].append(entry)

    def resolve(self, entry: Entry) -> Entry:
        if not entry.reference or not (original := self._find(entry, entry.reference)):
            return entry
        return entry._replace(
            status=entry.status if entry.reference.head else original.status,
            mimetype=entry.mimetype or original.mimetype,
            detected_mimetype=original.detected_mimetype,
            size=original.size,
            digest=original.digest,
            truncated=original.truncated,
            place=original.place,
            original=original.id,
        )

    def _find(self, revisit: Entry, reference: Reference) -> Entry | None:
        digest = normal_digest(revisit.warc_digest)
        if exact := self._exact.get(reference.record_id) or self._exact.get(digest):
            return exact
        algorithm = digest.partition(":")[0]
        # A capture whose own digest says that it differs is no candidate.
        candidates = [
            entry
            for entry in self._by_url.get(reference.url, ())
            if not digest or not normal_digest(entry.warc_digest).startswith(f"{algorithm}:")
        ]
        if dated := [entry for entry in candidates if entry.timestamp == reference.timestamp]:
            return dated[0]
        if digest:
            return next((e for e in candidates if self._digest(e, algorithm) == digest), None)
        if reference.record_id or reference.timestamp is not None:
            return None  # it names a record that isn't here
        earlier = [e for e in candidates if e.timestamp <= revisit.timestamp and e.status == 200]
        return max(earlier, key=lambda entry: entry.timestamp, default=None)

    def _digest(self, entry: Entry, algorithm: str) -> str | None:
        """For records that state none, as in all ARC files."""
        if not entry.place:
            return None
        if (entry.id, algorithm) not in self._computed:
            try:
                digest = compute_digest(algorithm, self._bodies.read(entry.place).payload())
            except DamagedError:  # its file is gone, which reading the table will report
                return None
            self._computed[entry.id, algorithm] = digest
        return self._computed[entry.id, algorithm]


def _entries(parts: Sequence[Part], folder: Location) -> Iterator[Entry]:
    return (entry for part in parts for entry in part.entries(folder))
