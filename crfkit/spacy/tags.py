"""A model's plain tags and lemmas on spaCy's tokens, which may be longer or shorter than the model's."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Token

from crfkit.data.tagged import Tagged

_WORD_PART = re.compile(r"\w+|\W")

Token.set_extension("crfkit_confidence", default=None, force=True)


@dataclass(frozen=True)
class TagWriter:
    is_universal: bool  # whether every label is a Universal Dependencies tag, as NOUN or NOUN|Case=Nom
    has_features: bool

    @classmethod
    @lru_cache(8)
    def for_labels(cls, labels: tuple[str, ...]) -> Self:
        parts = [label.split("|") for label in labels]
        is_universal = all(pos in UNIVERSAL_TAGS and all(pair.count("=") == 1 for pair in rest) for pos, *rest in parts)
        return cls(is_universal, is_universal and any(rest for _, *rest in parts))

    def write(self, doc: Doc, tagged: Tagged) -> None:
        starts = [start for start, _ in tagged.offsets]
        ends = [end for _, end in tagged.offsets]
        lemmas = tagged.columns.get("lemma")
        for token in doc:
            overlapping = range(bisect_right(ends, token.idx), bisect_left(starts, token.idx + len(token)))
            if lemmas is not None:
                token.lemma_ = _lemma(token, tagged, lemmas, overlapping)
            if self.is_universal and token.is_space:
                self._set_label(token, "SPACE")
            elif overlapping:
                position = _main_position(tagged, overlapping)
                is_inner_punctuation = token.is_punct and any(map(str.isalnum, tagged.tokens[position]))
                self._set_label(
                    token, "PUNCT" if self.is_universal and is_inner_punctuation else tagged.labels[position]
                )
                token._.crfkit_confidence = tagged.confidences[position]

    def _set_label(self, token: Token, label: str) -> None:
        if not self.is_universal:
            token.tag_ = label
            return
        pos, _, features = label.partition("|")
        token.tag_ = token.pos_ = pos
        if self.has_features:
            token.set_morph(features)


def _main_position(tagged: Tagged, positions: range) -> int:
    """Of the model's tokens inside one of spaCy's, the one with the most letters and digits."""
    if len(positions) == 1:
        return positions[0]
    return max(positions, key=lambda position: sum(map(str.isalnum, tagged.tokens[position])))


def _lemma(token: Token, tagged: Tagged, lemmas: Sequence[str], overlapping: range) -> str:
    """The lemmas of the model's tokens joined or, for a piece of a word such as «кого-то», that piece of its lemma."""
    pieces = []
    for position in overlapping:
        start, end = tagged.offsets[position]
        if token.idx <= start and end <= token.idx + len(token):
            pieces.append(lemmas[position])
            continue
        word_parts = list(_WORD_PART.finditer(tagged.text, start, end))
        lemma_parts = _WORD_PART.findall(lemmas[position])
        inside = [
            lemma_part
            for word_part, lemma_part in zip(word_parts, lemma_parts, strict=False)
            if token.idx <= word_part.start() and word_part.end() <= token.idx + len(token)
        ]
        if len(word_parts) != len(lemma_parts) or not inside:
            return token.text
        pieces += inside
    return "".join(pieces) or token.text
