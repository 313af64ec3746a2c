"""The case and gender of the name before a monarch's number, with which the number agrees."""

from typing import NamedTuple

from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.grammar.forms import ACC, CASES, FEM, GEN, INS, MASC, NOM
from crfkit_ru.numerals.grammar.words import Word

Cells = frozenset[tuple[str, str]]  # cases with genders
# For names that the dictionary lacks. One in another vowel may not decline at all.
_BY_ENDING = {"ом": (INS,), "ем": (INS,), "ой": (INS,), "а": (GEN, ACC), "я": (GEN, ACC), "ы": (GEN,)}


class Ruler(NamedTuple):
    cells: Cells  # none if nothing shows them
    first: int  # the position of the first name or title


def ruler_of(context: Context) -> Ruler:
    """A name that does not decline takes the case of the title or the other names before it."""
    first = context.position - 1
    cells = _cells(context.at(first)) or _guessed(context.at(first).text)
    while context.position - first < 6 and (before := context.at(first - 1)).pos in ("NOUN", "ADJ", "UNKN"):
        is_title = "title" in before.classes
        if not (is_title or before.name or (before.capital and first > 1)):
            break
        earlier_cells = _cells(before)
        if is_title and "ruler" not in context.at(context.position - 1).classes:
            cells = cells & earlier_cells or earlier_cells
        else:
            cells = (
                cells & earlier_cells or cells or (earlier_cells if is_title or "ruler" in before.classes else cells)
            )
        first -= 1
    return Ruler(cells, first)


def _cells(name: Word) -> Cells:
    cells = {(cell.case, cell.gender) for cell in name.nouns if cell.animate and not cell.plural}
    if name.name or "ruler" in name.classes:  # Александра is a form of Александр, as far as thrones go
        gender = FEM if "queen" in name.classes else MASC
        cells = {cell for cell in cells if cell[1] == gender} or cells
    return frozenset(cells if name.known and len({case for case, _ in cells}) < len(CASES) else ())


def _guessed(name: str) -> Cells:
    cases = _BY_ENDING.get(name[-2:]) or _BY_ENDING.get(name[-1:]) or (() if name[-1:] in "еиоуэю" else (NOM,))
    return frozenset((case, MASC) for case in cases)
