"""The result of an evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """A breakdown of scores, with a `title`, a `header` and `rows`. Floats, from 0 to 1, are shown as percentages."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | int | float]]


@dataclass(frozen=True, eq=False)
class Scores(Mapping[str, float]):
    """A mapping of figures from 0 to 1: `accuracy` always, and for spans `precision`, `recall` and `f1`.

    Attributes:
        figures: The figures by name.
        main: The name of the figure by which the best epoch is chosen.
        tables: The breakdowns, such as by span type.
    """

    figures: Mapping[str, float]
    main: str = "accuracy"
    tables: Sequence[Table] = ()

    def __getitem__(self, name: str) -> float:
        return self.figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)
