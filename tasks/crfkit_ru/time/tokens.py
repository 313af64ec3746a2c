"""Sentences and tokens as the time grammar needs them: `2ч30м` and `пн-пт` are cut apart, and `фев.` is whole."""

import re
from collections.abc import Iterator

from crfkit import Sentence
from crfkit_ru.language.text import fold_text, make_sentence
from crfkit_ru.time.grammar.lexicon import CARDINAL_ENDINGS, ORDINAL_ENDINGS

_LETTER = r"[^\W\d_]"
_ABBREVIATIONS = (
    "гг?|вв?|ч|мин|сек|дн|сут|нед|мес|кв|раб|след|сл|св|тыс|веч|[нэ]|[ст](?=\\. ?г)"
    "|янв|февр?|мар|апр|ию[нл]|авг|сент?|окт|нояб?|дек|пнд?|пон|вт|ср|чт|четв|пт|сб|суб|вс|воскр"
)
ABBREVIATION = re.compile(_ABBREVIATIONS, re.IGNORECASE)
_TOKEN = re.compile(
    r"(?=\S)(?:"  # so that a space is passed over at once
    + "|".join(
        [
            r"(?-i:[а-яА-Я]++)(?![.\w]|-то)|,",  # most tokens end here
            r"(?:https?://|www\.)\S+|[@#]\w+",
            r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?",
            r"\d+(?:-\d+){2,}(?![.:]?\d)",  # a date, or a telephone number
            r"\d{1,3}(?: 000)+(?!\d)",
            r"\d+(?:[.:/]\d+)+|\d+,\d{1,2}(?![.:]?\d)",
            rf"\d+(?:-|(?!м\b)|(?<=\d{{4}}))(?:{ORDINAL_ENDINGS}|{CARDINAL_ENDINGS})(?!{_LETTER})",
            r"\d+",
            rf"(?:{_ABBREVIATIONS})\.(?!\.\.)",
            rf"(?:где|какое)-то\b|{_LETTER}+",
            r"[.!?…]+|\S",
        ]
    )
    + ")",
    re.IGNORECASE,
)
_INNER_STOP = re.compile(r"[.!?…]\s*[A-ZА-Я]")
_LINE = re.compile(r"\S[^\n]*")
_SHORTEST_LAST_WORD = 4  # a shorter word before a stop may be an abbreviation, as in ул. Первого Мая


def split(text: str) -> list[Sentence]:
    """Sentences of tokens, each with all of `text` as its text."""
    plain, places = fold_text(text)
    return [make_sentence(text, offsets, places) for offsets in sentence_offsets(plain)]


def sentence_offsets(plain: str) -> Iterator[list[tuple[int, int]]]:
    """The tokens of each sentence of a folded text. A line break ends a sentence."""
    for line in _LINE.finditer(plain):
        offsets = list(map(re.Match.span, _TOKEN.finditer(plain, *line.span())))
        first = 0
        for index in range(2, len(offsets)) if _INNER_STOP.search(plain, *line.span()) else ():
            if plain[offsets[index - 1][0]] in ".!?…" and _begins_sentence(plain, *offsets[index - 2 : index + 1]):
                yield offsets[first:index]
                first = index
        yield offsets[first:]


def _begins_sentence(plain: str, before: tuple[int, int], stop: tuple[int, int], token: tuple[int, int]) -> bool:
    last_word = plain[before[0] : before[1]]
    may_be_abbreviated = plain[stop[0]] == "." and len(last_word) < _SHORTEST_LAST_WORD and last_word.isalpha()
    return plain[token[0]].isupper() and not may_be_abbreviated
