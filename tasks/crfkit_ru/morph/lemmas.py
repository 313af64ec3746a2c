"""The lemma of the dictionary parse that agrees with a tag."""

import re
from functools import lru_cache
from os.path import commonprefix

from crfkit_ru.language.dictionary import Parse
from crfkit_ru.language.readings import parses_of, tags_of
from crfkit_ru.language.tags import CACHED_TAGS, split_tag
from crfkit_ru.language.words import describe

_UNCHANGING = frozenset(
    {"CCONJ", "SCONJ", "PART", "INTJ", "AUX|Mood=Cnd", "VERB", "DET", "ADV|Degree=Pos", "ADV|Degree=Cmp"}
)
_AS_WRITTEN = frozenset({"X", "SYM", "PUNCT"})
# Standing for a noun, these have a lemma of their own, by number.
_PRONOUNS = {"этот": ("это", "этот"), "тот": ("то", "тот"), "весь": ("все", "все")}
_FEMININE = {"ов": "ова", "ев": "ева", "ин": "ина", "ын": "ына", "ий": "ая", "ой": "ая", "ый": "ая"}
_DECLINED = re.compile("(.+?)(?:[ыи](?:ми|[йемх])|[ое](?:го|му|[йемю])|ая|ую)(ся)?")


def lemma_of(token: str, tag: str) -> str:
    """For a folded token. As in the treebanks, a lemma has е for ё, and only a name or an acronym has capitals."""
    (pos, features), word = split_tag(tag), describe(token)
    if pos in _AS_WRITTEN or word.shape in ("hashtag", "roman"):
        return token
    if word.shape == "suffixed" and pos == "ADJ":
        return token.rstrip("абвгдежзийклмнопрстуфхцчшщъыьэюя-") + "-й"
    parses = [parse for parse in parses_of(word.form, word.shape) if tags_of(parse)]
    if pos == "PROPN" and (not parses or "Case" not in features):
        return token
    if pos == "NOUN" and word.shape == "upper" and word.profile.abbreviated:
        return token
    if not parses or tag in _UNCHANGING or "Abbr" in features or "Foreign" in features:
        return token.lower()
    lemma = _adjusted(_agreeing(parses, word.form, tag), word.form, tag)
    return _cased_as(token, lemma) if pos == "PROPN" else lemma


def _agreeing(parses: list[Parse], word: str, tag: str) -> Parse:
    """Of equals, the likeliest, and then the one spelled most like the word: счастье, and not счастие."""
    if len({parse.lemma for parse in parses}) == 1 and len({parse.pos for parse in parses}) == 1:
        return parses[0]

    def merit(parse: Parse) -> tuple[float, float, int, bool]:
        shared = len(commonprefix([parse.lemma, word]))  # noqa: RUF071
        return _likeness(tags_of(parse), tag), parse.score, shared, parse.lemma.endswith("ой")

    return max(parses, key=merit)


@lru_cache(CACHED_TAGS)
def _likeness(tags: tuple[str, ...], tag: str) -> float:
    pos, features = split_tag(tag)
    return max(
        3 * (own_pos == pos)
        + 2.5 * ({own_pos, pos} == {"NOUN", "PROPN"})
        + sum(own.get(name) == value for name, value in features.items())
        for own_pos, own in map(split_tag, tags)
    )


def _adjusted(parse: Parse, word: str, tag: str) -> str:
    (pos, features), lemma = split_tag(tag), parse.lemma.replace("ё", "е")
    singular = features.get("Number") == "Sing"
    if pos == "PRON" and lemma in _PRONOUNS and (features.get("Gender") == "Neut" or not singular):
        return _PRONOUNS[lemma][not singular]
    if pos in ("NOUN", "PROPN") and singular and features.get("Case") == "Nom":
        return word
    if pos == "PROPN" and features.get("Gender") == "Fem" and "Surn" in parse.grammemes and lemma != word:
        return lemma[:-2] + _FEMININE.get(lemma[-2:], lemma[-2:])
    # A superlative, or a participle used as an adjective or a noun, is a word of its own.
    apart = "Supr" in parse.grammemes or (parse.pos == "PRTF" and pos in ("ADJ", "NOUN"))
    if apart and (declined := _DECLINED.fullmatch(word)):
        return declined[1] + ("ий" if declined[1][-1] in "шщ" else "ый") + (declined[2] or "")
    return "должен" if lemma == "должный" and "Variant" in features else lemma


def _cased_as(token: str, lemma: str) -> str:
    if token.isupper():
        return lemma.upper() if len(token) < 6 else lemma.title()
    cased = "".join(own if own.lower() == letter else letter for own, letter in zip(token, lemma, strict=False))
    return lemma[0].upper() + (cased + lemma[len(cased) :])[1:]
