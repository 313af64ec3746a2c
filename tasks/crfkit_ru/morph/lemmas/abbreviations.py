"""The word that an abbreviation stands for, where its letters or its neighbours leave no doubt."""

from collections.abc import Sequence

from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.language.words import describe

_LEMMAS = {form: lemmas[0] for form, lemmas in classes_by_word("abbreviation_lemmas").items()}
_LEMMAS |= {f"{form}.": lemma for form, lemma in _LEMMAS.items() if not form.endswith(".")}
_PAIRS = {
    ("т.", "е."): ("то", "быть"),
    ("т.", "д."): ("так", "далее"),
    ("т.", "к."): ("так", "как"),
    ("т.", "п."): ("то", "подобный"),
    ("н.", "э."): ("наш", "эра"),
}
ABBREVIATIONS = frozenset({*_LEMMAS, *(form for pair in _PAIRS for form in pair), "г.", "г", "в."})


def expansion(tokens: Sequence[str], at: int) -> str | None:
    """For one of the ABBREVIATIONS among folded tokens."""
    token = tokens[at]
    before = tokens[at - 1] if at else ""
    after = tokens[at + 1] if at + 1 < len(tokens) else ""
    if pair := _PAIRS.get((token, after)):
        return pair[0]
    if pair := _PAIRS.get((before, token)):
        return pair[1]
    number = describe(before).shape
    if token == "г." and number != "year":
        return "город" if describe(after).shape == "title" and not before[-1:].isdigit() else None
    if token in ("г.", "г"):
        return "год" if number == "year" else None
    if token == "в.":
        return "век" if number in ("roman", "day") else None
    return None if token == "см." and before[-1:].isdigit() else _LEMMAS.get(token)
