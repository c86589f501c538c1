"""What was read, repaired and lost in a file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from arcomem.archive.damage import Damage
from arcomem.common.tabulate import printable

_DAMAGE_KEPT = 100  # a file's faults are all counted, but only so many are described


@dataclass
class Account:
    file: str
    state: Literal["read", "unchanged", "skipped", "failed"] = "read"
    form: str = ""  # such as "WARC, gzip"; for a file that wasn't read, the reason
    records: Counter[str] = field(default_factory=Counter)  # captures by type, and "other"
    faults: Counter[str] = field(default_factory=Counter)  # by kind of damage
    damage: list[Damage] = field(default_factory=list)
    duplicates: int = 0  # captures that the table holds from another file, or twice from this
    unresolved: int = 0  # revisits whose original the table lacks
    tallies: dict[str, Counter[str]] = field(default_factory=dict)  # by "type", "status", "month"

    @property
    def captures(self) -> int:
        return self.records.total() - self.records["other"]

    @property
    def sound(self) -> bool:
        return self.state != "failed" and not self.faults

    def report(self, damage: Damage) -> None:
        self.faults[damage.kind] += 1
        if len(self.damage) < _DAMAGE_KEPT:
            self.damage.append(damage)

    def add(self, later: "Account") -> None:
        """Takes in the account of a further piece of the file."""
        self.form = self.form or later.form
        self.records += later.records
        self.faults += later.faults
        self.damage = (self.damage + later.damage)[:_DAMAGE_KEPT]

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        if self.state in ("skipped", "failed"):
            yield f"{self.file}: {self.state}: {self.form}"
        else:
            counts = [count(n, name) for name, n in sorted(self.records.items()) if name != "other"]
            counts = counts or ["no captures"]
            if self.records["other"]:
                counts.append(count(self.records["other"], "other record"))
            if self.duplicates:
                counts.append(f"{self.duplicates:,} already in the table")
            if self.unresolved:
                counts.append(f"{count(self.unresolved, 'revisit')} unresolved")
            state = "unchanged; " if self.state == "unchanged" else ""
            yield f"{self.file}: {state}{', '.join(counts)} ({self.form})"
        yield from (f"  {damage}" for damage in self.damage)
        if untold := self.faults.total() - len(self.damage):
            yield f"  and {count(untold, 'more fault')}"

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Account":
        account = cls(**data)
        account.records, account.faults = Counter(account.records), Counter(account.faults)
        account.damage = [Damage(*damage) for damage in data["damage"]]
        account.tallies = {name: Counter(tally) for name, tally in account.tallies.items()}
        return account


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
