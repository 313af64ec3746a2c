"""A task's features, sorted into the order in which they are computed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from crfkit.errors import CrfkitError
from crfkit.features.definitions import Attribute, Dense, Feature, flatten

# The text round a feature's values, one piece more than there are values. Features with one pattern share ids.
Pattern = tuple[str, ...]


class Plan:
    def __init__(self, features: Sequence[Any], columns: Sequence[str]) -> None:
        flat = list(dict.fromkeys(flatten(features, columns)))
        if not features:
            raise CrfkitError("features() returned no features; give at least one, such as crfkit.features.word()")
        sparse = [feature for feature in flat if isinstance(feature, Feature)]
        self.states = [feature for feature in sparse if not feature._on_edge]
        self.edges = [feature for feature in sparse if feature._on_edge]
        self.dense = [feature for feature in flat if isinstance(feature, Dense)]
        terms = [term for feature in sparse for term in feature._terms]
        self.reach = max((abs(offset) for _, offset in terms), default=0)
        attributes = list(dict.fromkeys(attribute for attribute, _ in terms))
        self.names = _distinct_names(attributes)
        self.groups = _read_together(attributes)
        self.rows = {each: row for row, each in enumerate(each for group in self.groups for each in group)}

    def pattern(self, feature: Feature) -> Pattern:
        if feature._literals:
            return feature._literals
        if not feature._terms:
            return ("bias",)
        first, *others = (f"{self.names[attribute]}[{offset}]=" for attribute, offset in feature._terms)
        return (first, *(f" & {other}" for other in others), "")

    def describe(self) -> list[str]:
        """One line for each feature: a saved model fits the tasks whose lines are its own."""
        lines = [self._describe(feature) for feature in self.states]
        lines += [f"edge({self._describe(feature)})" for feature in self.edges]
        return lines + [f"dense {n}: {each.attribute.name}[{each.offset}]" for n, each in enumerate(self.dense, 1)]

    def _describe(self, feature: Feature) -> str:
        terms = " & ".join(f"{self.names[attribute]}[{offset}]" for attribute, offset in feature._terms)
        return f"{'_'.join(feature._literals)} of {terms}" if feature._literals else terms or "bias"


def _distinct_names(attributes: Sequence[Attribute]) -> dict[Attribute, str]:
    names, taken, seen = {}, set(), Counter[str]()
    for attribute in attributes:
        name = attribute.name
        while name in taken:
            seen[attribute.name] += 1
            name = f"{attribute.name}#{seen[attribute.name] + 1}"
        taken.add(name)
        names[attribute] = name
    return names


def _read_together(attributes: Sequence[Attribute]) -> list[list[Attribute]]:
    """The functions of one column share a cache; a function of the sentence stands alone."""
    groups: dict[Any, list[Attribute]] = {}
    for attribute in attributes:
        groups.setdefault(attribute if attribute.whole_sentence else attribute.column, []).append(attribute)
    return list(groups.values())
