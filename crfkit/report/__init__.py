"""Tagged text and evaluations, as terminal text and as HTML."""

from crfkit.data.markup import render_html

__all__ = ["render_html"]
