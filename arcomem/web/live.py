"""Follows indexes that are rebuilt while they are being served."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from arcomem.common.errors import ArcomemError
from arcomem.retrieval.searcher import Searcher

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.25


class LiveIndex:
    """An open index has its files mapped, so it serves on until its successor has been opened."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._looking = threading.Lock()
        self._last_look = time.monotonic()
        self._failure = ""
        self._searcher = self._open()

    def current(self) -> Searcher:
        is_due = time.monotonic() - self._last_look > _SECONDS_BETWEEN_LOOKS
        if is_due and self._looking.acquire(blocking=False):
            try:
                self._follow()
            finally:
                self._last_look = time.monotonic()
                self._looking.release()
        return self._searcher

    def _follow(self) -> None:
        if not self._searcher.replaced:
            return
        try:
            self._searcher = self._open()
        except (ArcomemError, OSError) as error:
            if str(error) != self._failure:
                logger.warning("Still serving the earlier index: %s", error)
            self._failure = str(error)

    def _open(self) -> Searcher:
        return Searcher(self._paths, custom_operators=False)
