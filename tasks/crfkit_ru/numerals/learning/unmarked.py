"""Digits that label themselves, by a suffix, a noun or a preposition that leaves one reading."""

from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.grammar.forms import CARDINAL, DAT, FIXED, GEN, MASC, NEUT, NOM, ORDINAL, PLURAL, select
from crfkit_ru.numerals.learning.gold import Labels

_ONE_CASE = dict.fromkeys(("до", "от", "из", "около", "после", "для", "без", "свыше", "у", "порядка"), GEN) | {"к": DAT}
_YEARS = select(ORDINAL, genders=[MASC])


def evident(context: Context) -> Labels | None:
    """The forms of an expression, if the words round it leave only one way to say it."""
    expression, governor = context.expression, context.governor
    if expression.labels == FIXED or expression.ambiguity or context.shared or "label" in governor.classes:
        return None
    labels = expression.labels
    if context.role is Role.YEAR and context.fit.labels:
        is_decade = expression.number is not None and expression.number.value % 10 == 0 and not expression.several
        labels &= context.fit.labels & (_YEARS | select(ORDINAL, genders=[PLURAL]) if is_decade else _YEARS)
        if context.head.text == "года":
            labels &= select(ORDINAL, [GEN], [MASC])
        elif context.head.text == "году" and governor.text in ("в", "во"):
            labels -= select(ORDINAL, [DAT])
    elif context.role in (Role.YEAR, Role.BARE_YEAR) and "month" in governor.classes:
        labels &= select(ORDINAL, [GEN], [MASC])
    elif context.role is Role.DAY:
        labels &= select(ORDINAL, genders=[NEUT])
    elif context.role in (Role.COUNT, Role.ROMAN) and context.fit.labels:
        labels &= context.fit.labels
        if context.role is Role.ROMAN:
            labels -= select(CARDINAL, [NOM])
        elif expression.kind != "suffixed" and "ordered" not in context.head.classes:
            labels -= select(ORDINAL, genders=[PLURAL])  # nobody means "с пятыми окнами"
    elif context.role not in (Role.UNIT, Role.TIME) and expression.kind != "suffixed":
        return None
    if case := _ONE_CASE.get(governor.text):
        labels &= select(CARDINAL, [case]) | select(ORDINAL, [case])
    return labels if len({expression.say(label) for label in labels}) == 1 else None
