"""The record of a run, for a terminal."""

from arcomem.common.tabulate import printable, tabulate
from arcomem.runner.record import RunRecord
from arcomem.runner.report.charts import charts

_BAR_WIDTH = 30


def render_text(record: RunRecord) -> str:
    heading = f"{record.configuration}, on the {record.engine} engine\n"
    heading += f"Started {record.started}; {record.state} after {record.seconds:.1f} s."
    sections = [heading, record.summary()]
    if edges := [(p.id, ", ".join(p.dependencies)) for p in record.processes if p.dependencies]:
        sections.append(tabulate(["process", "depends on"], edges))
    sections += record.all_errors()
    if damage := [(path, f) for path, faults in record.damaged_archives.items() for f in faults]:
        sections.append(tabulate(["damaged archive", "fault"], damage))
    for title, bars in charts(record).items():
        rows = ((b.label, f"{b.captures:,}", "#" * round(b.length * _BAR_WIDTH)) for b in bars)
        sections.append(tabulate([title, "", ""], rows))
    return "\n".join(map(printable, "\n\n".join(sections).split("\n")))
