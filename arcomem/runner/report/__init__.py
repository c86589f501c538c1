"""The record of a run as a self-contained web page, or as text for a terminal."""

from arcomem.runner.report.page import render_page
from arcomem.runner.report.text import render_text

__all__ = ["render_page", "render_text"]
