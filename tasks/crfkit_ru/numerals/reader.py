"""The steps from pieces of text to their words: find the expressions, let the CRF decide, and put the words in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from crfkit import Tagger
from crfkit_ru.numerals.chain import Chain, runs
from crfkit_ru.numerals.choice import Option, Row, best_label, options, softened
from crfkit_ru.numerals.context.abbreviations import abbreviation_contexts
from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.expansion.expander import Expander
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.finder.numbers import range_joint
from crfkit_ru.numerals.grammar.forms import ABSENT, FORM_OF, LABELS, ORDINAL, make_form
from crfkit_ru.numerals.grammar.units import Unit
from crfkit_ru.numerals.task import RuNumerals
from crfkit_ru.numerals.text.markup import Kind
from crfkit_ru.numerals.text.passage import Passage


class Choice(NamedTuple):
    expression: Expression  # in the chosen sense
    form: str = ABSENT
    ranked: Sequence[Option] = ()
    context: Context | None = None


class Decision(NamedTuple):
    start: int  # in the piece as it was typed
    end: int
    words: str
    kind: str
    form: str = ABSENT
    ranked: Sequence[Option] = ()  # all the readings, if they were asked for
    context: Context | None = None


class Piece(NamedTuple):
    text: str
    spoken: str
    decisions: Sequence[Decision]


class Judge:
    """A model that chooses among the candidates of expressions, as `Tagger.tag` and `evaluate` do."""

    def __init__(self, tagger: Tagger, task: RuNumerals) -> None:
        self._tagger = tagger
        self._task = task
        self._labels = tagger.labels
        self._columns = {label: column for column, label in enumerate(self._labels)}

    def choose(self, lines: Sequence[Sequence[Context]], ranked: bool) -> list[list[Choice]]:
        chains = [found[run] for found in lines for run in runs(found, self._task.whole_lines)]
        weighed = [chain for chain in chains if len(chain) > 1 or _is_open(chain[0], ranked)]
        rows: dict[int, Row] = {}
        if weighed:
            probabilities = self._tagger.probabilities([Chain([""] * len(chain), contexts=chain) for chain in weighed])
            rows = dict(zip([id(context) for chain in weighed for context in chain], probabilities, strict=True))
        return [[self._choice(context, rows.get(id(context)), ranked) for context in found] for found in lines]

    def _choice(self, context: Context, row: Row | None, ranked: bool) -> Choice:
        label = best_label(context, row, self._labels, self._columns)
        readings = softened(options(context, row, self._columns), self._task.temperature) if ranked else ()
        return Choice(*context.expression.meaning(label), readings, context)


def _is_open(context: Context, ranked: bool) -> bool:
    """Whether the model has anything to weigh. Forms that sound alike matter only if the form is asked for."""
    candidates, expression = context.candidates, context.expression
    if ranked or len(candidates) > 4:
        return len(candidates) > 1
    return len(candidates) > 1 and len(set(map(expression.say, candidates))) > 1


@dataclass(frozen=True)
class Reader:
    finder: Finder
    judge: Judge
    expander: Expander
    abbreviation_judge: Judge
    join_lines: bool

    def read(self, texts: Sequence[str], ranked: bool) -> list[Piece]:
        passages = [Passage.of(text, self.join_lines) for text in texts]
        if self.expander:
            return list(self._expanded(passages, ranked))
        found = [contexts(self.finder.search(passage)) for passage in passages]
        return [
            _piece(passage, _numbers(passage, chosen))
            for passage, chosen in zip(passages, self.judge.choose(found, ranked), strict=True)
        ]

    def _expanded(self, passages: list[Passage], ranked: bool) -> Iterator[Piece]:
        """Numbers are decided first and by themselves, so that `expand` does not change what one is taken for."""
        plains = [passage.plain for passage in passages]
        early = [self.expander.before_numbers(plain) for plain in plains]
        found = [contexts(self.finder.search(passage, taken)) for passage, taken in zip(passages, early, strict=True)]
        numbers = self.judge.choose(found, ranked)
        fixed, undecided = [], []
        for plain, taken, chosen in zip(plains, early, numbers, strict=True):
            spoken = [choice.expression for choice in chosen]
            others = [*taken, *self.expander.after_numbers(plain, [*taken, *spoken])]
            fixed.append([Choice(expression) for expression in others if not _is_abbreviation(expression)])
            undecided.append(abbreviation_contexts(plain, [each for each in others if _is_abbreviation(each)], spoken))
        abbreviations = self.abbreviation_judge.choose(undecided, ranked)
        for passage, chosen, by_rule, by_model in zip(passages, numbers, fixed, abbreviations, strict=True):
            decisions = _numbers(passage, _agreeing(chosen, by_model))
            decisions += [_decision(passage, each) for each in (*by_rule, *by_model) if each.expression.kind != "word"]
            yield self._without_markup(passage, list(_disjoint(decisions)))

    def _without_markup(self, passage: Passage, decisions: list[Decision]) -> Piece:
        if "markup" not in self.expander.kinds:
            return _piece(passage, decisions)
        decisions = [each._replace(words="", ranked=()) if each.kind == "footnote" else each for each in decisions]
        inside = {position for each in decisions for position in range(each.start, each.end)}
        removed = [(mark, left) for mark, left in self.expander.removed(passage) if mark.start not in inside]
        decisions += [Decision(mark.start, mark.end, left, "markup") for mark, left in removed]
        return _piece(passage, sorted(decisions, key=itemgetter(0)), (Kind.SSML,))


def _disjoint(decisions: list[Decision]) -> Iterator[Decision]:
    """In order. A mark that a number has taken for its joint is no symbol as well."""
    end = 0
    for decision in sorted(decisions, key=itemgetter(0)):
        if decision.start >= end:
            end = decision.end
            yield decision


def _is_abbreviation(expression: Expression) -> bool:
    return expression.ambiguity is not None or expression.kind == "abbreviation"


def _agreeing(numbers: list[Choice], abbreviations: Sequence[Choice]) -> list[Choice]:
    """An ordinal takes the case and gender of the abbreviation that it numbers: "ч. 2" is "часть вторая"."""
    nouns = {noun.expression.end + gap: noun for noun in abbreviations if noun.form != ABSENT for gap in (0, 1)}
    agreeing = []
    for number in numbers:
        noun = nouns.get(number.expression.start)
        if noun and number.context and number.context.role is Role.LABEL and FORM_OF[number.form].type == ORDINAL:
            form = LABELS[make_form(ORDINAL, FORM_OF[noun.form].case, Unit(noun.expression.unit).gender)]
            if form in number.expression.labels and number.expression.words(form) != number.expression.words(
                number.form
            ):
                number = number._replace(form=form, ranked=noun.ranked[:1])
        agreeing.append(number)
    return agreeing


def _decision(passage: Passage, choice: Choice) -> Decision:
    expression = choice.expression
    start, end = passage.place(expression.start, expression.end)
    return Decision(start, end, expression.words(choice.form), expression.kind, *choice[1:])


def _numbers(passage: Passage, chosen: Sequence[Choice]) -> list[Decision]:
    """A mark that stands straight between two expressions is spoken with the second."""
    decisions = [_decision(passage, choice) for choice in chosen]
    for index in range(1, len(chosen)):
        first, second = chosen[index - 1].expression, chosen[index].expression
        if second.start - first.end > 2:
            continue
        if second.start - first.end == 1 and (joint := _joint(passage.plain[first.end], first, second)):
            decision = decisions[index]
            decisions[index] = decision._replace(start=passage.places[first.end], words=joint + decision.words)
        elif _may_run_together(passage.plain, chosen[index - 1], second):
            decisions[index - 1] = decisions[index - 1]._replace(words=f"{decisions[index - 1].words},")
    return decisions


def _may_run_together(plain: str, first: Choice, second: Expression) -> bool:
    """Without a pause, "S20 8 ГБ" is heard as twenty-eight."""
    end = first.expression.end
    if plain[end - 1] != "0" or plain[end : second.start].strip(" \t") or not plain[second.start].isdigit():
        return False
    return FORM_OF[first.form].type != ORDINAL and second.kind != "compound"


def _joint(mark: str, first: Expression, second: Expression) -> str:
    """The dash of 9:00-18:00 is spaced like that of any range, and 5 мг/5 мл is a dose."""
    if mark in "-–—":
        return range_joint(mark).lstrip()
    return "на " if mark == "/" and first.kind == second.kind == "measure" and first.unit != second.unit else ""


def _piece(passage: Passage, decisions: list[Decision], kept: Sequence[Kind] | None = None) -> Piece:
    spoken = passage.spoken([decision[:3] for decision in decisions], kept) if decisions else passage.text
    return Piece(passage.text, spoken, decisions)
