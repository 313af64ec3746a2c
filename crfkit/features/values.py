"""Calling feature functions, with errors that say which one and on what."""

from collections.abc import Iterable, Mapping, Sequence
from reprlib import repr as brief
from typing import Any

import numpy as np

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.features.definitions import Attribute


def words_of(sentences: Sequence[Sentence], attribute: Attribute) -> list[str]:
    """The tokens, or the column, that the attribute is a function of."""
    key = attribute.column
    if key is None:
        return _joined([sentence.tokens for sentence in sentences])
    try:
        if isinstance(key, str):
            return _joined([sentence.columns[key] for sentence in sentences if sentence.tokens])
        return _joined([[*sentence.columns.values()][key] for sentence in sentences if sentence.tokens])
    except LookupError:
        raise _missing_column(sentences, key, attribute.name) from None


def _joined(runs: list[Sequence[str]]) -> list[str]:
    words: list[str] = []
    for run in runs:
        words.extend(run)  # twice as quick as a chain
    return words


def _missing_column(sentences: Sequence[Sentence], key: str | int, name: str) -> CrfkitError:
    sentence = next(own for own in sentences if own.tokens and key not in (*own.columns, *range(len(own.columns))))
    wanted = f"the column {key!r}" if isinstance(key, str) else f"{key + 1} column(s) besides token and label"
    return sentence.error(
        f"the feature {name} needs {wanted}, but the input has {', '.join(sentence.columns) or 'only tokens'}; "
        "give input with the columns that the features read (--columns names those of a file)"
    )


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
