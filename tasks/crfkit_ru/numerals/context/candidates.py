"""The forms that grammar leaves open for an expression, among which the CRF chooses."""

from functools import lru_cache
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from crfkit_ru.numerals.context.resolve import Context

_DAYS = select(ORDINAL, genders=[NEUT])
_OF_YEAR = select(ORDINAL, [GEN], [MASC])
_IN_YEAR = select(ORDINAL, [LOC], [MASC])
_DECADES = select(ORDINAL, genders=[PLURAL])
_SINGULAR = inanimate(select(ORDINAL, genders=[MASC, FEM]))
_RULERS = select(ORDINAL, genders=[MASC, FEM]) | COUNTING
_PLAIN = inanimate(select(CARDINAL, genders=[MASC]))
_YEARS = select(ORDINAL, genders=[MASC, PLURAL]) | COUNTING


def candidates(context: "Context") -> frozenset[str]:
    """A noun rules out most forms, but it may be the wrong noun, so the plainest ones stay."""
    labels = context.expression.labels
    if context.role == "day":
        return _narrowed(labels, _DAYS, frozenset())
    if context.expression.shape == "season" and not context.unit and context.head.lemma != "год":
        return _narrowed(labels, COUNTING, frozenset())
    if context.role in ("bare", "bare year") and context.governor.pos == "LATN" and not context.passed:
        return _narrowed(
            labels, COUNTING | _OF_YEAR if context.role == "bare year" else COUNTING, frozenset()
        )  # Hot 100
    if context.role == "ruler":
        return _narrowed(labels, _of_ruler(context), frozenset())
    if context.role == "label":
        return _narrowed(labels, _of_label(context), context.fit.labels)
    if context.role == "rough":
        return _narrowed(
            labels, select(CARDINAL, genders={MASC, *(cell.gender for cell in context.head.nouns)}), COUNTING
        )
    if context.role == "decade" and context.shared:
        return _narrowed(labels, _DECADES, frozenset())
    if context.shared or len(labels) < 3:
        return labels
    if context.role == "year" and "month" in context.governor.classes and context.head.text in ("года", ""):
        return _narrowed(labels, _OF_YEAR, frozenset())
    if context.role == "year" and context.head.text == "году" and context.governor.text == "в":
        return _narrowed(labels, _IN_YEAR, frozenset())
    if context.role == "year" and context.head.text == "года" and _leaves_genitive(context):
        return _narrowed(labels, _OF_YEAR, frozenset())
    if context.role == "year" and not context.unit:
        # Writers mix up года and году, and say the case that the sentence needs.
        is_loose = context.head.text in ("года", "году") or not context.fit.labels & ORDINALS
        return _narrowed(labels, _YEARS if is_loose else frozenset(), context.fit.labels)
    if context.role == "decade":
        return _narrowed(labels, _DECADES, context.fit.labels & ORDINALS)
    if context.role == "roman" and "ordered" in context.head.classes and not _is_label(context):
        return _narrowed(labels, frozenset(), context.fit.labels & ORDINALS)
    if context.role == "count" and context.expression.kind != "suffixed" and len(labels) >= 8:
        is_year = context.expression.number is not None and len(context.expression.number.whole) in (3, 4)
        return _narrowed(labels, _PLAIN | _YEARS if is_year else _PLAIN, context.fit.labels)
    return labels


def _leaves_genitive(context: "Context") -> bool:
    """Whether nothing suggests that года is a slip for году, or a count of years."""
    number, governor = context.expression.number, context.governor
    is_count = number is None or number.value < 1000 or context.expression.several
    return not is_count and (governor.pos == "NOUN" or governor.text in ("с", "до", "от", "после"))


def _of_ruler(context: "Context") -> frozenset[str]:
    """Only a well-known name is trusted to settle the form."""
    cells = ruler_of(context).cells
    if not cells or "ruler" not in context.at(context.position - 1).classes:
        return _RULERS
    return labels_of(make_form(ORDINAL, case, gender, True) for case, gender in cells)


def _of_label(context: "Context") -> frozenset[str]:
    """A number that names its noun is read as in counting, or agrees with it: "глава IV", "в части 2"."""
    noun = context.governor
    if len(noun.text) < 3 or not noun.nouns or noun.tag.endswith("any"):  # an abbreviation
        return _SINGULAR | COUNTING
    return labels_of(make_form(ORDINAL, cell.case, cell.gender) for cell in noun.nouns) | COUNTING


def _is_label(context: "Context") -> bool:
    """As in "глава IV части второй"."""
    return bool({"label", "ordered"} & {*context.governor.classes}) and not context.passed


@lru_cache(1 << 12)
def _narrowed(labels: frozenset[str], usual: frozenset[str], fitting: frozenset[str]) -> frozenset[str]:
    return labels & (usual | fitting) or labels
