"""Puts a tagged word into another case."""

import re
from functools import lru_cache
from os.path import commonprefix
from typing import Any

from crfkit_ru.language.dictionary import CACHED_WORDS, LONGEST_WORD, analyzer
from crfkit_ru.language.tags import agreement, split_tag
from crfkit_ru.language.text import fold
from crfkit_ru.morph.lemmas.choice import cased_as

_GRAMMEMES = {
    **{"Nom": "nomn", "Gen": "gent", "Dat": "datv", "Acc": "accs", "Ins": "ablt", "Loc": "loct", "Par": "gen2"},
    **{"Sing": "sing", "Plur": "plur", "Masc": "masc", "Fem": "femn", "Neut": "neut"},
}
_PARTS_OF_SPEECH = {"NOUN": {"NOUN"}, "PROPN": {"NOUN"}, "NUM": {"NUMR", "ADJF"}, "PRON": {"NPRO", "ADJF"}}
_ORDINAL = re.compile("([0-9]+)-[а-я]{1,3}")
_ORDINAL_ENDINGS = {"Masc": "й", "Fem": "я"}
_DECLINED = {"NOUN", "ADJF", "PRTF", "NUMR", "NPRO"}


@lru_cache(CACHED_WORDS)
def inflected(token: str, tag: str, lemma: str, case: str, like: str | None = None) -> str:
    """The token in the case, with the number and gender of the tag `like`, or else its own.

    Its capitals are kept. A word that does not decline, such as an abbreviation, stays as it is.
    """
    word = fold(token)
    pos, features = split_tag(tag)
    wanted = split_tag(like)[1] if like else features
    if (ordinal := _ORDINAL.fullmatch(word)) and pos == "ADJ" and case == "Nom":
        return f"{ordinal[1]}-{_ORDINAL_ENDINGS.get(agreement(like or tag), 'е')}"
    if "Case" not in features or not word.replace("-", "").isalpha() or len(word) > LONGEST_WORD:
        return token
    if pos in ("NOUN", "PROPN") and case == "Nom" and wanted.get("Number") == "Sing":
        return _as_written(token, word, lemma.lower())
    parses = [parse for parse in analyzer().parse(word) if parse.tag.POS in _DECLINED]
    given = {_GRAMMEMES.get(value) for value in features.values()}

    def fit(parse: Any) -> tuple[bool, bool, int]:
        is_alike = parse.tag.POS in _PARTS_OF_SPEECH.get(pos, {"ADJF", "PRTF"})
        return is_alike, fold(parse.normal_form) == lemma.lower(), len(given & parse.tag.grammemes)

    if not parses:
        return token
    parse = max(parses, key=fit)
    number = _GRAMMEMES.get(wanted.get("Number", ""))
    gender = _GRAMMEMES.get(wanted.get("Gender", "")) if number != "plur" and parse.tag.POS != "NOUN" else None
    for grammemes in ({number, gender}, {number}, {gender}, set()):
        required = {_GRAMMEMES[case], parse.tag.POS, *grammemes} - {None}
        if forms := [fold(form.word) for form in parse.lexeme if required <= form.tag.grammemes]:
            # A lexeme holds высший beside высокий, and a verb all its participles, so the nearest spelling is taken.
            nearest = max(forms, key=lambda form: len(commonprefix([form, word.lower()])))  # noqa: RUF071
            return _as_written(token, word, nearest)
    return token


def _as_written(token: str, word: str, form: str) -> str:
    """With the token's capitals, and its ё."""
    if form == word.lower():
        return token
    if token.isupper() and len(token) > 1:
        return form.upper()
    with_yo = "".join("ё" if pair == ("ё", "е") else pair[1] for pair in zip(token.lower()[:-2], form, strict=False))
    form = with_yo + form[len(with_yo) :]
    return cased_as(token, form) if token[0].isupper() else form
