"""What feature functions read, and what their results mean."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np

from crfkit.errors import CrfkitError
from crfkit.features.definitions import Attribute
from crfkit.sentence import Sentence

LARGEST = float(np.finfo(np.float32).max)


def words_of(sentences: Sequence[Sentence], attribute: Attribute) -> Iterable[str]:
    """The tokens, or the column, that the attribute is a function of."""
    if attribute.column is None:
        return chain.from_iterable([sentence.tokens for sentence in sentences])
    return chain.from_iterable([_column(sentence, attribute.column, attribute.name) for sentence in sentences])


def _column(sentence: Sentence, key: str | int, name: str) -> Sequence[str]:
    columns = sentence.columns
    found = columns.get(key) if isinstance(key, str) else next(islice(columns.values(), key, None), None)
    if found is None and sentence.tokens:
        wanted = f"the column {key!r}" if isinstance(key, str) else f"{key + 1} column(s) besides token and label"
        raise sentence.error(
            f"the feature {name} needs {wanted}, but the input has {', '.join(columns) or 'only tokens'}; "
            "give input with the columns that the features read (--columns names those of a file)"
        )
    return found or ()


def apply(attribute: Attribute, argument: Any) -> Any:
    if attribute.function is None:
        return argument
    try:
        return attribute.function(argument)
    except Exception as error:  # the author's own error and traceback say most; add what they lack
        error.add_note(f"in the feature {attribute.name}, on {brief(getattr(argument, 'tokens', argument))}")
        raise


def sentence_values(attribute: Attribute, sentence: Sentence) -> Sequence[Any]:
    if not sentence.tokens:
        return ()
    values = apply(attribute, sentence)
    if not isinstance(values, list | tuple | np.ndarray):
        if isinstance(values, str | Mapping | set | frozenset) or not isinstance(values, Iterable):
            raise sentence.error(f"the feature {attribute.name} must give a list of values, but gave {brief(values)}")
        values = list(values)
    if len(values) != len(sentence):
        raise sentence.error(
            f"the feature {attribute.name} gave {len(values)} values for {len(sentence)} tokens; give one for each"
        )
    return values


def atoms(value: Any, name: str, key: str = "") -> list[tuple[str, float]]:
    """A function's result as pairs of a text and a weight. A dict's keys go in front of the texts: `key:text`."""
    prefix = f"{key}:" if key else ""
    if isinstance(value, str):
        return [(prefix + value, 1.0)]
    if value is None or value is False:
        return []
    if isinstance(value, list | tuple | set | frozenset):
        if not all(isinstance(text, str) for text in value):
            raise _unusable(value, name, key, "several values must all be strings; for a vector use dense()")
        # A set's order changes from run to run, and ids must not.
        return [(prefix + text, 1.0) for text in (value if isinstance(value, list | tuple) else sorted(value))]
    if isinstance(value, dict | Mapping):
        return _dict_atoms(value, name, key)
    if isinstance(value, int | float | np.bool_ | Real):
        if not -LARGEST <= (value if isinstance(value, int) else float(value)) <= LARGEST:
            raise _unusable(value, name, key, "a number must be finite and fit float32; give None where there is none")
        return [(key, float(value))] if value else []
    raise _unusable(value, name, key, "give a string, a boolean, a number, None, several strings or a dict")


def _dict_atoms(value: Mapping[Any, Any], name: str, key: str) -> list[tuple[str, float]]:
    prefix, found = f"{key}:" if key else "", []
    for inner, item in value.items():
        if not isinstance(inner, str):
            raise _unusable(value, name, key, "a dict's keys must be strings")
        if type(item) is str:
            found.append((f"{prefix}{inner}:{item}", 1.0))
        elif item is True:
            found.append((prefix + inner, 1.0))
        elif item is not None and item is not False:
            found += atoms(item, name, prefix + inner)
    return found


def _unusable(value: Any, name: str, key: str, remedy: str) -> CrfkitError:
    return CrfkitError(f"the feature {name} gave {brief(value)}{f' for the key {key!r}' if key else ''}: {remedy}")
