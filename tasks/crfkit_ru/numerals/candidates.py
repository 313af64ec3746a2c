"""The forms that grammar leaves open for an expression, among which the CRF chooses."""

from functools import lru_cache
from typing import TYPE_CHECKING

from crfkit_ru.numerals.forms import CARDINAL, COUNTING, GEN, MASC, NEUT, ORDINAL, ORDINALS, PLURAL, inanimate, select

if TYPE_CHECKING:
    from crfkit_ru.numerals.context import Context

_DAYS = select(ORDINAL, genders=[NEUT])
_OF_YEAR = select(ORDINAL, [GEN], [MASC])
_DECADES = select(ORDINAL, genders=[PLURAL])
_PLAIN = inanimate(select(CARDINAL, genders=[MASC]))
_YEARS = select(ORDINAL, genders=[MASC, PLURAL]) | COUNTING


def candidates(context: "Context") -> frozenset[str]:
    """A noun rules out most forms, but it may be the wrong noun, so the plainest ones stay."""
    labels = context.expression.labels
    if context.role == "day":
        return _narrowed(labels, _DAYS, frozenset())
    if context.shared or len(labels) < 3:
        return labels
    if context.role == "year" and "month" in context.governor.classes and context.head.text in ("года", ""):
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
        is_year = context.expression.number is not None and len(context.expression.number.whole) == 4
        return _narrowed(labels, _PLAIN | _YEARS if is_year else _PLAIN, context.fit.labels)
    return labels


def _is_label(context: "Context") -> bool:
    """As in "глава IV части второй"."""
    return bool({"label", "ordered"} & {*context.governor.classes}) and not context.passed


@lru_cache(1 << 12)
def _narrowed(labels: frozenset[str], usual: frozenset[str], fitting: frozenset[str]) -> frozenset[str]:
    return labels & (usual | fitting) or labels
