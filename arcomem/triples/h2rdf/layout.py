"""The rows of the table. The first byte of a key says what kind of row it is.

    V                      the format's version
    T + term id            the term in N-Triples
    0, 1, 2 + three ids    a triple in SPO, POS and OSP order, with a cell for each claim on it
    L + claim + three ids  the triples of a claim, so that they can be found and removed
    O + owner id           an owner's IRI and user, its claims, and which of them is live

A claim is one version of one owner's triples. A triple is in the store while a live claim is
among its cells, so one write to the owner's row replaces all of that owner's triples.
"""

from hashlib import blake2b

VERSION = b"1"
FAMILY = "A"
ID_BYTES = 16

VERSION_ROW, TERM, LOG, OWNER = b"V", b"T", b"L", b"O"
VALUE, OWNER_IRI, USER, LIVE, CLAIM = b"A:v", b"A:owner", b"A:user", b"A:live", b"A:c"

Ids = tuple[bytes, bytes, bytes]
Pattern = tuple[bytes | None, bytes | None, bytes | None]


def id_of(text: bytes) -> bytes:
    """A cryptographic hash, since crawled text could be made to collide under a weaker one."""
    return blake2b(text, digest_size=ID_BYTES).digest()


def terms_of(line: bytes) -> list[bytes]:
    """The three terms of a canonical line, where only the object can hold a space."""
    return line.removesuffix(b"\n").removesuffix(b" .").split(b" ", 2)


def split_ids(key: bytes) -> Ids:
    """The three ids that end a key."""
    return key[-3 * ID_BYTES : -2 * ID_BYTES], key[-2 * ID_BYTES : -ID_BYTES], key[-ID_BYTES:]


def index_keys(triple: Ids) -> list[bytes]:
    """The three orders are the three rotations of subject, predicate and object."""
    return [b"%d" % turn + b"".join(triple[turn:] + triple[:turn]) for turn in range(3)]


def triple_of(key: bytes) -> Ids:
    ids, turn = split_ids(key), int(key[:1])
    return ids[-turn], ids[1 - turn], ids[2 - turn]


def prefix_of(pattern: Pattern) -> bytes:
    """The start of the keys that match: in one of the orders, all the bound terms come first."""
    bound = sum(id is not None for id in pattern)
    for turn in range(3):
        leading = [id for id in (pattern[turn:] + pattern[:turn])[:bound] if id is not None]
        if len(leading) == bound:
            break
    return b"%d" % turn + b"".join(leading)


def key_range(prefix: bytes) -> tuple[bytes, bytes]:
    return prefix, prefix + b"\xff" * (4 * ID_BYTES + 1)
