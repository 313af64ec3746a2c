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
    sentence = next(each for each in sentences if each.tokens and key not in (*each.columns, *range(len(each.columns))))
    wanted = f"the column {key!r}" if isinstance(key, str) else f"{key + 1} column(s) besides token and label"
    return sentence.error(
        f"the feature {name} needs {wanted}, but the input has {', '.join(sentence.columns) or 'only tokens'}; "
        "give input with the columns that the features read (--columns names those of a file)"
    )


def apply(attribute: Attribute, argument: Any) -> Any:
    return apply_all((attribute,), argument)[0]


def apply_all(attributes: Sequence[Attribute], argument: Any) -> list[Any]:
    results = []
    try:
        for attribute in attributes:
            function = attribute.function
            results.append(argument if function is None else function(argument))
    except Exception as error:  # the author's error and traceback say most; add what they lack
        error.add_note(f"in the feature {attribute.name}, on {brief(getattr(argument, 'tokens', argument))}")
        raise
    return results


def sentence_values(attributes: Sequence[Attribute], sentence: Sentence) -> list[Sequence[Any]]:
    """For each attribute, a value for each token. The attributes share one function, which is called once."""
    if not sentence.tokens:
        return [()] * len(attributes)
    result = apply(attributes[0], sentence)
    outputs = _in_order(result, attributes[0].outputs, sentence) if attributes[0].outputs else [result]
    return [_one_for_each_token(outputs[attribute.output], attribute.name, sentence) for attribute in attributes]


def _in_order(result: Any, names: Sequence[str], sentence: Sentence) -> Sequence[Any]:
    if isinstance(result, (tuple, list)) and len(result) == len(names):
        return result
    if isinstance(result, Mapping) and all(name in result for name in names):
        return [result[name] for name in names]
    raise sentence.error(
        f"the function of the features {', '.join(names)} must give a list of values for each of them, "
        f"in a tuple or a dict, but gave {brief(result)}"
    )


def _one_for_each_token(values: Any, name: str, sentence: Sentence) -> Sequence[Any]:
    if not isinstance(values, (list, tuple, np.ndarray)):
        if isinstance(values, str | Mapping | set | frozenset) or not isinstance(values, Iterable):
            raise sentence.error(f"the feature {name} must give a list of values, but gave {brief(values)}")
        values = list(values)
    if len(values) != len(sentence.tokens):
        raise sentence.error(
            f"the feature {name} gave {len(values)} values for {len(sentence)} tokens; give one for each"
        )
    return values
