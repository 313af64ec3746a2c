"""Features for the uses of a number that have a grammar of their own: dates, labels and monarchs."""

from collections.abc import Iterator

from crfkit_ru.numerals.context import Context
from crfkit_ru.numerals.words import Word


def follows_weekday(context: Context) -> bool:
    return "weekday" in context.at(context.left - (not context.governor.text.isalpha())).classes


def day(context: Context, position: int, governor: Word) -> Iterator[str]:
    """A date with no preposition nearly always says when, whatever the verb, so only signs of other uses count."""
    if follows_weekday(context):
        weekday = position - (not governor.text.isalpha())
        weekday -= context.at(weekday - 1).pos == "ADJ"
        opener = context.at(weekday - 1)
        yield f"weekday after {opener.text if opener.pos == 'PREP' else context.at(weekday).tag}"
        return
    end = context.after
    while context.at(end).text in ("#", "года", "этого") and end < context.after + 3:
        end += 1
    before, after = context.at(position - 1), context.at(end)
    yield f"day before {after.text if not after.nouns else ''} {governor.pos == 'EDGE'}"
    yield f"day between {governor.pos} {after.pos}"
    if after.text == "-":
        following = context.at(end + 1)
        yield f"day before dash {following.lemma}"
        yield f"day before dash {following.pos} {governor.pos == 'EDGE'}"
    for side, near in (("after", governor), ("before", after), ("soon after", before), ("ahead", context.at(end + 1))):
        if "names-day" in near.classes:
            yield f"day {side} naming {near.pos} {near.agreement}"
            yield f"day {side} {near.text}"


def label(context: Context, position: int, noun: Word) -> Iterator[str]:
    yield f"label {noun.lemma}"
    yield f"label {noun.lemma} {context.fit.cases} {'label' in context.head.classes or context.head.capital}"
    yield f"label {noun.text} after {context.at(position - 1).pos}"
    yield f"label {noun.text} after {context.at(position - 1).text}"
    yield f"label {noun.text} {context.expression.kind}"
    if context.expression.kind == "roman" or noun.lemma == "часть":  # these agree, as in "главе IV"
        yield from sorted({f"label agrees {cell.case} {cell.gender}" for cell in noun.nouns if not cell.plural})


def ruler(context: Context) -> Iterator[str]:
    """The ordinal agrees with the name before it, and a name that does not decline takes its title's case."""
    name, first = context.at(context.position - 1), context.position - 1
    cells = _person(name)
    while context.position - first < 6 and (before := context.at(first - 1)).pos in ("NOUN", "ADJ", "UNKN"):
        title = {(case, gender) for case, gender in _person(before) if "title" in before.classes}
        if not title and not before.name:
            break
        cells, first = cells & title or title or cells & _person(before) or cells, first - 1
    opener, following = context.at(first - 1), context.at(context.position + 1)
    cases = ",".join(sorted({case for case, _ in cells}))
    yield from sorted({f"ruler {case} {gender}" for case, gender in cells} | {f"ruler {each}" for _, each in cells})
    yield f"ruler {sorted(cells)}"
    yield f"ruler {cases} after {opener.text if opener.pos == 'PREP' else opener.pos}"
    yield f"ruler after {opener.text if opener.pos == 'PREP' else opener.tag} {opener.agreement}"
    yield f"ruler before {following.pos} {following.agreement}"
    yield f"ruler -{name.text[-1:]} {bool(cells)}"
    yield f"ruler {name.text}"
    yield f"ruler ends in {'a vowel' if name.text[-1] in 'аеиоуыя' else 'a consonant'} {bool(cells)}"


def _person(name: Word) -> set[tuple[str, str]]:
    """The cases and genders that a name or title can have. The dictionary's guesses at foreign names are no help."""
    cells = {(cell.case, cell.gender) for cell in name.nouns if cell.animate and not cell.plural}
    if name.name or "ruler" in name.classes:  # Александра is a form of Александр, as far as thrones go
        gender = "Fem" if "queen" in name.classes else "Masc"
        cells = {cell for cell in cells if cell[1] == gender} or cells
    return cells if name.known and len({case for case, _ in cells}) < 6 else set()
