"""The forms that grammar leaves open for an expression, among which the CRF chooses.

A rule gives the forms worth weighing, or None if it does not apply. The first rule of the role that applies decides.
A noun rules out most forms, but it may be the wrong noun, so the plainest ones usually stay.
"""

from collections.abc import Callable
from functools import lru_cache

from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.context.regnal import ruler_of
from crfkit_ru.numerals.grammar.forms import (
    CARDINAL,
    COUNTING,
    FEM,
    GEN,
    LOC,
    MASC,
    NEUT,
    ORDINAL,
    ORDINALS,
    PLURAL,
    inanimate,
    labels_of,
    make_form,
    select,
)

Labels = frozenset[str]

_DAYS = select(ORDINAL, genders=[NEUT])
_OF_YEAR = select(ORDINAL, [GEN], [MASC])
_IN_YEAR = select(ORDINAL, [LOC], [MASC])
_DECADES = select(ORDINAL, genders=[PLURAL])
_SINGULAR = inanimate(select(ORDINAL, genders=[MASC, FEM]))
_RULERS = select(ORDINAL, genders=[MASC, FEM]) | COUNTING
_PLAIN = inanimate(select(CARDINAL, genders=[MASC]))
_YEARS = select(ORDINAL, genders=[MASC, PLURAL]) | COUNTING
_PLAIN_OR_YEARS = _PLAIN | _YEARS


def day_of_month(context: Context) -> Labels:
    return _DAYS


def season(context: Context) -> Labels | None:
    """2017/18, with no word for a year."""
    is_bare = context.expression.shape == "season" and not context.unit and context.head.lemma != "год"
    return COUNTING if is_bare else None


def after_latin_name(context: Context) -> Labels | None:
    """Hot 100."""
    if context.governor.pos != "LATN" or context.passed:
        return None
    return COUNTING | _OF_YEAR if context.role is Role.BARE_YEAR else COUNTING


def regnal_number(context: Context) -> Labels:
    """Only a well-known name is trusted to settle the form."""
    cells = ruler_of(context).cells
    if not cells or "ruler" not in context.at(context.position - 1).classes:
        return _RULERS
    return labels_of(make_form(ORDINAL, case, gender, True) for case, gender in cells)


def label(context: Context) -> Labels:
    """A number that names its noun is read as in counting, or agrees with it: "в части 2"."""
    noun = context.governor
    if len(noun.text) < 3 or not noun.nouns or noun.tag.endswith("any"):  # an abbreviation
        return _SINGULAR | COUNTING | context.fit.labels
    cells = [cell for cell in noun.nouns if not cell.animate] or noun.nouns  # глава is also a man
    agreeing = labels_of(make_form(ORDINAL, cell.case, cell.gender) for cell in cells)
    if context.expression.kind == "roman" and "ordered" in noun.classes:  # "глава IV" always agrees
        return agreeing
    return agreeing | COUNTING | context.fit.labels


def rough_count(context: Context) -> Labels:
    return select(CARDINAL, genders={MASC, *(cell.gender for cell in context.head.nouns)}) | COUNTING


def shared_decade(context: Context) -> Labels | None:
    return _DECADES if context.shared else None


def too_little_known(context: Context) -> Labels | None:
    """The noun belongs to a later number, or a suffix has left hardly a choice."""
    labels = context.expression.labels
    return labels if context.shared or len(labels) < 3 else None


def year_of_date(context: Context) -> Labels | None:
    return _OF_YEAR if "month" in context.governor.classes and context.head.text in ("года", "") else None


def in_year(context: Context) -> Labels | None:
    return _IN_YEAR if context.head.text == "году" and context.governor.text == "в" else None


def of_year(context: Context) -> Labels | None:
    """Nothing suggests that года is a slip for году, or a count of years."""
    number, governor = context.expression.number, context.governor
    if context.head.text != "года" or number is None or number.value < 1000 or context.expression.several:
        return None
    return _OF_YEAR if governor.pos == "NOUN" or governor.text in ("с", "до", "от", "после") else None


def year(context: Context) -> Labels | None:
    """Writers mix up года and году, and say the case that the sentence needs."""
    if context.unit:
        return None
    is_loose = context.head.text in ("года", "году") or not context.fit.labels & ORDINALS
    return _either(_YEARS, context.fit.labels) if is_loose else context.fit.labels


def decade(context: Context) -> Labels:
    return _DECADES | context.fit.labels & ORDINALS


def roman_before_noun(context: Context) -> Labels | None:
    """XX съезда, but not "глава IV части второй"."""
    is_label = bool({"label", "ordered"} & {*context.governor.classes}) and not context.passed
    return context.fit.labels & ORDINALS if "ordered" in context.head.classes and not is_label else None


def count(context: Context) -> Labels | None:
    expression = context.expression
    if expression.kind == "suffixed" or len(expression.labels) < 8:
        return None
    may_be_year = expression.number is not None and len(expression.number.whole) in (3, 4)
    return _either(_PLAIN_OR_YEARS if may_be_year else _PLAIN, context.fit.labels)


RULES: dict[Role, tuple[Callable[[Context], Labels | None], ...]] = {
    Role.DAY: (day_of_month,),
    Role.BARE: (season, after_latin_name),
    Role.BARE_YEAR: (season, after_latin_name),
    Role.RULER: (regnal_number,),
    Role.LABEL: (season, label),
    Role.ROUGH: (season, rough_count),
    Role.DECADE: (shared_decade, too_little_known, decade),
    Role.YEAR: (season, too_little_known, year_of_date, in_year, of_year, year),
    Role.ROMAN: (too_little_known, roman_before_noun),
    Role.COUNT: (season, too_little_known, count),
    Role.PART: (season,),
}


def candidates(context: Context) -> tuple[Labels, str]:
    """The labels, and the name of the rule that narrowed them, if any did."""
    expression = context.expression
    if not expression.ambiguity:
        for rule in RULES.get(context.role, ()):
            if (allowed := rule(context)) is not None:
                return _narrowed(expression.labels, allowed), rule.__name__
    return expression.choices, ""


@lru_cache(1 << 12)
def _either(first: Labels, second: Labels) -> Labels:
    return first | second


@lru_cache(1 << 12)
def _narrowed(labels: Labels, allowed: Labels) -> Labels:
    return labels & allowed or labels
