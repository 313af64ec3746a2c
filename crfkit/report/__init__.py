"""Tagged text and evaluations, for the eye."""

from crfkit.report.text import render_html

__all__ = ["render_html"]
