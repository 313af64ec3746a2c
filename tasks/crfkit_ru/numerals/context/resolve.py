"""The words round each expression, and which of them it may depend on. All of it is a guess for the model to weigh."""

import re
from functools import cache

from crfkit_lexicons.ru import word_classes
from crfkit_ru.numerals.context.candidates import candidates
from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.context.roles import have_one_dimension, is_year, role_of
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.grammar.agreement import can_modify, fit
from crfkit_ru.numerals.grammar.speller import size_of
from crfkit_ru.numerals.grammar.units import MONTHS
from crfkit_ru.numerals.grammar.words import EDGE, Word, word
from crfkit_ru.numerals.text.markup import BOUNDARY
from crfkit_ru.numerals.text.passage import Passage

tokenize = re.compile(rf"[^\W\d_]+(?:-[^\W\d_]+)*|--|[\S{BOUNDARY}]").findall
_MAX_ADJECTIVES = 4
# What may stand between numbers that share one noun: "5 и 6 мая", "от 5 до 10 метров".
_LINKS = frozenset(
    [",", "и", "или", "либо", "-", "по", "до", "на", "из", "а", "в", "во", "к", "против", "/", "даже", "(", "["]
)
_SHORT_PREPOSITIONS = {"ок": "около", "св": "свыше"}
_AND_MORE = ("половиной", "лишним", "небольшим", "четвертью")


def _find_governor(context: Context) -> None:
    position = context.position - 1
    passed: list[Word] = []
    is_date = context.head.text in MONTHS or context.unit in MONTHS  # no adjective before a date belongs to it
    while len(passed) < 6:
        here = context.at(position)
        if here.pos in ("PREP", "NOUN", "VERB") and "filler" not in here.classes and here.text not in _filler_phrases():
            break  # without the cost of looking up the word before
        before = context.at(position - 1)
        if here.text == "чем" and "comparative" in before.classes:  # "более чем пять" governs nothing
            position -= 1 + (context.at(position - 2).text == "не")
        elif (here.text == "," or here.text in _filler_phrases()) and (length := _filler_phrase(context, position)):
            position -= length - 1
        elif (here.text == "." and _is_abbreviation(before)) or (here.text in (")", "]") and before.text in MONTHS):
            pass  # "5 дек. 1990", and the old style of "1 (13) мая", whose year follows the bracket
        elif not ("filler" in here.classes or here.text == '"' or (not is_date and _modifies_number(here, before))):
            break
        passed.append(here)
        position -= 1
    context.left = position
    context.governor = context.at(position)
    counts = context.unit or context.head.nouns  # "ок. 870" alone is a year
    if (
        counts
        and context.governor.text == "."
        and (preposition := _SHORT_PREPOSITIONS.get(context.at(position - 1).text))
    ):
        context.left -= 1
        context.governor = word(preposition)
    context.passed = passed


def _is_abbreviation(short: Word) -> bool:
    if "month" in short.classes:
        return not short.text.startswith(("ма", "ию")) and len(short.text) < 5
    return "label" in short.classes and len(short.text) < 5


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
    if not passage.expressions:
        return []
    tokens: list[str] = []
    found: list[Context] = []
    position = 0
    for expression in passage.expressions:
        tokens += tokenize(passage.plain, position, expression.start)
        found.append(Context(expression, tokens, len(tokens), previous=found[-1] if found else None))
        if expression.kind != "footnote":  # the words on its two sides still agree
            tokens.append(_stand_in(expression))
        position = expression.end
    tokens += tokenize(passage.plain, position)
    following = None
    for context in reversed(found):
        _resolve(context, following)
        following = context
    for context in found:
        if (earlier := context.previous) and _continues(earlier, context):
            context.left, context.governor, context.passed = earlier.left, earlier.governor, earlier.passed
    return found


def _stand_in(expression: Expression) -> str:
    """The token that other expressions see in this one's place."""
    if expression.kind == "operator":
        return "="
    if expression.kind == "compound" and isinstance(expression.speak, str):
        return expression.speak.split()[-1]
    return expression.unit if expression.number and expression.unit in MONTHS else "#"


def _continues(earlier: Context, context: Context) -> bool:
    """Whether the two make one amount with one governor, as in "20 метров 70 сантиметров"."""
    return (
        earlier.after == context.position
        and have_one_dimension(earlier, context)
        and all(
            each.role is Role.UNIT or (each.role is Role.COUNT and {"time", "measure"} & {*each.head.classes})
            for each in (earlier, context)
        )
    )


