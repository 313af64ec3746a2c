"""The features of the time tagger."""

import re
from functools import lru_cache
from typing import Any

from crfkit import Sentence
from crfkit.features import bias, edge, per_sentence, word
from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.language.attributes import cases, form, lemma, pos, shape, suffix
from crfkit_ru.language.dictionary import CACHED_WORDS
from crfkit_ru.language.readings import parses_of
from crfkit_ru.language.words import describe
from crfkit_ru.time.tokens import ABBREVIATION
from crfkit_ru.time.typed_features import PHRASE_FEATURES, phrase_values

_CLASSES = classes_by_word("time_words")
_LASTING = re.compile(r".+(летний|дневный|часовой|минутный|месячный|недельный|годичный|суточный|секундный)")
_NUMBERS = frozenset({"year", "day", "integer", "number", "date", "clock", "suffixed", "roman"})
_ANCHORS = frozenset(
    {"month", "weekday", "season", "daytime", "year", "clock", "unit", "day", "holiday", "regular"}
    | {"<year>", "<date>", "<clock>"}
)
_INSIDE = frozenset({"which", "part", "span", "amount", "about", "zone", "shift", "period", "vague"})
_LINKS = frozenset({"ADP", "numeral", "ordinal", "ADJ", "DET", "PART", "-", "—", "и", ".", ",", "/"})
REACH = 6


@lru_cache(CACHED_WORDS)
def time_class(token: str) -> str:
    """The word's place in time expressions or, if it has none, its part of speech."""
    described = describe(token)
    if described.shape in _NUMBERS:
        return f"<{described.shape}>"
    parses = parses_of(described.form, described.shape)
    for name in (described.form, *(parse.lemma.replace("ё", "е") for parse in parses if parse.score > 0.05)):
        if name in _CLASSES:
            return _CLASSES[name][0]
    if lasting := _LASTING.fullmatch(described.lemma):
        return "years long" if lasting[1] == "летний" else "long"
    if any("Anum" in parse.grammemes for parse in parses[:1]):
        return "ordinal"
    if described.profile.pos == "PUNCT" or described.form == "и":
        return described.form
    return "numeral" if described.profile.pos == "NUM" else described.profile.pos


def small_word(token: str) -> str:
    """The class, but a preposition stands for itself."""
    kind = time_class(token)
    return describe(token).form.replace("c", "с") if kind == "ADP" else kind


def _nearest_anchor(classes: list[str]) -> list[str]:
    found = []
    anchor = ""
    distance = 0
    for kind in classes:
        found.append(f"{anchor} {min(distance, 3)}" if anchor else "none")
        if kind in _ANCHORS:
            anchor = kind
            distance = 1
        elif distance < REACH and (kind in _INSIDE or kind in _LINKS or kind.startswith("<")):
            distance += 1
        else:
            anchor = ""
    return found


def anchor_before(sentence: Sentence) -> list[str]:
    """The last word that names a time, if only words that a time expression may hold have come since."""
    return _nearest_anchor(list(map(time_class, sentence.tokens)))


def anchor_after(sentence: Sentence) -> list[str]:
    return _nearest_anchor(list(map(time_class, reversed(sentence.tokens))))[::-1]


def content_before(sentence: Sentence) -> list[str]:
    """The last word outside the run of time words, which tells an age (в возрасте 40 лет) from a duration."""
    found = []
    last = "start"
    for token in sentence.tokens:
        found.append(last)
        kind = time_class(token)
        if kind in ("NOUN", "VERB", "AUX", "PROPN", "PRON", "age"):
            last = describe(token).lemma if kind != "PROPN" else kind
    return found


def time_features() -> list[Any]:
    kind = word(time_class)
    small = word(small_word)
    before, after, content = map(per_sentence, (anchor_before, anchor_after, content_before))
    return [
        bias,
        form.window(-1, 1),
        lemma.window(-2, 2),
        shape.window(-1, 1),
        suffix(3),
        kind.window(-3, 3),
        pos.window(-1, 1),
        (small[-1] & small).window(-1, 2),
        (small[-1] & small & small[1]).window(-1, 1),
        (kind[-1] & kind & kind[1] & kind[2]).window(-2, 1),
        [lemma[-1] & kind, kind & lemma[1], lemma & kind[1], kind[-1] & lemma],
        [form[-1] & form, form & form[1]],
        [before & small, after & small, before & kind & after],
        [content & kind, content & after],
        [cases & kind, kind & cases[1] & kind[1]],
        edge([kind, kind[-1]]),
    ]


def _phrase_values(sentence: Sentence) -> list[list[Any]]:
    """This tagger takes the stop of г. apart, and the grammar does not."""
    tokens = sentence.tokens
    kept = [at for at, token in enumerate(tokens) if not (token == "." and at and _is_abbreviation(tokens[at - 1]))]
    by_position = [dict(zip(kept, values, strict=True)) for values in phrase_values([tokens[at] for at in kept])]
    return [list(map(values.get, range(len(tokens)))) for values in by_position]


def _is_abbreviation(token: str) -> bool:
    return ABBREVIATION.fullmatch(token) is not None


def grammar_features() -> list[Any]:
    place, kinds, pattern, context, inner = per_sentence(_phrase_values, names=PHRASE_FEATURES)
    return [place.window(-1, 1), place & kinds, place & pattern, place & context, inner, place & form]
