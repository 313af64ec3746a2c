"""Numbers with their nouns as one expression: the forms that it can take, and its words in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.numbers import GOVERNING_SIGNS
from crfkit_ru.numerals.finder.units import Tail
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.agreement import fit
from crfkit_ru.numerals.grammar.forms import (
    ACC,
    CARDINAL,
    CARDINALS,
    COLLECTIVE,
    COUNTING,
    DAT,
    FEM,
    GEN,
    LOC,
    MASC,
    NOM,
    ORDINAL,
    ORDINALS,
    PLAIN,
    PLURAL,
    Form,
    inanimate,
    select,
)
from crfkit_ru.numerals.grammar.speller import Number, size_of
from crfkit_ru.numerals.grammar.units import MONTHS, YEAR_KEYS, Unit
from crfkit_ru.numerals.grammar.words import word

_DIRECT = select(CARDINAL, [NOM, ACC])
_MINUTES = select(ORDINAL, genders=[FEM])
_PLUS, _FULL_TIMES = " плюс ", (45, 90, 105, 120)  # for the added time of a match
_PADDED = ("копейка", "цент", "минута", "секунда")  # the zero of "05 копеек" is not said
_GENITIVE = select(CARDINAL, [GEN])


@dataclass(slots=True)
class Phrase:
    """One number or several, with the nouns that are spoken after the last."""

    numbers: Sequence[Number]
    joints: Sequence[str]  # what is said before each number
    tail: Tail
    plain_locative: bool = False  # "о пятом годе", against "в пятом году"
    distributive: bool = False  # "по одной – две таблетки"

    def __call__(self, form: Form) -> str:
        tail, last = self.tail, self.numbers[-1]
        if not (tail.key or tail.scale or tail.counted or tail.spelled_scale or tail.adjective or tail.ordered):
            return self._numbers(form)
        if form.type == ORDINAL:
            nouns = self._ordered(tail.ordered, form) if tail.ordered else ""
        elif tail.scale or tail.spelled_scale:
            scale = tail.scale.after(size_of(last), form.case) if tail.scale else tail.spelled_scale
            nouns = f"{scale} {tail.counted.after('round', form.case)}" if tail.counted else scale
        elif tail.counted and tail.counted.cent and len(last.decimals) == 2 and len(self.numbers) == 1:
            return self._with_cents(tail.counted, form)
        else:
            nouns = tail.counted.after(size_of(last), form.case) if tail.counted else ""
        return " ".join(filter(None, (self._numbers(form), nouns, tail.adjective)))

    def _numbers(self, form: Form) -> str:
        if len(self.numbers) == 1:
            return self.joints[0] + speller.spell(self.numbers[0], form)
        if form.type == ORDINAL and self.joints[1] == _PLUS:  # "на 90+3 минуте"
            return f"{speller.spell(self.numbers[0], PLAIN)}{_PLUS}{speller.spell(self.numbers[1], form)}"
        if self.distributive and form.case == ACC:
            first, second = (
                speller.spell(self.numbers[0], form._replace(case=DAT)),
                speller.spell(self.numbers[1], form),
            )
            return f"{first}{self.joints[1]}{second}"
        return "".join(
            joint + speller.spell(number, form._replace(case=ACC) if joint.endswith(" на ") else form)
            for joint, number in zip(self.joints, self.numbers, strict=True)
        )

    def _ordered(self, unit: Unit, form: Form) -> str:
        plural = form.gender == PLURAL or len(self.numbers) > 1 or self.tail.key in ("гг", "вв")
        words = unit.inflected(form.case, plural)
        return words.replace("годе", "году") if form.case == LOC and not self.plain_locative else words

    def _with_cents(self, unit: Unit, form: Form) -> str:
        number = self.numbers[0]
        counts = [(number.value, replace(unit, per="")), (int(number.decimals), Unit(unit.cent))]
        said = [noun.with_count(count, form.case) for count, noun in [each for each in counts if each[0]] or counts[:1]]
        return self.joints[0] + " ".join(filter(None, [*said, unit.per]))


def build(
    cursor: Cursor, start: int, numbers: list[Number], joints: list[str], tail: Tail, shape: str = ""
) -> Expression:
    if numbers[0].whole.startswith("0") and (tail.counted or cursor.word_after(tail.end).lemma in _PADDED):
        numbers = [numbers[0]._replace(whole=str(numbers[0].value)), *numbers[1:]]
    last, several = numbers[-1], len(numbers) > 1
    noun = tail.scale or (None if tail.spelled_scale else tail.counted)
    whole = not (joints[0] or tail.adjective or last.decimals or (several and any(each.decimals for each in numbers)))
    labels = _labels(whole and not tail.spelled_scale, size_of(last), last.whole.endswith("0"), noun, tail.ordered)
    if tail.spelled_scale:
        agreeing = fit(size_of(last), False, False, (), word(tail.spelled_scale).nouns).labels
        gender = FEM if tail.spelled_scale.startswith("тысяч") else MASC
        labels = labels & agreeing or labels & select(CARDINAL, genders=[gender])
    is_base = cursor.text.startswith(("²", "³"), tail.end) and len(last.whole) < 4
    if joints[0] not in GOVERNING_SIGNS.values() and not noun and (cursor.is_in_formula() or is_base):
        labels, shape = labels & COUNTING or labels, "sum"
    elif several and any(joint.strip()[:1].isalpha() for joint in joints[1:]):
        is_minute = joints[1:] == [_PLUS] and numbers[0].value in _FULL_TIMES and last.value < 20
        labels, shape = labels & (_DIRECT | _MINUTES if is_minute else _DIRECT) or labels, "sum"
    elif joints[0] in GOVERNING_SIGNS.values():
        labels, shape = labels & _GENITIVE or labels, "signed"
    elif last.whole.startswith("0") and len(last.whole) > 1 and not last.decimals and not noun:
        labels, shape = labels & (ORDINALS | COUNTING), shape or "zero"
    elif several and last.value <= numbers[0].value < 1000:
        shape = shape or "falling"
    elif joints[0]:
        shape = "signed"
    elif tail.key == "г" and not shape and "." not in cursor.text[tail.end - 1 : tail.end + 1]:
        shape = "no dot"
    if noun and not several and size_of(last) == "one" and not tail.ordered and cursor.word_before(start).text == "по":
        labels = labels & select(CARDINAL, [DAT]) or labels  # "по одной капсуле"
    plain_locative = tail.ordered is not None and cursor.word_before(start).text in ("о", "об", "при")
    distributive = len(numbers) == 2 and numbers[0] == Number("1") and cursor.word_before(start).text == "по"
    phrase = Phrase(numbers, joints, tail, plain_locative, distributive and not joints[0])
    if tail.ordered:
        unit = tail.ordered.phrase if tail.ordered.phrase in MONTHS else tail.key
    else:
        unit = noun.phrase if noun else tail.spelled_scale and word(tail.spelled_scale).lemma
    return Expression(start, tail.end, _kind(cursor, phrase), phrase, labels, last, unit, shape, several)


@lru_cache(1 << 12)
def _labels(whole: bool, size: str, tens: bool, noun: Unit | None, ordered: Unit | None) -> frozenset[str]:
    if noun or ordered:
        counts = select(CARDINAL, genders=[noun.gender]) if noun else frozenset()
        orders = select(ORDINAL, genders=[ordered.gender]) if ordered and (whole or not noun) else frozenset()
        if ordered and (ordered.phrase.startswith("год ") or ordered.phrase == "степень"):
            orders &= select(ORDINAL, [GEN])
        if ordered and ordered.phrase == "год" and tens:
            orders |= select(ORDINAL, genders=[PLURAL])
        return inanimate(counts | orders)
    if not whole:
        return CARDINALS
    if size == "one":
        return CARDINALS | ORDINALS | select(CARDINAL, genders=[PLURAL])
    return CARDINALS | ORDINALS | (select(COLLECTIVE, [NOM, ACC]) if size == "few" else frozenset())


def _kind(cursor: Cursor, phrase: Phrase) -> str:
    tail, first, last = phrase.tail, phrase.numbers[0], phrase.numbers[-1]
    following = word("") if tail.key else cursor.word_after(tail.end)
    if following.text in MONTHS or (tail.ordered and tail.ordered.phrase in MONTHS):
        return "date"
    if len(first.whole) == 4 and not last.decimals:
        is_bare = 1700 < first.value < 2100 and not (tail.key or tail.scale or tail.counted or following.nouns)
        if is_bare or following.text.startswith("год") or tail.key in YEAR_KEYS:
            return "year"
    if tail.counted:
        return "money" if cursor.units.is_money(tail.counted) else "percent" if tail.key == "%" else "measure"
    if len(phrase.numbers) > 1:
        return "range"
    return "decimal" if last.decimals else "integer"
