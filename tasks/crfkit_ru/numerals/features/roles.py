"""Features for the uses of a number that have a grammar of their own: dates, labels and monarchs."""

from collections.abc import Iterator

from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.context.regnal import ruler_of
from crfkit_ru.numerals.grammar.words import Word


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
    is_called = any("Ins" in each.tag and not each.name for each in (after, context.at(end + 1)))  # "стало выходным"
    for side, near in (("after", governor), ("before", after), ("soon after", before), ("ahead", context.at(end + 1))):
        if "names-day" in near.classes:
            yield f"day {side} naming {near.pos} {near.agreement} {is_called}"
            yield f"day {side} {near.text} {is_called}"


def label(context: Context, position: int, noun: Word) -> Iterator[str]:
    yield f"label {noun.lemma}"
    yield f"label {noun.lemma} {context.fit.cases} {'label' in context.head.classes or context.head.capital}"
    yield f"label {noun.text} after {context.at(position - 1).pos}"
    yield f"label {noun.text} after {context.at(position - 1).text}"
    yield f"label {noun.text} {context.expression.kind}"
    if context.expression.kind == "roman" or noun.lemma == "часть":  # these agree, as in "главе IV"
        yield from sorted({f"label agrees {cell.case} {cell.gender}" for cell in noun.nouns if not cell.plural})


def ruler(context: Context) -> Iterator[str]:
    name, (cells, first) = context.at(context.position - 1), ruler_of(context)
    opener, following = context.at(first - 1), context.at(context.position + 1)
    after = opener.text if opener.pos == "PREP" else f"{opener.pos} {opener.tag.endswith(':tran')}"
    yield from sorted({f"ruler {case} {gender}" for case, gender in cells} | {f"ruler {each}" for _, each in cells})
    yield f"ruler {sorted(cells)}"
    yield f"ruler {sorted({case for case, _ in cells})} after {after}"
    yield f"ruler after {after}"
    yield f"ruler -{name.text[-1:]} {bool(cells)}"
    if not cells:
        yield f"unmarked ruler before {following.pos} {following.agreement}"
