"""Fills the templates, escaping every value unless it is marked as HTML."""

from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from arcomem.retrieval.snippets import Marked


def render(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(values), status)


def link(path: str, **parameters: object) -> str:
    """A URL on this server, without the parameters that are empty."""
    query = urlencode(
        {name: value for name, value in parameters.items() if value not in ("", None)}
    )
    return f"{path}?{query}" if query else path


def _marked(text: Marked) -> Markup:
    return Markup(text.html("mark"))


def _day(date: datetime) -> str:
    return f"{date.day} {date:%b %Y}"


def _moment(date: datetime) -> str:
    return f"{_day(date)}, {date:%H:%M:%S} UTC"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("arcomem.web"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["link"] = link
_templates.filters |= {"marked": _marked, "day": _day, "moment": _moment, "counted": _counted}
