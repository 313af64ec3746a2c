"""Features as their authors write them. These are descriptions only: FeatureIndex computes them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from numbers import Integral
from typing import Any, overload

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError

MAX_OFFSET = 100


@dataclass(frozen=True)
class Attribute:
    """Something that every token has. `function` takes a word, a column's value or a whole sentence."""

    name: str
    function: Callable[[Any], Any] | None = field(default=None, hash=False)  # a callable need not be hashable
    column: str | int | None = None  # None for the tokens themselves
    whole_sentence: bool = False
    outputs: tuple[str, ...] = ()  # the names of all the lists that `function` returns, if it returns several
    output: int = 0  # which of those this attribute is


@dataclass(frozen=True)
class Feature:
    """A feature template: the values of one or more functions at fixed offsets from a token.

    `word`, `column`, `per_sentence` and `gazetteer` make one; use the class itself only in type annotations.
    `feature[-1]` looks one token back, and the conjunction `first & second` fires for each pair of their values.
    """

    _terms: tuple[tuple[Attribute, int], ...]
    _on_edge: bool = False
    _literals: tuple[str, ...] | None = None  # the text round the values, where a CRF++ template dictates it

    __iter__ = None  # or Python would iterate through __getitem__

    def __getitem__(self, offset: int) -> "Feature":
        if not isinstance(offset, Integral):
            raise CrfkitError(f"an offset is a whole number, but got {offset!r}; for a range use .window(first, last)")
        terms = tuple((attribute, distance + int(offset)) for attribute, distance in self._terms)
        if any(abs(distance) > MAX_OFFSET for _, distance in terms):
            raise CrfkitError(f"the offset {offset} is past the limit of {MAX_OFFSET} tokens; use per_sentence()")
        return Feature(terms, self._on_edge)

    def __and__(self, other: "Feature") -> "Feature":
        if not isinstance(other, Feature):
            raise CrfkitError(f"& joins two features, such as word()[-1] & word(), but got {other!r}")
        return Feature(self._terms + other._terms, self._on_edge or other._on_edge)

    __rand__ = __and__  # for its message, when a window stands on the left

    def window(self, first: int, last: int) -> list["Feature"]:
        """This feature at each offset from `first` to `last`, both included."""
        if first > last:
            raise CrfkitError(f"a window runs from left to right, such as window(-2, 2), but got {first}, {last}")
        return [self[offset] for offset in range(first, last + 1)]


@dataclass(frozen=True)
class Dense:
    """What `dense` gives: an attribute whose values are vectors, at an offset from the token."""

    attribute: Attribute
    offset: int


@dataclass(frozen=True)
class WithColumns:
    """What `with_columns` gives: features that are made once the training data shows which columns there are."""

    make: Callable[[Sequence[str]], Sequence[Any]]


bias = Feature(())
"""The feature that every token has, whose weights say how common each label is."""


def word(function: Callable[[str], Any] | None = None, name: str | None = None) -> Feature:
    """`function(token)`, computed once for each distinct word; without a function, the token itself.

    A value is a string, True, a real number, several strings, or a dict of these. False and None give nothing.
    """
    return _feature(Attribute(name or ("word" if function is None else _name_of(function)), function))


def column(key: str | int, function: Callable[[str], Any] | None = None, name: str | None = None) -> Feature:
    """Like `word`, for one of `Sentence.columns`, given by its name or by its position from 0."""
    if not isinstance(key, str | int) or (isinstance(key, int) and key < 0):
        raise CrfkitError(f"a column is given by its name or by its position from 0, but got {key!r}")
    label = key if isinstance(key, str) else f"column{key}"
    return _feature(Attribute(name or (label if function is None else f"{_name_of(function)}({label})"), function, key))


