"""Tagged text and evaluations, as terminal text and as HTML."""

from crfkit.report.text import render_html

__all__ = ["render_html"]
