"""A task's features, sorted into the order in which they are computed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from crfkit.errors import CrfkitError
from crfkit.features.definitions import Attribute, Dense, Feature, flatten

# The text round a feature's values, one piece more than there are values. Features with one pattern share ids.
Pattern = tuple[str, ...]


@dataclass(frozen=True)
class Program:
    """The features of states, or those of edges."""

    descriptions: list[str]
    patterns: list[Pattern]
    terms: list[list[int]]  # each feature's, as distances from a token's row in a (tokens, attributes) array
    skip: int  # tokens at the start of a sentence that have none of these features
    has_conjunctions: bool


class Plan:
    """`groups` has the attributes that are read together, and `reach` is the largest offset of any feature."""

    def __init__(self, features: Sequence[Any], columns: Sequence[str]) -> None:
        flat = list(dict.fromkeys(flatten(features, columns)))
        if not flat:
            raise CrfkitError("features() returned no features; give at least one, such as crfkit.features.word()")
        sparse = [feature for feature in flat if isinstance(feature, Feature)]
        terms = [term for feature in sparse for term in feature._terms]
        attributes = list(dict.fromkeys(attribute for attribute, _ in terms))
        self.reach = max((abs(offset) for _, offset in terms), default=0)
        self.names = _distinct_names(attributes)
        self.groups = _read_together(attributes)
        self._indices = {attribute: index for index, attribute in enumerate(chain.from_iterable(self.groups))}
        self.states = self._program([feature for feature in sparse if not feature._on_edge], skip=0)
        self.edges = self._program([feature for feature in sparse if feature._on_edge], skip=1)
        self.dense = [feature for feature in flat if isinstance(feature, Dense)]

    def columns(self) -> tuple[str | int, ...]:
        """The names, or positions from 0, of the columns that `column()` features and templates read."""
        attributes = [*self.names, *(feature.attribute for feature in self.dense)]
        return tuple(dict.fromkeys(attribute.column for attribute in attributes if attribute.column is not None))

    def describe(self) -> list[str]:
        """One line for each feature: a saved model fits the tasks that give the same lines."""
        edges = [f"edge({line})" for line in self.edges.descriptions]
        return [*self.states.descriptions, *edges, *self.describe_dense()]

    def describe_dense(self) -> list[str]:
        return [f"dense {n}: {each.attribute.name}[{each.offset}]" for n, each in enumerate(self.dense, 1)]

    def _program(self, features: Sequence[Feature], skip: int) -> Program:
        width = len(self._indices)
        terms = [[offset * width + self._indices[each] for each, offset in feature._terms] for feature in features]
        return Program(
            list(map(self._description, features)),
            list(map(self._pattern, features)),
            terms,
            skip,
            any(len(feature._terms) > 1 for feature in features),
        )

    def _pattern(self, feature: Feature) -> Pattern:
        if feature._literals:
            return feature._literals
        if not feature._terms:
            return ("bias",)
        first, *others = (f"{self.names[attribute]}[{offset}]=" for attribute, offset in feature._terms)
        return (first, *(f" & {other}" for other in others), "")

    def _description(self, feature: Feature) -> str:
        if feature._literals:
            macros = [attribute.name.replace("_", str(offset)) for attribute, offset in feature._terms]
            return "".join(chain.from_iterable(zip(feature._literals, [*macros, ""], strict=True)))
        return " & ".join(f"{self.names[attribute]}[{offset}]" for attribute, offset in feature._terms) or "bias"


def _distinct_names(attributes: Sequence[Attribute]) -> dict[Attribute, str]:
    names = {}
    taken = set()
    repeats = Counter[str]()
    for attribute in attributes:
        name = attribute.name
        while name in taken:
            repeats[attribute.name] += 1
            name = f"{attribute.name}#{repeats[attribute.name] + 1}"
        taken.add(name)
        names[attribute] = name
    return names


def _read_together(attributes: Sequence[Attribute]) -> list[list[Attribute]]:
    """The functions of one column share a cache, and the outputs of one function of the sentence share a call."""
    groups: dict[Any, list[Attribute]] = {}
    for attribute in attributes:
        if attribute.outputs:
            source: Any = replace(attribute, name="", output=0)
        else:
            source = attribute if attribute.whole_sentence else attribute.column
        groups.setdefault(source, []).append(attribute)
    return list(groups.values())
