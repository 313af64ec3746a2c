"""Counts, measures, money, ordinals, ranges, fractions and compound words."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals import speller
from crfkit_ru.numerals.agreement import fit
from crfkit_ru.numerals.finder import tails
from crfkit_ru.numerals.finder.site import Site
from crfkit_ru.numerals.finder.tails import Tail
from crfkit_ru.numerals.forms import (
    ACC,
    CARDINAL,
    COLLECTIVE,
    FEM,
    FORM_OF,
    GEN,
    GENDERS,
    LOC,
    MASC,
    NEUT,
    NOM,
    ORDINAL,
    PLURAL,
    Form,
    select,
)
from crfkit_ru.numerals.passage import Expression
from crfkit_ru.numerals.speller import Number, size_of
from crfkit_ru.numerals.units import MONTHS, Unit, UnitTable
from crfkit_ru.numerals.words import word

FRACTION_SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
MOST_NUMBERS = 12  # in one sum; the rest start another expression

_NUMBER = re.compile(
    r"(?:([1-9]\d{0,2}(?:(?: \d{3}){1,5}(?![:/]\d)|(?:['’]\d{3}){1,5}|(?:\.\d{3}){2,5}|\.000|\.\d{3}(?=,\d)))"
    r"(?:[,.](\d+))?"
    r"|([1-9]\d{0,2}(?:(?:,\d{3}){2,5}|,000|,\d{3}(?=\.\d)))(?:\.(\d+))?"
    rf"|(\d{{1,{speller.MOST_DIGITS}}})(?:[,.](\d+)(?![\d,]*,\d))?)(?!\d)"
).match
_JOINT = re.compile(r"(?:(--?|[–—−‒…]|\.\.\.)| (--?|[–—−]) | ?([×xх*+=±÷]) ?)([$€£]?)(?=\d)").match
_OPERATORS = {"+": "плюс", "=": "равно", "±": "плюс-минус", "÷": "разделить на"}
_SIGN = re.compile(r"(?:(?:^|(?<=[\s(\[«\"=:;/…]))([-–−])|(−|\+/?-|[+±]) ?)$").search
_SIGNS = {"+": "плюс ", "±": "плюс-минус ", "+-": "плюс-минус ", "+/-": "плюс-минус "}
_SLASHED = re.compile(r"(?:(\d{1,3}) (?=\d[/⁄]\d{1,2}\b))?(\d{1,9})[/⁄](\d{1,9})(?!\d|[/.,]\d)").match
_MIXED = re.compile(rf" ?([{FRACTION_SIGNS}])").match
_ADJECTIVES = dict(table("adjectives"))  # type: ignore[arg-type]
_ADJECTIVE_UNIT = re.compile(rf"-({'|'.join(_ADJECTIVES)})(?!\w)| ?(%)-?(?:н?([ыоау]?[йяюехм]|о?го|о?му|ы?ми))\b").match
_NOUNS = dict(table("nouns"))  # type: ignore[arg-type]
_NOUN_ENDING = re.compile(r"-(к(?:[аиеу]|ой))\b").match
_HANGING = re.compile(r"-(?=,? (?:и|или|либо|до) \d+-[а-я]{4}|, \d+-)").match
_PLUS = re.compile(r"\+(?! ?\d|\+)").match

_ORDINALS = select(ORDINAL)
_CARDINALS = select(CARDINAL, genders=(MASC, FEM, NEUT))
_COUNTING = select(CARDINAL, [NOM], [MASC])
_DIRECT = select(CARDINAL, [NOM, ACC])


@dataclass(frozen=True, slots=True)
class Amount:
    """One number or several, with the nouns that are spoken after the last."""

    numbers: Sequence[Number]
    joints: Sequence[str]  # what is said before each number
    tail: Tail
    plain_locative: bool = False  # "о пятом годе", against "в пятом году"

    def __call__(self, form: Form) -> str:
        tail, last = self.tail, self.numbers[-1]
        if form.type == ORDINAL:
            return f"{self._numbers(form)} {self._ordered(tail.ordered, form)}" if tail.ordered else self._numbers(form)
        if tail.scale or tail.spelled_scale:
            scale = tail.scale.after(size_of(last), form.case) if tail.scale else tail.spelled_scale
            unit = f" {tail.counted.after('round', form.case)}" if tail.counted else ""
            return f"{self._numbers(form)} {scale}{unit}"
        if not tail.counted:
            return self._numbers(form)
        if tail.counted.cent and len(last.decimals) == 2 and len(self.numbers) == 1:
            return self._with_cents(tail.counted, form)
        return f"{self._numbers(form)} {tail.counted.after(size_of(last), form.case)}"

    def _numbers(self, form: Form) -> str:
        return "".join(joint + speller.spell(each, form) for joint, each in zip(self.joints, self.numbers, strict=True))

    def _ordered(self, unit: Unit, form: Form) -> str:
        plural = form.gender == PLURAL or len(self.numbers) > 1 or self.tail.key in ("гг", "вв")
        words = unit.inflected(form.case, plural)
        return words.replace("годе", "году") if form.case == LOC and not self.plain_locative else words

    def _with_cents(self, unit: Unit, form: Form) -> str:
        number = self.numbers[0]
        counts = [(number.value, replace(unit, per="")), (int(number.decimals), Unit(unit.cent))]
        said = [noun.with_count(count, form.case) for count, noun in [each for each in counts if each[0]] or counts[:1]]
        return self.joints[0] + " ".join(filter(None, [*said, unit.per]))


def amount(site: Site) -> Expression | None:
    start, sign, currency = _lead(site)
    numbers, joints, end = _numbers(site, currency is not None)
    if not numbers:
        return None
    if not currency and (compound := _word(site, numbers, joints, end)):
        return compound
    if mixed := _MIXED(site.text, end):
        return (
            _fraction(site, start, sign, numbers[0].whole, *_value_of(mixed[1]), mixed.end())
            if len(numbers) == 1 and not numbers[0].decimals
            else None
        )
    joints[0] = sign
    if not currency and (suffixed := with_suffix(site, start, numbers, joints, end)):
        return suffixed
    tail = tails.nouns(site, end, numbers[-1], currency is not None)
    if currency:
        is_repeated = site.word_after(tail.end).lemma == currency.phrase  # "$4 млн долларов"
        tail = replace(tail, counted=None if is_repeated else currency, ordered=None)
    elif tail.end == end:
        if _PLUS(site.text, end):
            return Expression(start, end + 1, "code", Amount(numbers, joints, tail)(FORM_OF["_"]) + " плюс")
        if site.text[end : end + 1].isalpha() and len(site.word_after(end).text) < 3:  # 5G, 10А
            return Expression(start, end, "code", Amount(numbers, joints, tail)(FORM_OF["_"]))
    if numbers[-1].decimals == "5" and not (tail.scale or tail.counted) and _takes_half(site, numbers[-1], end):
        numbers[-1] = numbers[-1]._replace(half=True)
    return build(site, start, numbers, joints, tail)


def build(site: Site, start: int, numbers: list[Number], joints: list[str], tail: Tail, shape: str = "") -> Expression:
    last, several = numbers[-1], len(numbers) > 1
    noun = tail.scale or (None if tail.spelled_scale else tail.counted)
    whole = not joints[0] and not any(number.decimals for number in numbers)
    labels = _labels(
        whole,
        size_of(last),
        last.whole.endswith("0"),
        noun,
        tail.counted if tail.spelled_scale else None,
        tail.ordered,
    )
    if tail.spelled_scale:
        agreeing = fit(size_of(last), False, False, (), word(tail.spelled_scale).nouns).labels
        gender = FEM if tail.spelled_scale.startswith("тысяч") else MASC
        labels = labels & agreeing or labels & select(CARDINAL, genders=[gender])
    if several and any(joint.strip().isalpha() for joint in joints[1:]):
        labels, shape = labels & _DIRECT or labels, "sum"
    elif last.whole.startswith("0") and len(last.whole) > 1 and not last.decimals and not noun:
        labels, shape = labels & (_ORDINALS | _COUNTING), "zero"
    elif several and numbers[0].value >= last.value and numbers[0].value < 1000:
        shape = "falling"
    elif joints[0]:
        shape = "signed"
    elif tail.key == "г" and not shape and "." not in site.text[tail.end - 1 : tail.end + 1]:
        shape = "no dot"
    plain_locative = tail.ordered is not None and site.word_before(start).text in ("о", "об", "при")
    speak = Amount(numbers, joints, tail, plain_locative)
    unit = noun or tail.ordered
    name = (
        tail.ordered.phrase
        if tail.ordered and tail.ordered.phrase in MONTHS
        else tail.key
        if tail.ordered
        else unit.phrase
        if unit
        else ""
    )
    return Expression(start, tail.end, _kind(site, speak), speak, labels, last, name, shape, several)


@lru_cache(1 << 12)
def _labels(
    whole: bool, size: str, tens: bool, noun: Unit | None, after_scale: Unit | None, ordered: Unit | None
) -> frozenset[str]:
    if noun or ordered:
        counts = select(CARDINAL, genders=[noun.gender]) if noun else frozenset()
        counts = frozenset(label for label in counts if not FORM_OF[label].animate)
        orders = select(ORDINAL, genders=[ordered.gender]) if ordered and (whole or not noun) else frozenset()
        if ordered and ordered.phrase == "год" and tens:
            orders |= select(ORDINAL, genders=[PLURAL])
        return counts | frozenset(label for label in orders if not FORM_OF[label].animate)
    if not whole or after_scale:
        return _CARDINALS
    extra = select(COLLECTIVE, [NOM, ACC]) if size == "few" else select(CARDINAL, genders=GENDERS)
    return _CARDINALS | _ORDINALS | (extra if size in ("one", "few") else frozenset())


def _kind(site: Site, amount: Amount) -> str:
    tail, last = amount.tail, amount.numbers[-1]
    following = "" if tail.key else site.word_after(tail.end).text
    if following in MONTHS or (tail.ordered and tail.ordered.phrase in MONTHS):
        return "date"
    if len(amount.numbers[0].whole) == 4 and not last.decimals:
        looks_like_year = 1700 < amount.numbers[0].value < 2100 and not tail.key and not tail.scale
        if (
            following.startswith("год")
            or tail.key in ("г", "гг", "гр")
            or (looks_like_year and not site.word_after(tail.end).nouns)
        ):
            return "year"
    if tail.counted:
        return "money" if site.units.is_money(tail.counted) else "percent" if tail.key == "%" else "measure"
    if len(amount.numbers) > 1:
        return "range"
    return "decimal" if last.decimals else "integer"


def _lead(site: Site) -> tuple[int, str, Unit | None]:
    """The start of the expression, with the sign and the currency that stand before the digits."""
    start, currency, before = site.start, None, site.before()
    if not before or (before[-1] == " " and before[-2:-1].islower()):
        return start, "", None
    if found := _currency_before(site.units.currencies)(before[-5:]):
        start, currency = start - len(found[0]), site.units.currencies[found[1]]
        before = site.before(start)
    sign = _SIGN(before[-4:])
    # A dash straight after another number joins the two, and one that opens a line of speech is no minus either.
    if not sign or (sign[1] and len(before) == 1 and site.floor):
        return start, "", currency
    return start - len(sign[0]), _SIGNS.get(sign[1] or sign[2], "минус "), currency


@cache
def _currency_before(currencies: UnitTable):  # type: ignore[no-untyped-def]
    signs = [
        spelling for row in table("currencies") for spelling in row[0].split(", ") if not re.search("[а-я]", spelling)
    ]
    return re.compile(rf"(?<![A-Za-z/])({'|'.join(map(re.escape, signs))}) ?$").search


def _numbers(site: Site, has_currency: bool) -> tuple[list[Number], list[str], int]:
    """A number, a range or a sum; what is said before each of its numbers; and its end."""
    number, end = _number(site, site.start)
    if number is None:
        return [], [], end
    numbers, joints = [number], [""]
    while len(numbers) < MOST_NUMBERS and (joint := _JOINT(site.text, end)):
        following, further = _number(site, joint.end())
        if joint[4] and not has_currency:
            break
        if following is None or (
            site.text[further : further + 1] in (":", "/") and site.text[further + 1 : further + 2].isdigit()
        ):
            break
        if not joint[3] and (
            len(numbers) > 1 or not _is_range(site, number, following, further, bool(joint[2] and not joint[4]))
        ):
            break
        numbers.append(following)
        joints.append(f" {_OPERATORS.get(joint[3], 'на')} " if joint[3] else joint[0].rstrip("$€£"))
        end = further
    return numbers, joints, end


def _number(site: Site, position: int) -> tuple[Number | None, int]:
    found = _NUMBER(site.text, position)
    if not found:
        return None, position
    if found[5] is None:
        return Number(re.sub(r"\D", "", found[1] or found[3]), found[2] or found[4] or ""), found.end()
    in_list = site.text[position - 1 : position] == "," and site.floor == position - 1
    if found[6] and (
        in_list
        or (len(found[5]) == len(found[6]) == 4 and found[5][:2] in ("19", "20") and found[6][:2] in ("19", "20"))
    ):
        return Number(found[5]), found.end(5)
    return Number(found[5], found[6] or ""), found.end()


def _is_range(site: Site, first: Number, second: Number, end: int, spaced: bool) -> bool:
    """A spaced dash more often stands for a verb ("в 2010 — 5 человек") than between the ends of a range."""
    following = site.word_after(end)
    if following.text in MONTHS:
        return first.value < second.value <= 31 and site.word_before().text not in MONTHS
    if not spaced:
        return True
    if 1000 < first.value < 2100 and not first.decimals:
        return first.value < second.value < 2100 and (not following.nouns or following.lemma == "год")
    has_noun = following.nouns or tails.nouns(site, end, second).end > end
    rises = first.value <= second.value <= 10 * max(first.value, 1)
    return bool(has_noun and rises) and "label" not in site.word_before().classes


def _takes_half(site: Site, number: Number, end: int) -> bool:
    """People say "два с половиной года", and "5,5 тысяч" can be read in no other way."""
    noun = site.word_after(end)
    if not number.value or not noun.nouns:
        return False
    if any(cell.case == GEN and not cell.plural for cell in noun.nouns):
        return size_of(Number(number.whole)) == "few" and "time" in noun.classes
    return True


def with_suffix(site: Site, start: int, numbers: list[Number], joints: list[str], end: int) -> Expression | None:
    """An expression such as "5-го" or "1980-90-х гг.", whose last letters leave few forms."""
    letters, after = tails.suffix(site, end)
    if not letters:
        return None
    last = numbers[-1]
    # The ending is that of the last word or two, so large numbers share their answers.
    labels = _suffixed_labels(last if last.decimals or not last.value % 100 else Number(str(last.value % 100)), letters)
    tail = tails.nouns(site, after, last)
    expression = build(site, start, numbers, joints, tail, f"-{letters[-2:]}")
    if tail.end > after and not labels & expression.labels:
        expression = build(site, start, numbers, joints, Tail(after), expression.shape)
    expression.labels = labels & expression.labels if expression.end > after else labels
    expression.kind = "suffixed"
    return expression if labels else None


@lru_cache(1 << 12)
def _suffixed_labels(number: Number, letters: str) -> frozenset[str]:
    if number.decimals:
        return tails.fitting(_CARDINALS, partial(speller.spell, number), letters)
    possible = _ORDINALS
    # 2000-х is never "двух тысячах", nor 3-я "тремя".
    if letters in ("ти", "и") or (size_of(number) != "round" and letters != "я"):
        possible |= _CARDINALS
    if number.value <= 10 and letters in ("ро", "еро", "их", "е", "ое"):
        possible |= select(COLLECTIVE)
    return tails.fitting(possible, partial(speller.spell, number), letters)


def _word(site: Site, numbers: list[Number], joints: list[str], end: int) -> Expression | None:
    """A word that starts with the number: "37-летний", "152-мм", "10-ка"."""
    text, last = site.text, numbers[-1]
    unit, rest = _ADJECTIVE_UNIT(text, end), tails.compound(site, end, last)
    if unit or rest or _HANGING(text, end):
        stem = "".join(joint + speller.compound_stem(number) for joint, number in zip(joints, numbers, strict=True))
        if unit:
            speak = partial(_adjective, stem + _ADJECTIVES[unit[1] or unit[2]])
            labels = tails.fitting(_ORDINALS, speak, unit[3]) if unit[3] else _ORDINALS
            return Expression(site.start, unit.end(), "compound", speak, labels or _ORDINALS, last, shape="adjective")
        if rest:
            return Expression(site.start, rest[1], "compound", stem + site.as_typed(*rest))
        return Expression(site.start, end, "compound", stem)
    if len(numbers) == 1 and last.whole in _NOUNS and not last.decimals and (ending := _NOUN_ENDING(text, end)):
        return Expression(site.start, ending.end(), "compound", _NOUNS[last.whole] + ending[1])
    return None


def _adjective(word: str, form: Form) -> str:
    return speller.adjective(word, form)


def slashed(site: Site) -> Expression | None:
    """A fraction, or a season such as 2017/18."""
    found = _SLASHED(site.text, site.start)
    if not found:
        return None
    whole, first, second = found.groups()
    if len(first) == 4 and len(second) in (2, 4) and (int(second) - int(first)) % 100 == 1:
        numbers = [Number(first), Number(second)]
        expression = build(site, site.start, numbers, ["", "-"], tails.nouns(site, found.end(), numbers[0]), "season")
        expression.labels &= _ORDINALS | _COUNTING
        expression.shape = "season"
        return expression
    proper = int(first) < int(second) and not first.startswith("0") and not second.startswith("0")
    if not proper or (int(second) > 100 and int(second) % 100) or "address" in site.word_before().classes:
        return None
    start, sign, _ = _lead(site)
    return _fraction(site, start if sign else site.start, sign, whole or "", int(first), int(second), found.end())


def fraction_sign(site: Site) -> Expression:
    return _fraction(site, site.start, "", "", *_value_of(site.text[site.start]), site.end)


def _value_of(sign: str) -> tuple[int, int]:
    numerator, denominator = unicodedata.normalize("NFKC", sign).split("⁄")
    return int(numerator), int(denominator)


def _fraction(site: Site, start: int, sign: str, whole: str, numerator: int, denominator: int, end: int) -> Expression:
    if whole and (numerator, denominator) == (1, 2):
        number = Number(whole, "5", half=True)
        return build(site, start, [number], [sign], tails.nouns(site, end, number))
    part = Number("0", "1")
    tail = tails.nouns(site, end, part)
    if tail.end == end and (letters := tails.suffix(site, end))[0]:  # 1/8-й финала
        tail = Tail(letters[1])
    speak = partial(_say_fraction, sign, whole, numerator, denominator, tail)
    labels = frozenset(label for label in select(CARDINAL, genders=[FEM]) if not FORM_OF[label].animate)
    return Expression(start, tail.end, "fraction", speak, labels, part, "доля")


def _say_fraction(sign: str, whole: str, numerator: int, denominator: int, tail: Tail, form: Form) -> str:
    words = [f"{speller.cardinal(int(whole), form._replace(gender=MASC))} и"] if whole else []
    words.append(speller.fraction(numerator, denominator, form.case))
    scale = tail.scale.after("part", form.case) if tail.scale else tail.spelled_scale
    unit = tail.counted.after("round" if scale else "part", form.case) if tail.counted else ""
    return sign + " ".join(filter(None, [*words, scale, unit]))
