"""Tagged text and evaluations as HTML. Pages are single files, with no scripts and nothing fetched."""

from crfkit.report.evaluation import write_report
from crfkit.report.text import render_html

__all__ = ["render_html", "write_report"]
