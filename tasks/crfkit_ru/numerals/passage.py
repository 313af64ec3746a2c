"""A line of text with the number expressions that were found in it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from crfkit_ru.language.text import fold_text
from crfkit_ru.numerals.grammar.forms import FIXED, FORM_OF, Form
from crfkit_ru.numerals.grammar.speller import Number

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_ODD_DIGIT = re.compile(rf"[{SUPERSCRIPTS}º]|(?![0-9])\d")
_SIGNS = tuple("+$€£№")  # with which the next expression may start
_KEPT = f"{SUPERSCRIPTS}º"


@dataclass(slots=True)
class Expression:
    """Digits with whatever is spoken as part of them. `start` and `end` count characters of the plain text."""

    start: int
    end: int
    kind: str
    speak: Callable[[Form], str] | str  # a string where there is only one way
    labels: frozenset[str] = FIXED  # the forms that it can take
    number: Number | None = None  # the last one, which the noun after it agrees with
    unit: str = ""  # the first noun that is spoken as part of it
    shape: str = ""  # what else the model should know, such as the suffix
    several: bool = False  # a range

    def say(self, label: str) -> str:
        return self.speak if isinstance(self.speak, str) else self.speak(FORM_OF[label])


@dataclass(slots=True)
class Passage:
    text: str
    plain: str  # one spelling for each way of typing
    places: Sequence[int]  # where each character of `plain`, then its end, lies in `text`
    expressions: Sequence[Expression]

    def offsets(self) -> list[tuple[int, int]]:
        """Each expression's characters in `text`."""
        return [(self.places[each.start], self.places[each.end]) for each in self.expressions]

    def spoken(self, readings: Iterable[str]) -> str:
        """The text with a reading in place of each expression, set off by spaces where it would run into a word."""
        text, pieces, position = self.text, [], 0
        for (start, end), reading in zip(self.offsets(), readings, strict=True):
            before = text[position:start]
            pieces += [before, " " if before[-1:].isalnum() else "", reading]
            position = end
            if text[end : end + 1].isalnum() or text.startswith(_SIGNS, end):
                pieces.append(" ")
        return "".join([*pieces, text[position:]])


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
