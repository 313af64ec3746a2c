"""A bottom-up chart parser whose rules compute the meaning of what they match."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any, NamedTuple, TypeVar

LONGEST_PHRASE = 32  # in tokens, which keeps the work linear in the length of a text
_SINGULAR = "ый ий ой ая яя ое ее ого его ому ему ым им ом ем ей ую юю".split()  # noqa: SIM905
_PLURAL = ["ые", "ие", "ых", "их", "ым", "им", "ыми", "ими"]
_SYMBOL = re.compile("[a-z_]{2,}")

Action = TypeVar("Action", bound=Callable[..., Any])
Terminal = tuple[str, Any, int]  # a word's symbol, its meaning and its cost
Phrase = tuple[str, int, Any, int]  # a symbol, and an edge
Edge = tuple[int, Any, int]  # where a phrase ends, its meaning, and its cost
Cell = dict[str, list[Edge]]  # the phrases that start at one token, by symbol


def word_forms(pattern: str) -> list[str]:
    """The forms that `год{,а,у}`, `перв+` (an adjective's singular) or `перв*` (its plural) stands for."""
    if pattern[-1] == "}":
        stem, _, endings = pattern[:-1].partition("{")
        return [stem + ending for ending in endings.split(",")]
    if len(pattern) > 1 and pattern[-1] in "+*":
        return [pattern[:-1] + ending for ending in (_SINGULAR if pattern[-1] == "+" else _PLURAL)]
    return [pattern]


class _Rule(NamedTuple):
    symbol: str
    action: Callable[..., Any] | None
    arguments: tuple[int, ...]  # which of the matched items the action gets; -1 for one that was left out
    cost: int


@dataclass(slots=True)
class _Node:
    """In the trie of all the rules' patterns."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    rules: list[_Rule] = field(default_factory=list)
    # Where a phrase of each symbol leads, as itself or as a symbol that includes it, and at what cost.
    steps: dict[str, list[tuple["_Node", int]]] = field(default_factory=dict)


class Word(NamedTuple):
    """A token, ready for parsing."""

    terminals: list[Terminal]  # with the phrases that it makes by itself
    started: dict[str, list[tuple[_Node, Any, int]]]  # the patterns that it begins, by the symbol that they need next


class Grammar:
    """Rules such as `rule("date", "day числа? month")`.

    In a pattern, a Latin name is a symbol, whose meaning goes to the rule's action. Anything else lists words,
    separated by bars. `?` makes an item optional. An action returns the phrase's meaning, or None to reject it.
    Of several readings of a phrase, the one whose rules cost least comes first.
    """

    def __init__(self) -> None:
        self._root = _Node()
        self._includes: dict[str, dict[str, int]] = {}  # the symbols that can stand for each, with the cost
        # For a phrase of each symbol: the patterns of that one item, and by the next symbol, the longer patterns.
        self._whole_patterns: dict[str, list[tuple[_Node, int]]] = {}
        self._second_steps: dict[str, dict[str, list[tuple[_Node, int]]]] = {}
        self.included = cache(self._included)
        self.literals: dict[str, list[str]] = {}  # for each word, the items of patterns that list it

    def rule(self, symbol: str, *patterns: str, cost: int = 0) -> Callable[[Action], Action]:
        """Decorates the action of these patterns."""

        def register(action: Action) -> Action:
            for pattern in patterns:
                self._add(symbol, pattern, action, cost)
            return action

        return register

    def same(self, symbol: str, *patterns: str, cost: int = 0) -> None:
        """Adds patterns that mean what the one symbol in them does."""
        for pattern in patterns:
            self._add(symbol, pattern, None, cost)

    def constant(self, symbol: str, meaning: Hashable, *patterns: str, cost: int = 0) -> None:
        """Adds patterns with a fixed meaning."""
        self.rule(symbol, *patterns, cost=cost)(lambda *_: meaning)

    def _add(self, symbol: str, pattern: str, action: Callable[..., Any] | None, cost: int) -> None:
        items = [(item.removesuffix("?"), item.endswith("?")) for item in pattern.split()]
        for name, _ in items:
            if not _SYMBOL.fullmatch(name):
                self._add_literal(name)
        for present in product(*([True, False] if optional else [True] for _, optional in items)):
            names = [name for (name, _), is_present in zip(items, present, strict=True) if is_present]
            if action is None and len(names) == 1:
                self._includes.setdefault(symbol, {})[names[0]] = cost
                continue
            node = self._root
            for name in names:
                node = node.children.setdefault(name, _Node())
            symbols = [index for index, (name, _) in enumerate(items) if _SYMBOL.fullmatch(name)]
            arguments = tuple(sum(present[:index]) if present[index] else -1 for index in symbols)
            node.rules.append(_Rule(symbol, action, arguments, cost))

    def _add_literal(self, item: str) -> None:
        for word in (form for choice in item.split("|") for form in word_forms(choice)):
            if item not in self.literals.setdefault(word, []):
                self.literals[word].append(item)

    def _included(self, symbol: str) -> dict[str, int]:
        """The symbol and those that can stand for it, with the least cost of each."""
        costs = {symbol: 0}
        for direct, direct_cost in self._includes.get(symbol, {}).items():
            for name, cost in self.included(direct).items():
                costs[name] = min(direct_cost + cost, costs.get(name, direct_cost + cost))
        return costs

    def compile(self) -> None:
        """Call it after the last rule. Rules of one symbol become steps of the trie, so they add no phrases."""
        nodes = [self._root]
        for node in nodes:  # which grows meanwhile
            nodes += node.children.values()
            for symbol, child in node.children.items():
                for name, cost in self.included(symbol).items():
                    node.steps.setdefault(name, []).append((child, cost))
        for symbol, steps in self._root.steps.items():
            self._whole_patterns[symbol] = [(node, cost) for node, cost in steps if node.rules]
            second_steps = self._second_steps[symbol] = {}
            for node, cost in steps:
                for following, further in node.steps.items():
                    second_steps.setdefault(following, []).extend((child, cost + more) for child, more in further)

    def word(self, terminals: Sequence[Terminal]) -> Word:
        """All that follows from one word, whatever comes after it. Callers keep this for each distinct token."""
        phrases: list[Phrase] = [(symbol, 1, meaning, cost) for symbol, meaning, cost in terminals]
        started: dict[str, list[tuple[_Node, Any, int]]] = {}
        for symbol, _, meaning, cost in phrases:  # which grows meanwhile
            for node, step_cost in self._whole_patterns.get(symbol, ()):
                _apply(node, 1, (meaning,), cost + step_cost, phrases)
            for following, steps in self._second_steps.get(symbol, {}).items():
                started.setdefault(following, []).extend((node, meaning, cost + more) for node, more in steps)
        return Word([(symbol, meaning, cost) for symbol, _, meaning, cost in phrases], started)

    def parse(self, words: Sequence[Word]) -> list[Cell]:
        """Every phrase of a run of words."""
        chart: list[Cell] = [{} for _ in range(len(words) + 1)]
        # From the right, so that all that can follow a phrase is known when the phrase is found.
        for start in reversed(range(len(words))):
            cell = chart[start]
            terminals, started = words[start]
            for symbol, meaning, cost in terminals:
                cell.setdefault(symbol, []).append((start + 1, meaning, cost))
            found: list[Phrase] = []
            following = chart[start + 1]
            for symbol in filter(started.__contains__, following):
                for node, meaning, cost in started[symbol]:
                    for end, next_meaning, next_cost in following[symbol]:
                        _extend(node, chart, end, (meaning, next_meaning), cost + next_cost, found)
            self._grow(found, cell, start + LONGEST_PHRASE, chart)
        return chart

    def _grow(self, found: list[Phrase], cell: Cell, last_end: int, chart: list[Cell]) -> None:
        """Adds the phrases to their cell, with the longer ones that begin with them."""
        for symbol, end, meaning, cost in found:  # which grows meanwhile
            edges = cell.setdefault(symbol, [])
            if end > last_end or (edges and _has_cheaper(edges, end, meaning, cost)):
                continue
            edges.append((end, meaning, cost))
            for node, step_cost in self._whole_patterns.get(symbol, ()):
                _apply(node, end, (meaning,), cost + step_cost, found)
            if (following := chart[end]) and (steps := self._second_steps.get(symbol)):
                for next_symbol in filter(steps.__contains__, following):
                    for node, step_cost in steps[next_symbol]:
                        for next_end, next_meaning, next_cost in following[next_symbol]:
                            _extend(node, chart, next_end, (meaning, next_meaning), cost + step_cost + next_cost, found)

    def edges(self, cell: Cell, symbol: str) -> list[Edge]:
        """The phrases of a cell that are of the symbol, or can stand for it."""
        included = self.included(symbol)
        return [
            (end, meaning, cost + included[name])
            for name in cell
            if name in included
            for end, meaning, cost in cell[name]
        ]


def _has_cheaper(edges: list[Edge], end: int, meaning: Any, cost: int) -> bool:
    for edge in edges:  # noqa: SIM110, a generator would take twice as long
        if edge[0] == end and edge[2] <= cost and edge[1] == meaning:
            return True
    return False


def _apply(node: _Node, end: int, matched: tuple[Any, ...], cost: int, found: list[Phrase]) -> None:
    """Applies the rules whose patterns end at the node."""
    for symbol, action, arguments, rule_cost in node.rules:
        if action is None:
            found.append((symbol, end, matched[arguments[0]], cost + rule_cost))
        elif (meaning := action(*[None if at < 0 else matched[at] for at in arguments])) is not None:
            found.append((symbol, end, meaning, cost + rule_cost))


def _extend(node: _Node, chart: list[Cell], end: int, matched: tuple[Any, ...], cost: int, found: list[Phrase]) -> None:
    """Follows the patterns that have matched as far as the node."""
    if node.rules:
        _apply(node, end, matched, cost, found)
    if (steps := node.steps) and (cell := chart[end]):
        for symbol in filter(steps.__contains__, cell):
            for child, step_cost in steps[symbol]:
                for next_end, meaning, next_cost in cell[symbol]:
                    _extend(child, chart, next_end, (*matched, meaning), cost + step_cost + next_cost, found)


# The modules beside this one add their rules to it.
GRAMMAR = Grammar()
rule = GRAMMAR.rule
same = GRAMMAR.same
constant = GRAMMAR.constant
