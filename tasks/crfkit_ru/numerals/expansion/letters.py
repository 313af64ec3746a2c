"""The names of letters."""

from functools import cache

from crfkit_lexicons.ru.numerals import table


@cache
def letter_names() -> dict[str, tuple[str, ...]]:
    return {letter: tuple(names) for letter, *names in table("letters")}


def spell_out(letters: str, in_formula: bool = False) -> str:
    """Hyphens keep the names together as one word: эм-гэ-у."""
    names = letter_names()
    return "-".join(names[letter][-1 if in_formula else 0] for letter in letters.lower() if letter in names)
