"""The sizes past which archived content is refused, so that memory stays flat."""

from arcomem.common.errors import ArcomemError

MIB = 2**20

BODY_LIMIT = 128 * MIB  # a decoded body in memory; a larger one can only be streamed
TEXT_LIMIT = 32 * MIB  # a page or plain text to decode and parse
HEADER_LIMIT = 256 * 2**10  # a record's header, or an HTTP response's
NESTING_LIMIT = 4  # zip files within each other, or content codings on one body
ZIP_INFLATION_LIMIT = 200  # how many times a zip file's size its members may take, at all depths


class UnreadableBody(ArcomemError):
    """A capture's body is past a limit, undecodable or absent. Other captures are unaffected."""