def _resolve(context: Context, following: Context | None) -> None:
    expression, number = context.expression, context.expression.number
    context.unit = expression.unit
    context.after = context.position + 1
    if number is not None:
        context.size = size_of(number)
        if not expression.unit:
            _find_head(context, context.position + _is_bracketed_date(context))
        if context.head is EDGE and not expression.unit and following and _shares_noun(context, following):
            context.head, context.unit, context.modifiers = following.head, following.unit, following.modifiers
            context.shared = True
            context.after = following.after
            context.partitive = context.at(context.position + 1).text == "из" and following.role is not Role.YEAR
        elif not expression.unit and context.at(context.position + 1).text == "из" and number.value < 1000:
            _find_head(context, context.position + 1)
            context.partitive = True
        if context.head is not EDGE and not context.partitive:
            several = expression.several or context.shared or _is_coordinated(context)
            simple = number.value <= 4 and not number.decimals
            context.fit = fit(context.size, simple, several, context.modifiers, context.head.nouns or None)
    _find_governor(context)
    if context.head is EDGE and (noun := _noun_before(context)):
        context.head = noun
        context.rough = True
    context.role = role_of(context)
    context.candidates, context.narrowed_by = candidates(context)


def _noun_before(context: Context) -> Word | None:
    """The noun of a rough count: "минут 5", "часа через 2"."""
    expression, position = context.expression, context.position - 1 - (context.governor.pos == "PREP")
    if context.unit or expression.kind not in ("integer", "range") or context.passed:
        return None
    noun = context.at(position)
    if not ({"time", "measure"} & {*noun.classes} or noun.text == "человек") or context.at(position - 1).text == "#":
        return None
    is_few = context.size == "few"
    if noun.text == "раз" and not is_few:  # which the dictionary takes for a conjunction
        return noun
    return noun if any(cell.case != "Nom" and cell.plural != is_few for cell in noun.nouns) else None


def _is_bracketed_date(context: Context) -> bool:
    """As in "в прошлом (2019) году", and the old style of "10 (22) января"."""
    if context.at(context.position + 1).text not in (")", "]"):
        return False
    noun = context.at(context.position + 2)
    return noun.lemma == "год" or noun.text in MONTHS


def _find_head(context: Context, start: int) -> None:
    """Look for the noun after position `start`."""
    adjectives: list[Word] = []
    position, reached = start + 1, start
    while position - start < 2 * _MAX_ADJECTIVES:
        if length := _aside(context, position):
            position += length
            continue
        here = context.at(position)
        following = context.at(position + 1) if here.adjectives or not here.nouns else EDGE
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
            context.head = here
            context.after = position + 1
            context.modifiers = tuple(each.adjectives for each in adjectives)
            return
        elif _closes_name(context, position) or not _may_precede_noun(here, following, bool(adjectives)):
            break
        position += 1
    if adjectives:
        context.head = adjectives[0]._replace(nouns=frozenset())
        context.after = reached + 1
        context.modifiers = (adjectives[0].adjectives,)


def _aside(context: Context, position: int) -> int:
    """The length of what belongs to the number, as in "2 с половиной года" and "11 «А» класс"."""
    tokens = context.tokens[position : position + 4]
    if not tokens or len(tokens[0]) > 2:
        return 0
    if tokens[0] in ("с", "со") and tokens[1:2] and tokens[1] in _AND_MORE:
        return 2
    letters = [token for token in tokens if token not in '«»"-']
    is_class = len(letters) > 1 and len(letters[0]) == 1 and letters[0].isupper() and letters[1].startswith("класс")
    return tokens.index(letters[1]) if is_class else 0


def _closes_name(context: Context, position: int) -> bool:
    """The number in «Группа 24» has nothing to do with the next noun. That in «15» марта has."""
    opened = context.at(context.position - 1).text == '"'
    return context.tokens[position : position + 1] == ["»"] and not opened and position == context.position + 1


def _may_precede_noun(here: Word, following: Word, after_adjective: bool) -> bool:
    if here.text in ('"', "его", "ее", "их") or (here.pos == "ADVB" and following.adjectives and not following.nouns):
        return True
    return after_adjective and here.text in ("и", ",") and bool(following.adjectives)


def _shares_noun(context: Context, following: Context) -> bool:
    between = context.tokens[context.position + 1 : min(following.position, context.position + 4)]
    if not 0 < len(between) < 3 or any(word(token).text not in _LINKS for token in between):
        return False
    if ("(" in between or "[" in between) and following.role is not Role.DAY:
        return False
    first, second = context.expression.number, following.expression.number
    if first is None or second is None or (following.head is EDGE and not following.unit):
        return False
    if following.role is Role.DAY:
        return first.value <= 31
    return is_year(first.value) == is_year(second.value) or not (following.role is Role.YEAR or is_year(first.value))


def _is_coordinated(context: Context) -> bool:
    is_near = context.previous is not None and context.position - context.previous.position <= 3
    return is_near and context.at(context.position - 1).text in _LINKS
