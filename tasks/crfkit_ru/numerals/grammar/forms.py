"""The grammar forms among which the CRF chooses, and their five-part labels."""

from collections.abc import Iterable
from typing import NamedTuple

PARTS = ("TYPE", "CASE", "GEN", "SNGL", "ANIM")
CARDINAL, ORDINAL, COLLECTIVE = "Card", "Ord", "Coll"
CASES = NOM, GEN, DAT, ACC, INS, LOC = "Nom", "Gen", "Dat", "Acc", "Ins", "Loc"
GENDERS = MASC, FEM, NEUT, PLURAL = "Masc", "Fem", "Neut", "Plur"  # the plural has no gender, so it counts as one
ABSENT = "_"  # a part that does not apply; as a whole label, an expression that is read in one way only


class Form(NamedTuple):
    type: str
    case: str
    gender: str
    animate: bool = False  # only where it can change the words, which is in some accusatives

    @property
    def direct(self) -> bool:
        """Whether a cardinal in this form governs its noun (пять метров) and does not agree with it (пяти метрам)."""
        return self.case in (NOM, ACC)


def _has_animacy(type: str, case: str, gender: str) -> bool:
    return case == ACC and gender in ((MASC, FEM) if type == CARDINAL else (MASC, PLURAL))


def _label(form: Form) -> str:
    gender, number = (ABSENT, PLURAL) if form.gender == PLURAL else (form.gender, "Sing")
    animacy = ("Anim" if form.animate else "Inan") if _has_animacy(*form[:3]) else ABSENT
    return "|".join((form.type, form.case, gender, number, animacy))


FORMS = tuple(
    Form(type, case, gender, animate)
    for type, genders in ((CARDINAL, GENDERS), (ORDINAL, GENDERS), (COLLECTIVE, (PLURAL,)))
    for case in CASES
    for gender in genders
    for animate in (False, True)[: 1 + _has_animacy(type, case, gender)]
)
PLAIN = FORMS[0]  # as in counting aloud
LABELS = {form: _label(form) for form in FORMS}
FORM_OF = {label: form for form, label in LABELS.items()} | {ABSENT: PLAIN}
FIXED = frozenset([ABSENT])


def labels_of(forms: Iterable[Form]) -> frozenset[str]:
    return frozenset(LABELS[form] for form in forms)


def select(type: str, cases: Iterable[str] = CASES, genders: Iterable[str] = GENDERS) -> frozenset[str]:
    """The labels of one type that have any of these cases and genders."""
    return labels_of(form for form in FORMS if form.type == type and form.case in cases and form.gender in genders)


def inanimate(labels: Iterable[str]) -> frozenset[str]:
    return frozenset(label for label in labels if not FORM_OF[label].animate)


ORDINALS = select(ORDINAL)
CARDINALS = select(CARDINAL, genders=(MASC, FEM, NEUT))
COUNTING = labels_of([PLAIN])


def make_form(type: str, case: str, gender: str, animate: bool = False) -> Form:
    """The form, with animacy kept only where it applies."""
    return Form(type, case, gender, animate and _has_animacy(type, case, gender))


def label_parts(label: str) -> tuple[str, ...]:
    """What a label shares weights through. The cardinal's nominative and accusative nearly always sound alike."""
    if label == ABSENT:
        return ()
    form = FORM_OF[label]
    parts = [form.type, form.case, form.gender, f"{form.type} {form.case}"]
    if form.type == ORDINAL:
        parts.append(f"{ORDINAL} {form.case} {form.gender}")
    if form.animate:
        parts.append("Anim")
    elif form.type != ORDINAL and form.direct:
        parts.append("Direct")
    return tuple(parts)
