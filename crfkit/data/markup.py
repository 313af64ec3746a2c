"""Tagged text as HTML, for a notebook or a page."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from crfkit.data.pieces import Piece, colour_number, pieces
from crfkit.data.sentence import Sentence

DOUBTFUL = 0.8  # below this confidence, a label is marked and shows its figure
_GOLDEN_ANGLE = 137  # degrees of hue that keep any few neighbours apart
_FEATURE = re.compile(r"\|([^|=]+=)([^|]+)")

# Colours are translucent and text inherits its own, so a fragment suits light and dark notebooks alike.
TEXT_STYLE = """
.crfkit{white-space:pre-wrap;overflow-wrap:anywhere;line-height:2.1;margin:.35em 0}
.crfkit mark{color:inherit;background:hsl(var(--hue) 75% 55%/.22);border-radius:.3em;padding:.2em .35em;
margin:0 .08em;-webkit-box-decoration-break:clone;box-decoration-break:clone}
.crfkit mark.doubtful{background:hsl(var(--hue) 75% 55%/.08);outline:1.5px dashed hsl(var(--hue) 60% 50%);
outline-offset:-1.5px}
.crfkit small{font:600 .66em/1.3 system-ui,sans-serif;letter-spacing:.02em;opacity:.8;user-select:none}
.crfkit-spans small{display:inline-block;margin-inline-start:.5em;vertical-align:.12em}
.crfkit-spans small:empty{display:none}
.crfkit-tags{line-height:1.9}
.crfkit-tags mark{display:inline-flex;flex-direction:column;align-items:center;line-height:1.5;margin:.15em .06em;
padding:.2em .45em .3em}
.crfkit-tags small{max-width:11em;text-align:center;font-weight:500;overflow-wrap:break-word}
.crfkit-note{font:.8em system-ui,sans-serif;opacity:.65;margin-inline-end:.8em}
"""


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
