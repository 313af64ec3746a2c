"""The lemma of the dictionary parse that agrees with a tag."""

from functools import lru_cache

from crfkit_ru.analysis import CACHED_WORDS, Parse
from crfkit_ru.morph.readings import parses_of, tags_of
from crfkit_ru.morph.tags import split_tag
from crfkit_ru.shapes import shape

_UNCHANGING = frozenset({"ADP", "CCONJ", "SCONJ", "PART", "INTJ", "AUX|Mood=Cnd", "VERB", "DET", "ADV|Degree=Pos"})
_AS_WRITTEN = frozenset({"X", "SYM", "PUNCT"})
# Standing for a noun, these have a lemma of their own, by number.
_PRONOUNS = {"этот": ("это", "этот"), "тот": ("то", "тот"), "весь": ("все", "все")}
_FEMININE = {"ов": "ова", "ев": "ева", "ин": "ина", "ын": "ына", "ий": "ая", "ой": "ая", "ый": "ая"}


@lru_cache(CACHED_WORDS)
def lemma_of(token: str, tag: str) -> str:
    """For a folded token. As in the treebanks, a lemma has е for ё, and only a name has capitals."""
    pos, features = split_tag(tag)
    kind = shape(token)
    parses = [parse for parse in parses_of(token, kind) if tags_of(parse)]
    if pos in _AS_WRITTEN or kind == "hashtag" or (pos == "PROPN" and (not parses or "Case" not in features)):
        return token
    if not parses or tag in _UNCHANGING or {"Abbr", "Foreign"} & features.keys():
        return token.lower()
    best = max(parses, key=lambda parse: _likeness(parse, tag))  # of equals, the likeliest
    lemma = _adjusted(best, token.lower(), tag)
    return _cased_as(token, lemma) if pos == "PROPN" else lemma


def _likeness(parse: Parse, tag: str) -> float:
    pos, features = split_tag(tag)
    return max(
        3 * (own_pos == pos)
        + 2.5 * ({own_pos, pos} == {"NOUN", "PROPN"})
        + sum(own.get(name) == value for name, value in features.items())
        for own_pos, own in map(split_tag, tags_of(parse))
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
    return lemma


def _cased_as(token: str, lemma: str) -> str:
    if token.isupper():
        return lemma.upper() if len(token) < 6 else lemma.title()
    cased = "".join(own if own.lower() == letter else letter for own, letter in zip(token, lemma, strict=False))
    return lemma[0].upper() + (cased + lemma[len(cased) :])[1:]
