"""What a model records of its features, so that it is not used with others."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.features.definitions import Attribute
from crfkit.features.plan import Plan
from crfkit.features.values import apply, words_of
from crfkit.features.vocabulary import atoms

PROBES = 16
REMEDY = "put the features back as they were, or retrain"


@dataclass(frozen=True)
class Signature:
    """Names alone would miss an edited function, so those of words are also tried on a few training words."""

    lines: list[str]
    words: list[list[str]]  # a list for each column that functions read
    digests: dict[str, dict[str, Any]]  # by function: which list of `words`, and two hex digits for each word

    @classmethod
    def of(cls, plan: Plan, sentences: Sequence[Sentence]) -> "Signature":
        lists: list[list[str]] = []
        digests = {}
        for group in plan.groups:
            functions = [attribute for attribute in group if attribute.function and not attribute.whole_sentence]
            if functions:
                distinct = list(dict.fromkeys(words_of(sentences, functions[0])))
                short = [word for word in distinct if isinstance(word, str) and len(word) <= 100]
                words = short[:: max(1, len(short) // PROBES)][:PROBES]
                for attribute in functions:
                    digests[plan.names[attribute]] = {"words": len(lists), "results": _results(attribute, words).hex()}
                lists.append(words)
        return cls(plan.describe(), lists, digests)

    def check(self, plan: Plan) -> None:
        self._check_lines(plan.describe())
        for attribute, name in plan.names.items():
            if name in self.digests:
                self._check_results(attribute, name)

    def _check_lines(self, lines: Sequence[str]) -> None:
        lost, new = sorted({*self.lines} - {*lines}), sorted({*lines} - {*self.lines})
        changes = [f"{verb} {_first_few(names)}" for verb, names in (("lacks", lost), ("adds", new)) if names]
        if changes:
            raise CrfkitError(f"the model was trained with other features: the task {' and '.join(changes)}; {REMEDY}")

    def _check_results(self, attribute: Attribute, name: str) -> None:
        words = self.words[self.digests[name]["words"]]
        saved = bytes.fromhex(self.digests[name]["results"])
        now = [b""] * len(words) if attribute.whole_sentence else _results(attribute, words)
        changed = [word for word, old, new in zip(words, saved, now, strict=True) if old != new]
        if not changed:
            return
        message = f"the feature {name} gives other values than in training, as for {changed[0]!r}; {REMEDY}"
        # A few changes may be a newer dictionary or word list, which is no reason to lose a model.
        if 2 * len(changed) > len(words):
            raise CrfkitError(message)
        warnings.warn(message, CrfkitWarning, stacklevel=2)


def _results(attribute: Attribute, words: Sequence[str]) -> bytes:
    """A byte for each word. Numbers are rounded, since their last digits vary among machines."""
    digests = bytearray()
    for word in words:
        texts, numbers = atoms(apply(attribute, word), attribute.name)
        lines = sorted([*((text, 1.0) for text in texts), *numbers])
        result = "\n".join(f"{text}\t{weight:.3g}" for text, weight in lines)
        digests.append(crc32(result.encode("utf-8", "surrogatepass")) & 0xFF)
    return bytes(digests)


def _first_few(lines: Sequence[str]) -> str:
    return ", ".join(lines[:3]) + (f" ({len(lines)} in all)" if len(lines) > 3 else "")
