"""One spelling for each way of typing a character."""

import re
import unicodedata
from collections.abc import Sequence

from crfkit_ru.language.text import fold_text

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_ODD_DIGIT = re.compile(rf"[{SUPERSCRIPTS}º]|(?![0-9])\d")
_KEPT = f"{SUPERSCRIPTS}º"


def plain_text(text: str) -> tuple[str, Sequence[int]]:
    """Like `fold_text`, but all digits become 0 to 9, except superscripts: 10² is not 102."""
    # These are common, and would send the whole line down the slow path.
    simple = text.replace("ё", "е").replace("\xa0", " ")
    plain, places = fold_text(simple)
    if plain is not simple and _ODD_DIGIT.search(text):
        plain = "".join(
            text[place] if text[place] in _KEPT else str(unicodedata.decimal(character, character))
            for character, place in zip(plain, places, strict=False)
        )
    return plain, places