@overload
def per_sentence(function: Callable[[Sentence], Sequence[Any]], name: str | None = None) -> Feature: ...
@overload
def per_sentence(function: Callable[[Sentence], Any], *, names: Sequence[str]) -> list[Feature]: ...
def per_sentence(
    function: Callable[[Sentence], Any], name: str | None = None, *, names: Sequence[str] | None = None
) -> Feature | list[Feature]:
    """`function(sentence)`, which returns one value for each token.

    With `names`, the result is a feature for each name, and one call computes them all. The function then returns a
    list of values for each name: as a tuple in the order of `names`, or as a dict by name.
    """
    if names is None:
        return _feature(Attribute(name or _name_of(function), function, whole_sentence=True))
    outputs = () if isinstance(names, str) else tuple(names)
    if name or not outputs or len({*outputs}) < len(outputs) or not all(isinstance(each, str) for each in outputs):
        raise CrfkitError(f"names lists distinct strings, one for each feature, in place of name, but got {names!r}")
    return [
        _feature(Attribute(output, function, whole_sentence=True, outputs=outputs, output=index))
        for index, output in enumerate(outputs)
    ]


@overload
def edge(feature: Feature) -> Feature: ...
@overload
def edge(feature: Sequence[Feature]) -> list[Feature]: ...
def edge(feature: Feature | Sequence[Feature]) -> Feature | list[Feature]:
    """The feature, scoring a token's label together with the label before it."""
    if isinstance(feature, list | tuple):
        return [edge(each) for each in feature]
    return replace(_as_feature(feature), _on_edge=True)


def dense(vectors: Feature | Callable[[str], Any], name: str | None = None) -> Dense:
    """A vector for each token, such as an embedding; None stands for zeros.

    Give a function of the word, or one feature whose values are vectors: `dense(per_sentence(embed))`.
    """
    feature = vectors if isinstance(vectors, Feature) else word(vectors)
    if len(feature._terms) != 1 or feature._on_edge:
        raise CrfkitError("dense() takes a function of the word or one plain feature, not a conjunction or an edge")
    attribute, offset = feature._terms[0]
    return Dense(replace(attribute, name=name or attribute.name), offset)


def with_columns(make: Callable[[Sequence[str]], Sequence[Any]]) -> WithColumns:
    """The features `make(names)`, given the names of the columns that all the training sentences have.

    Columns that give the labels away, the `gold_columns` of any sentence, are left out.
    """
    return WithColumns(make)


def flatten(features: Any, columns: Sequence[str]) -> Iterator[Feature | Dense]:
    """What a task's `features()` returned, without its nesting."""
    if not isinstance(features, list | tuple):
        raise CrfkitError(f"features() must return a list of features, but got {type(features).__name__}")
    for feature in features:
        if isinstance(feature, list | tuple):
            yield from flatten(feature, columns)
        elif isinstance(feature, WithColumns):
            yield from flatten(feature.make(columns), columns)
        else:
            yield feature if isinstance(feature, Dense) else _as_feature(feature)


@dataclass(frozen=True)
class _AtEachPosition:
    function: Callable[[Sentence, int], Any]

    def __call__(self, sentence: Sentence) -> list[Any]:
        return [self.function(sentence, position) for position in range(len(sentence))]


def _as_feature(feature: Any) -> Feature:
    if isinstance(feature, Feature):
        return feature
    if not callable(feature):
        raise CrfkitError(
            f"{feature!r} is not a feature; use those of crfkit.features, or a function of a sentence and a position"
        )
    if feature in (word, column, per_sentence) or not _takes_two_arguments(feature):
        name = _name_of(feature)
        raise CrfkitError(
            f"{name} is no function of a sentence and a position; write word() for the token, "
            "word(f) for a function of it, or per_sentence(f) for one of the sentence"
        )
    return per_sentence(_AtEachPosition(feature), _name_of(feature))


def _takes_two_arguments(function: Callable[..., Any]) -> bool:
    try:
        signature(function).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # some built-in functions do not say
        pass
    return True


def _feature(attribute: Attribute) -> Feature:
    if attribute.function is not None:
        _name_of(attribute.function)
    return Feature(((attribute, 0),))


def _name_of(function: Any) -> str:
    if not callable(function):
        raise CrfkitError(f"a feature is made from a function, but got {function!r}")
    function = getattr(function, "func", function)  # a functools.partial
    return getattr(function, "__name__", type(function).__name__).strip("<>_")
