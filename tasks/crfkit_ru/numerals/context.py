"""The words round each expression, and which of them it may depend on. All of it is a guess for the model to weigh."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from crfkit_lexicons.ru import word_classes
from crfkit_ru.numerals.agreement import NO_FIT, Cells, Fit, can_modify, fit
from crfkit_ru.numerals.passage import Expression, Passage
from crfkit_ru.numerals.speller import size_of
from crfkit_ru.numerals.units import MONTHS
from crfkit_ru.numerals.words import EDGE, Word, word

_TOKENS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|--|\S").findall
_MOST_ADJECTIVES = 4
# What may stand between numbers that share one noun: "5 и 6 мая", "от 5 до 10 метров".
_LINKS = frozenset([",", "и", "или", "либо", "-", "по", "до", "на", "из", "а", "в", "во", "к", "против", "/", "даже"])
_PARTS_OF_DAY = ("утра", "дня", "вечера", "ночи")
_YEAR_KEYS = ("г", "гг", "гр")


@dataclass(slots=True)
class Context:
    expression: Expression
    tokens: list[str]  # of the whole passage, with one for each expression
    position: int
    governor: Word = EDGE  # the nearest word on the left that may govern the number
    left: int = 0  # its position
    passed: Sequence[Word] = ()  # the words between the two
    size: str = ""
    head: Word = EDGE  # the noun that the number counts or orders
    after: int = 0  # the position after the head
    shared: bool = False  # whether the head stands after a later number
    unit: str = ""
    fit: Fit = NO_FIT
    role: str = ""
    modifiers: tuple[Cells, ...] = ()
    previous: "Context | None" = None

    def at(self, position: int) -> Word:
        return word(self.tokens[position]) if 0 <= position < len(self.tokens) else EDGE

    def find_governor(self) -> None:
        position = self.position - 1
        passed: list[Word] = []
        is_date = self.head.text in MONTHS or self.unit in MONTHS  # no adjective before a date belongs to it
        while len(passed) < 6:
            here, before = self.at(position), self.at(position - 1)
            if here.text == "чем" and "comparative" in before.classes:  # "более чем пять" governs nothing
                position -= 1 + (self.at(position - 2).text == "не")
            elif length := _filler_phrase(self, position):
                position -= length - 1
            elif here.text == "." and "label" in before.classes and len(before.text) < 5:
                pass
            elif not ("filler" in here.classes or here.text == '"' or (not is_date and _modifies_number(here, before))):
                break
            passed.append(here)
            position -= 1
        self.left, self.governor, self.passed = position, self.at(position), passed


def _filler_phrase(context: Context, last: int) -> int:
    """The length of a phrase such as "как минимум" that ends here, with the commas round it."""
    commas = context.at(last).text == ","
    for phrase in _filler_phrases().get(context.at(last - commas).text, ()):
        first = last - commas - len(phrase) + 1
        opens = not commas or context.at(first - 1).text == ","
        if opens and all(context.at(first + index).text == each for index, each in enumerate(phrase)):
            return len(phrase) + 2 * commas
    return 0


@cache
def _filler_phrases() -> dict[str, list[list[str]]]:
    by_last_word: dict[str, list[list[str]]] = {}
    for phrase in word_classes("numerals/classes")["filler-phrase"]:
        by_last_word.setdefault(phrase.rpartition("_")[2], []).append(phrase.split("_"))
    return by_last_word


def _modifies_number(here: Word, before: Word) -> bool:
    """As in "последние 5 лет" and "из оставшихся 7 игр"."""
    if here.pos == "PRT" and before.pos not in ("PREP", "VERB", "INFN", "EDGE", "."):
        return False
    is_plural = any(cell.plural for cell in here.adjectives)
    return here.pos in ("ADJ", "PRT") and is_plural and here.lemma not in ("который", "равный", "его", "ее", "их")


def contexts(passage: Passage) -> list[Context]:
    tokens: list[str] = []
    found: list[Context] = []
    position = 0
    for expression in passage.expressions:
        tokens += _TOKENS(passage.plain, position, expression.start)
        found.append(Context(expression, tokens, len(tokens), previous=found[-1] if found else None))
        is_word = expression.kind == "compound" and isinstance(expression.speak, str)
        tokens.append(str(expression.speak).split()[-1] if is_word else "#")
        position = expression.end
    tokens += _TOKENS(passage.plain, position)
    following = None
    for context in reversed(found):
        _resolve(context, following)
        following = context
    return found


def _resolve(context: Context, following: Context | None) -> None:
    expression, number = context.expression, context.expression.number
    context.unit, context.after = expression.unit, context.position + 1
    if number is not None:
        context.size = size_of(number)
        if not expression.unit:
            _find_head(context)
        if context.head is EDGE and not expression.unit and following and _shares_noun(context, following):
            context.head, context.unit, context.modifiers = following.head, following.unit, following.modifiers
            context.shared, context.after = True, following.after
        if context.head is not EDGE:
            several = expression.several or context.shared or _is_coordinated(context)
            simple = number.value <= 4 and not number.decimals
            context.fit = fit(context.size, simple, several, context.modifiers, context.head.nouns or None)
    context.find_governor()
    context.role = _role(context)


def _find_head(context: Context) -> None:
    adjectives: list[Word] = []
    position, reached = context.position + 1, context.position
    while position - context.position < 2 * _MOST_ADJECTIVES:
        here = context.at(position)
        following = context.at(position + 1)
        modifies = here.adjectives and (not here.nouns or can_modify(here.adjectives, following.nouns))
        if here.pos in ("ADJ", "PRT") and here.adjectives and following.adjectives:
            modifies = True
        if modifies and here.lemma not in ("который", "его", "ее", "их", "это"):
            adjectives.append(here)
            reached = position
        elif (
            here.nouns
            and not (here.capital and here.tag.endswith("any"))
            and all(can_modify(each.adjectives, here.nouns) for each in adjectives[-1:])
        ):
            context.head, context.after = here, position + 1
            context.modifiers = tuple(each.adjectives for each in adjectives)
            return
        elif not _may_precede_noun(here, following, bool(adjectives)):
            break
        position += 1
    if adjectives:
        context.head, context.after = adjectives[0]._replace(nouns=frozenset()), reached + 1
        context.modifiers = (adjectives[0].adjectives,)


def _may_precede_noun(here: Word, following: Word, after_adjective: bool) -> bool:
    if here.text in ('"', "его", "ее", "их") or (here.pos == "ADVB" and following.adjectives and not following.nouns):
        return True
    if here.text in ("с", "со") and following.text in ("лишним", "половиной", "небольшим"):
        return True
    return here.text in ("лишним", "половиной") or (
        after_adjective and here.text in ("и", ",") and bool(following.adjectives)
    )


def _shares_noun(context: Context, following: Context) -> bool:
    between = context.tokens[context.position + 1 : min(following.position, context.position + 4)]
    if not 0 < len(between) < 3 or any(word(token).text not in _LINKS for token in between):
        return False
    mine, theirs = context.expression.number, following.expression.number
    if mine is None or theirs is None or (following.head is EDGE and not following.unit):
        return False
    if following.role == "day":
        return mine.value <= 31
    return _is_year(mine.value) == _is_year(theirs.value) or not (following.role == "year" or _is_year(mine.value))


def _is_coordinated(context: Context) -> bool:
    return context.previous is not None and context.position - context.previous.position <= 3


def _is_year(value: int) -> bool:
    return 1000 < value < 2100


def _role(context: Context) -> str:
    """A coarse kind of use, within which the same word on the left has the same effect."""
    expression, head, number = context.expression, context.head, context.expression.number
    if context.unit in MONTHS or (head.text in MONTHS and number is not None and number.value <= 31):
        return "day"
    if number is None:
        return expression.kind
    if expression.kind == "roman":
        before = context.at(context.position - 1)
        is_name = before.capital and before.pos != "LATN" and (before.name or any(c.animate for c in before.nouns))
        is_ruler = is_name and ("ruler" in before.classes or "ordered" not in head.classes)
        return "ruler" if is_ruler and not context.unit else "roman"
    if expression.shape in ("-х", "-е", "-ые", "-ых") and number.value % 10 == 0 and number.value > 10:
        return "decade" if head.lemma == "год" or not context.fit.labels else "count"
    if context.unit in _YEAR_KEYS or (head.lemma == "год" and head.text != "лет" and number.value > 200):
        is_year = 200 < number.value < 2200 and (_is_year(number.value) or expression.shape != "no dot")
        return "year" if is_year and not number.decimals else "short year"
    if context.unit:
        return "unit"
    if head.text in _PARTS_OF_DAY and number.value <= 12 and context.governor.pos == "PREP":
        return "hour" if head.text != "дня" or number.value > 4 else "count"
    if "label" in context.governor.classes and not number.decimals and _is_label(context):
        return "label"
    if _is_year(number.value) and expression.end - expression.start in (4, 7, 9, 11) and not number.decimals:
        plural = context.size != "few" and context.size != "one"
        counts = "Card" in context.fit.cases and not head.capital and (plural or head.lemma != "год")
        return "count" if counts and "month" not in context.governor.classes else "bare year"
    return "count" if context.fit.labels else "bare"


def _is_label(context: Context) -> bool:
    """As in "часть 4 статьи 159", and not in "часть 4 домов"."""
    head = context.head
    counts = any(cell.plural and cell.case == "Gen" for cell in head.nouns) or {"time", "measure"} & {*head.classes}
    return not context.passed[1:] and (head.capital or not counts or len(head.text) < 3)
