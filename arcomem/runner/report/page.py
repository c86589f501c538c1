"""The record of a run, as a web page that needs no other file."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Template

from arcomem.runner.record import ProcessRecord, RunRecord
from arcomem.runner.report.charts import charts

_COLUMN, _ROW = 230, 76  # the pixels that the graph gives each process


class _Box(NamedTuple):
    x: int
    y: int
    process: ProcessRecord


def render_page(record: RunRecord) -> str:
    boxes = _lay_out(record.processes)
    return _template().render(
        run=record,
        name=Path(record.configuration).name,
        boxes=boxes,
        width=max((box.x for box in boxes.values()), default=0) + _COLUMN,
        height=max((box.y for box in boxes.values()), default=0) + _ROW,
        charts=charts(record),
    )


@cache
def _template() -> Template:
    source = Path(__file__).with_name("report.html").read_text("utf-8")
    return Template(source, autoescape=True, trim_blocks=True)


def _lay_out(processes: list[ProcessRecord]) -> dict[str, _Box]:
    """Puts each process one column to the right of its rightmost dependency."""
    boxes: dict[str, _Box] = {}
    for process in processes:
        x = max((boxes[id].x + _COLUMN for id in process.dependencies if id in boxes), default=0)
        boxes[process.id] = _Box(x, _ROW * sum(box.x == x for box in boxes.values()), process)
    return boxes
