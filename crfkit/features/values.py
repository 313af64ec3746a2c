"""Calling feature functions, with errors that say which one and on what."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from reprlib import repr as brief
from typing import Any

import numpy as np

from crfkit.features.definitions import Attribute
from crfkit.sentence import Sentence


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
    if not isinstance(values, (list, tuple, np.ndarray)):
        if isinstance(values, str | Mapping | set | frozenset) or not isinstance(values, Iterable):
            raise sentence.error(f"the feature {attribute.name} must give a list of values, but gave {brief(values)}")
        values = list(values)
    if len(values) != len(sentence):
        raise sentence.error(
            f"the feature {attribute.name} gave {len(values)} values for {len(sentence)} tokens; give one for each"
        )
    return values
