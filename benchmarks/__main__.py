"""`python -m benchmarks DATA [SUITE...]` prints one table row for each comparison."""

import argparse
import compileall
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row

SUITES = [
    *["indexing", "ingest", "queries", "operators", "triples"],
    *["runner", "growth", "tupleflow", "modules", "web"],
]


def line(row: Row) -> str:
    target = "" if row.target is None else f"{row.target:.3g}"
    verdict = " **short**" if row.target is not None and row.ratio < row.target else ""
    cells = [
        row.work,
        f"{row.ours:,.{2 if row.ours < 100 else 0}f} {row.unit}",
        row.peer_name,
        f"{row.peer:,.{2 if row.peer < 100 else 0}f} {row.unit}",
        f"{row.ratio:.2f}",
        target + verdict,
        f"{row.peak >> 20} MB" if row.peak else "",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("data", type=Path, help="laid out as docs/performance.md describes")
    parser.add_argument("suites", nargs="*", default=SUITES, help=f"default: {' '.join(SUITES)}")
    arguments = parser.parse_args()
    for package in ("arcomem", "modules"):  # as pip does for the peers
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    print("| Work | arcomem | Peer | Peer's figure | Ratio | Target | Peak memory |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for suite in arguments.suites:
        with tempfile.TemporaryDirectory() as scratch:
            run = import_module(f"benchmarks.{suite}").run
            for row in run(arguments.data.resolve(), Path(scratch)):
                print(line(row), flush=True)


if __name__ == "__main__":
    main()
