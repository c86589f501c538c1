"""Which triple store a configuration names."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from arcomem.common.errors import UsageError
from arcomem.storage.hbase import Address
from arcomem.triples.formats import rdf_format


@dataclass(frozen=True)
class StoreSettings:
    def problem(self) -> str | None:
        """What is wrong with these settings, as far as can be told without connecting."""
        try:
            self._validate()
        except UsageError as error:
            return str(error)
        return None

    def _validate(self) -> None:
        pass


@dataclass(frozen=True)
class Embedded(StoreSettings):
    """The on-disk store in the workspace."""


@dataclass(frozen=True)
class SesameMemory(StoreSettings):
    """A store that lasts for one run, then is written to a file or, without one, to stdout."""

    filename: str | None = None

    def _validate(self) -> None:
        if self.filename:
            rdf_format(PurePath(self.filename).suffix)


@dataclass(frozen=True)
class SesameRemote(StoreSettings):
    """A repository on an RDF4J server."""

    url: str

    def _validate(self) -> None:
        if re.match(r"[^/]*//.*@", self.url):
            raise UsageError(
                "The repository's URL holds credentials, which would end up in logs; set "
                "ARCOMEM_SESAME_USER and ARCOMEM_SESAME_PASSWORD instead."
            )
        if not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", self.url):
            raise UsageError(
                "The repository's URL must look like "
                "http://HOST:PORT/rdf4j-server/repositories/NAME."
            )


@dataclass(frozen=True)
class H2RDF(StoreSettings):
    """A table in HBase. The url is its Thrift server's; the user is recorded with each write."""

    url: str
    user: str
    table: str

    def _validate(self) -> None:
        Address.parse(self.url)
        if not re.fullmatch(r"(\w+:)?\w[\w.-]*", self.table, re.ASCII):
            raise UsageError(
                f"'{self.table}' can't name an HBase table: use letters, digits, '_', '-' and '.'."
            )
