"""Tagged text as HTML, for a notebook or a page."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from crfkit.data.sentence import Sentence
from crfkit.report.pieces import Piece, colour_number, pieces
from crfkit.report.style import TEXT_STYLE

DOUBTFUL = 0.8  # below this confidence, a label is marked and shows its figure
_GOLDEN_ANGLE = 137  # degrees of hue that keep any few neighbours apart
_FEATURE = re.compile(r"\|([^|=]+=)([^|]+)")


def render_html(tagged: Sentence | Iterable[Sentence]) -> str:
    """An HTML fragment, its style included, that shows one tagged text or several. Text and labels are escaped."""
    texts = [tagged] if isinstance(tagged, Sentence) else tagged
    return f"<style>{TEXT_STYLE}</style>{''.join(map(text_html, texts))}"


def text_html(sentence: Sentence, types: Sequence[str] = (), note: str = "") -> str:
    kind = "tags" if sentence.spans is None else "spans"
    marked = "".join(piece_html(piece, types) for piece in pieces(sentence))
    aside = f'<span class="crfkit-note">{escape(note)}</span>' if note else ""
    return f'<div class="crfkit crfkit-{kind}" dir="auto">{aside}{marked}</div>\n'


def piece_html(piece: Piece, types: Sequence[str] = ()) -> str:
    if piece.label is None:
        return escape(piece.text)
    hue = (205 + _GOLDEN_ANGLE * colour_number(piece.label, types)) % 360
    label = escape(_FEATURE.sub(_short_feature, piece.label))
    attributes = f'style="--hue:{hue}"'
    if piece.confidence is not None:
        attributes += f' title="{escape(piece.label)} {piece.confidence:.1%}"'
        if piece.confidence < DOUBTFUL:
            label += f" {piece.confidence:.0%}"
            attributes += ' class="doubtful"'
    return f"<mark {attributes}><span>{escape(piece.text)}</span><small>{label}</small></mark>"


def _short_feature(feature: re.Match[str]) -> str:
    """`Case=Nom` is clear as `Nom`, but `Foreign=Yes` needs its name."""
    return f" {feature[1] * (feature[2] == 'Yes')}{feature[2]}"
