"""What a number is used as: a day, a year, a count, a label. The features and the candidates both start from this."""

from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.grammar.units import MONTHS, YEAR_KEYS

_DIMENSIONS = {
    "time": ("год", "месяц", "неделя", "сутки", "день", "час", "минута", "секунда"),
    "length": ("километр", "метр", "сантиметр", "миллиметр"),
    "mass": ("тонна", "килограмм", "грамм", "миллиграмм"),
    "volume": ("литр", "миллилитр"),
    "money": ("рубль", "копейка", "доллар", "евро", "цент"),
    "share": ("процент",),
    "count": ("раз", "штука"),
}
_PARTS_OF_DAY = ("утра", "дня", "вечера", "ночи")


def is_year(value: int) -> bool:
    return 1000 < value < 2100


def have_one_dimension(first: Context, second: Context) -> bool:
    """Whether two amounts can be parts of one, as hours and minutes can, and degrees and hours cannot."""
    nouns = [(context.unit or context.head.lemma).partition(" ")[0] for context in (first, second)]
    dimensions = [{name for name, units in _DIMENSIONS.items() if noun in units} for noun in nouns]
    if nouns[0] == "градус":  # of an angle
        return second.expression.kind == "measure" and second.expression.end - second.expression.start < 4
    return not all(dimensions) or not dimensions[0].isdisjoint(dimensions[1])


def role_of(context: Context) -> Role:
    """A coarse kind of use, within which the same word on the left has the same effect."""
    expression, head, number = context.expression, context.head, context.expression.number
    if context.partitive and expression.kind in ("integer", "range", "decimal"):
        return Role.PART
    if context.rough:
        return Role.ROUGH
    if context.unit in MONTHS or (head.text in MONTHS and number is not None and number.value <= 31):
        return Role.DAY
    if number is None:
        return Role(expression.kind)
    if expression.kind == "roman":
        before = context.at(context.position - 1)
        is_name = before.capital and before.pos != "LATN" and (before.name or any(c.animate for c in before.nouns))
        is_chapter = "ordered" in before.classes  # глава is also a man, and starts a heading with a capital
        is_ruler = is_name and not is_chapter and ("ruler" in before.classes or "ordered" not in head.classes)
        if is_ruler and not context.unit:
            return Role.RULER
        is_named = "label" in before.classes or ("ordered" in before.classes and "season" not in before.classes)
        orders_head = "ordered" in head.classes and not (is_chapter and (head.capital or before.capital))
        return Role.LABEL if is_named and before.nouns and not context.unit and not orders_head else Role.ROMAN
    if expression.shape in ("-х", "-е", "-ые", "-ых") and number.value % 10 == 0 and number.value != 10:
        return Role.DECADE if head.lemma == "год" or not context.fit.labels else Role.COUNT
    if (context.unit in YEAR_KEYS or (head.lemma == "год" and head.text != "лет")) and _names_era(context):
        return Role.YEAR
    if context.unit in YEAR_KEYS or (head.lemma == "год" and head.text != "лет" and number.value > 200):
        fits = 200 < number.value < 2200 and (is_year(number.value) or expression.shape != "no dot")
        fits = fits and (number.value > 1000 or "Card Acc" not in context.fit.cases)  # "простоял 753 года"
        return Role.YEAR if fits and not number.decimals else Role.SHORT_YEAR
    if context.unit:
        return Role.UNIT
    if head.text in _PARTS_OF_DAY and number.value <= 12 and context.governor.pos == "PREP":
        return Role.HOUR if head.text != "дня" or number.value > 4 else Role.COUNT
    if "label" in context.governor.classes and not number.decimals and _is_label(context):
        return Role.LABEL
    if is_year(number.value) and expression.end - expression.start in (4, 7, 9, 11, 12) and not number.decimals:
        plural = context.size != "few" and context.size != "one"
        counts = "Card" in context.fit.cases and not head.capital and (plural or head.lemma != "год")
        return Role.COUNT if counts and "month" not in context.governor.classes else Role.BARE_YEAR
    return Role.COUNT if context.fit.labels else Role.BARE


def _is_label(context: Context) -> bool:
    """As in "часть 4 статьи 159", and not in "часть 4 домов"."""
    head = context.head
    counts = any(cell.plural and cell.case == "Gen" for cell in head.nouns) or bool(
        {"time", "measure"} & {*head.classes}
    )
    counts = counts or ("Card" in context.fit.cases and all(cell.case != "Gen" for cell in head.nouns))
    governor = context.governor  # "в комнате 2 кровати"
    counts = counts or ("holds" in governor.classes and "Loc" in governor.tag and "Card Nom" in context.fit.cases)
    return not context.passed[1:] and (head.capital or not counts or len(head.text) < 3)


def _names_era(context: Context) -> bool:
    """As in "63 года до н. э."."""
    following = "".join(context.tokens[context.after : context.after + 4]).removeprefix(".").removeprefix("до")
    return following.startswith(("н.э", "нашейэры"))
