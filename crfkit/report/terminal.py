"""Tagged text as a line of plain or coloured text."""

import re
from collections.abc import Sequence

from crfkit.data.pieces import Piece, colour_number, pieces
from crfkit.data.sentence import Sentence

_COLOURS = (36, 33, 35, 32, 34, 31, 96, 93, 95, 92, 94, 91)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but tab and line feed


def render_text(sentence: Sentence, types: Sequence[str] = (), coloured: bool = False) -> str:
    """`[PER Anna] left`, or `Anna/PROPN left/VERB`. If the model has one span type, its name is left out."""
    parts: list[str] = []
    after_label = False
    for piece in pieces(sentence):
        if coloured:
            piece = Piece(printable(piece.text), piece.label and printable(piece.label))
        if piece.label is None:
            parts.append(piece.text)
        elif sentence.spans is None:
            parts.append(f"{' ' * after_label}{piece.text}/{_in_colour(piece.label, piece.label, types, coloured)}")
        else:
            named = f"{piece.label} " if piece.label and len(types) != 1 else ""
            parts.append(_in_colour(f"[{named}{piece.text}]", piece.label, types, coloured))
        after_label = piece.label is not None
    return "".join(parts)


def printable(text: str) -> str:
    """The text with its control characters as escapes, so that it cannot command the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text.replace("\r\n", "\n"))


def printable_json(text: str) -> str:
    """The same for JSON, whose value stays as it was. `json.dumps` leaves DEL and the 8-bit controls unescaped."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _in_colour(text: str, label: str, types: Sequence[str], coloured: bool) -> str:
    return f"\x1b[1;{_COLOURS[colour_number(label, types) % len(_COLOURS)]}m{text}\x1b[0m" if coloured else text
