"""A process's `jvmArgs`, as Hadoop settings, JVM flags and a memory budget."""

import re
import shlex
from dataclasses import dataclass

from arcomem.common.errors import UsageError

_HEAP = re.compile(r"-Xmx(\d+)([kmgt]?)", re.IGNORECASE)
_DEFAULT_MEMORY = 512 * 2**20
_TIMEOUT_KEY, _DEFAULT_TIMEOUT = "mapreduce.task.timeout", "600000"
_REDUCERS_KEYS = ("mapreduce.job.reduces", "mapred.reduce.tasks")


@dataclass(frozen=True)
class JvmArgs:
    properties: tuple[tuple[str, str], ...] = ()  # -Dkey=value
    flags: tuple[str, ...] = ()  # such as -Xmx500M

    @classmethod
    def parse(cls, text: str) -> "JvmArgs":
        try:
            words = iter(shlex.split(text))
        except ValueError as error:
            raise UsageError(f"{str(error).lower()}.") from None
        properties, flags = {}, []
        for word in words:
            if word.startswith("-D"):
                key, equals, value = (word[2:] or next(words, "")).partition("=")
                if not (key and equals):
                    raise UsageError(f"'-D{key}' must have the form -Dkey=value.")
                properties[key] = value
            elif not word.startswith("-"):
                raise UsageError(f"'{word}' is neither a JVM flag nor -Dkey=value.")
            elif word.startswith("-Xmx") and not _HEAP.fullmatch(word):
                raise UsageError(f"'{word}' is not a heap size such as -Xmx500M.")
            else:
                flags.append(word)
        for key in (_TIMEOUT_KEY, *_REDUCERS_KEYS):
            if not properties.get(key, "0").isdecimal():
                raise UsageError(f"{key} must be a whole number, not '{properties[key]}'.")
        return cls(tuple(properties.items()), tuple(flags))

    @property
    def jobconf(self) -> dict[str, str]:
        return dict(self.properties)

    @property
    def heap(self) -> int | None:
        """The last heap size given, in bytes: bare, or inside a `*.java.opts` setting."""
        options = [value for key, value in self.properties if key.endswith(".java.opts")]
        sizes = _HEAP.findall(" ".join([*options, *self.flags]))
        if not sizes:
            return None
        number, unit = sizes[-1]
        return int(number) << 10 * " kmgt".index(unit.lower() or " ")

    @property
    def memory(self) -> int:
        """The module's memory budget in bytes."""
        return self.heap or _DEFAULT_MEMORY

    @property
    def reducers(self) -> int:
        """How many reduce tasks were asked for, or 0."""
        return max(int(self.jobconf.get(key, 0)) for key in _REDUCERS_KEYS)

    @property
    def record_timeout(self) -> float:
        """The seconds that one record may take. As in Hadoop, a setting of 0 means no limit."""
        return int(self.jobconf.get(_TIMEOUT_KEY, _DEFAULT_TIMEOUT)) / 1000 or float("inf")
