"""Chooses each word's lemma with the shipped weights."""

import gzip
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from crfkit_ru.base import READY
from crfkit_ru.language.dictionary import CACHED_WORDS
from crfkit_ru.language.tags import split_tag
from crfkit_ru.language.words import describe
from crfkit_ru.morph.lemmas.abbreviations import ABBREVIATIONS, expansion
from crfkit_ru.morph.lemmas.options import Options, compared, options

WEIGHTS_FILE = READY / "words" / "lemmas.json.gz"
NEARBY = 3
_AS_WRITTEN = frozenset({"X", "SYM", "PUNCT"})
_LONGEST_ACRONYM = 5


class LemmaModel(NamedTuple):
    weights: Mapping[str, float]
    context_weights: Mapping[str, Mapping[str, float]]  # by lemma, and then by what stands near the word
    # Lemmas of the treebanks that no rule gives, such as деньги, with their counts; by the dictionary's lemma and UPOS.
    remembered: Mapping[str, Mapping[str, int]]


@cache
def ready_model() -> LemmaModel:
    return LemmaModel(**json.loads(gzip.decompress(WEIGHTS_FILE.read_bytes())))


def fixed_lemma(token: str, tag: str) -> str | None:
    """The lemma of a folded token that leaves nothing to choose, such as a sign or an acronym."""
    pos, features = split_tag(tag)
    word = describe(token)
    if pos in _AS_WRITTEN or word.shape in ("hashtag", "roman") or (pos == "PROPN" and "Case" not in features):
        return token
    if word.shape == "suffixed" and (pos == "ADJ" or token.endswith(("го", "му"))):
        return token.rstrip("абвгдежзийклмнопрстуфхцчшщъыьэюя-") + "-й"
    is_acronym = word.shape == "upper" and (word.profile.abbreviated or not word.profile.known)
    return token if is_acronym and (pos == "PROPN" or word.profile.abbreviated) and pos in ("NOUN", "PROPN") else None


def memory_key(found: Options, tag: str) -> str:
    return f"{next(iter(found))} {split_tag(tag)[0]}"


def with_remembered(found: Options, counts: Mapping[str, int], token: str, tag: str) -> Options:
    """All the options with all their features."""
    pos = split_tag(tag)[0]
    more = {lemma: [f"remembered {pos}", f"remembered {min(count, 3)}"] for lemma, count in counts.items() if count}
    found = found | {lemma: features for lemma, features in more.items() if lemma not in found}
    return compared(found, describe(token).form, pos) if len(found) > 1 else found


def context_of(tokens: Sequence[str], tags: Sequence[str], at: int) -> Iterator[str]:
    """What tells стоит у окна from стоит сходить."""
    for side, neighbour in (("before", at - 1), ("after", at + 1)):
        if 0 <= neighbour < len(tokens):
            pos, features = split_tag(tags[neighbour])
            yield f"{side} {pos} {features.get('VerbForm', '')}"
            yield f"{side} {pos} {features.get('Case', '')}"
    for near in range(max(at - NEARBY, 0), min(at + NEARBY + 1, len(tokens))):
        if near != at:
            yield f"near {describe(tokens[near]).lemma}"


def lemmas_of(tokens: Sequence[str], tags: Sequence[str]) -> list[str]:
    """For folded tokens and full tags. As in the treebanks, only a name or an acronym has capitals."""
    lemmas = []
    for at, scored in enumerate(map(_scored, tokens, tags)):
        if tokens[at] in ABBREVIATIONS and (whole_word := expansion(tokens, at)):
            lemmas.append(whole_word)
        elif isinstance(scored, str):
            lemmas.append(scored)
        else:
            context = list(context_of(tokens, tags, at))
            totals = {lemma: score + sum(weights.get(clue, 0) for clue in context) for lemma, score, weights in scored}
            lemmas.append(max(totals, key=totals.__getitem__))
    return lemmas


@lru_cache(CACHED_WORDS)
def _scored(token: str, tag: str) -> str | list[tuple[str, float, Mapping[str, float]]]:
    """The lemma or, if the context may change it, each option with its score and its weights for the context."""
    if fixed := fixed_lemma(token, tag):
        return fixed
    model = ready_model()
    found = options(token, tag)
    found = with_remembered(found, model.remembered.get(memory_key(found, tag), {}), token, tag)
    scores = {lemma: sum(model.weights.get(name, 0) for name in features) for lemma, features in found.items()}
    if tag.startswith("PROPN"):
        return cased_as(token, max(scores, key=scores.__getitem__))
    if len(scores) == 1 or model.context_weights.keys().isdisjoint(scores):
        return max(scores, key=scores.__getitem__)
    return [(lemma, score, model.context_weights.get(lemma, {})) for lemma, score in scores.items()]


def cased_as(token: str, lemma: str) -> str:
    """Part by part, so that Ростова-на-Дону gives Ростов-на-Дону."""
    if token.isupper():
        return lemma.upper() if len(token) <= _LONGEST_ACRONYM else lemma.title()
    parts = lemma.split("-")
    for index, (written, part) in enumerate(zip(token.split("-"), parts, strict=False)):
        letters = (typed if typed.lower() == letter else letter for typed, letter in zip(written, part, strict=False))
        parts[index] = "".join(letters) + part[len(written) :]
    cased = "-".join(parts)
    return cased[:1].upper() + cased[1:]
