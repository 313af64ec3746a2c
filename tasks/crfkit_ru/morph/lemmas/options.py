"""The lemmas that a word may have under its tag, each with the features that speak for or against it."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from os.path import commonprefix

from crfkit_ru.language.dictionary import Parse
from crfkit_ru.language.frequencies import declension, level
from crfkit_ru.language.readings import parses_of, tags_of
from crfkit_ru.language.tags import CACHED_TAGS, split_tag
from crfkit_ru.language.words import describe

Options = dict[str, list[str]]  # each lemma, in lower case, with its features; the dictionary's choice comes first

_UNCHANGING = frozenset(
    {"CCONJ", "SCONJ", "PART", "INTJ", "AUX|Mood=Cnd", "VERB", "DET", "ADV|Degree=Pos", "ADV|Degree=Cmp"}
)
# Standing for a noun, these have a lemma of their own, by number.
_PRONOUNS = {"этот": ("это", "этот"), "тот": ("то", "тот"), "весь": ("все", "все")}
_FEMININE = {"ов": "ова", "ев": "ева", "ин": "ина", "ын": "ына", "ий": "ая", "ой": "ая", "ый": "ая"}
_DECLINED = re.compile("(.+?)(?:[ыи](?:ми|[йемх])|[ое](?:го|му|[йемю])|ая|яя|ую)(ся)?")
_SHORT_PARTICIPLE = re.compile("(.+[нт])[аоы]?")
_MARKS = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Arch", "Infr", "Erro", "Dist", "Fixd", "Pltm", "Abbr"})
# What may stand in the nominative in place of a noun's ending, after a consonant and after a vowel.
_ENDINGS = {
    "а": ("- о", "-"),
    "я": ("ь", "й"),
    "у": ("- а о", "-"),
    "ю": ("ь я", "й я"),
    "е": ("- а ь я о", "й я"),
    "ы": ("а -", ""),
    "и": ("а я ь -", "я й"),
    "ом": ("- о ий", "-"),
    "ем": ("- ь", "й"),
    "ым": ("- о ый", ""),
    "им": ("ий", ""),
    "ой": ("а ая", ""),
    "ей": ("а я ь", "я"),
    "ью": ("ь", ""),
    "ую": ("ая", ""),
    "ого": ("ий ый ой", ""),
    "ому": ("ий ый ой", ""),
    **dict.fromkeys(("ов", "ев", "ам", "ах", "ами", "ых", "ыми"), ("- а ы и", "")),
}
_SOFT = "кгхжшщч"


def options(token: str, tag: str) -> Options:
    """For a folded Russian word."""
    pos, features = split_tag(tag)
    word = describe(token)
    form = word.form
    parses = [parse for parse in parses_of(form, word.shape) if tags_of(parse)]
    if not parses or "Abbr" in features or "Foreign" in features or (pos == "PROPN" and "Case" not in features):
        return {token.lower(): []}
    found: Options = {token.lower(): ["unchanged"]} if tag in _UNCHANGING else {}
    if not found or "Cmp" in tag:
        _add_parses(found, parses, form, tag)
    if word.shape == "title" and pos != "PROPN" and not parses[0].known:  # a name with the wrong tag
        found.setdefault(form, []).append(f"unknown capitalised {pos}")
    for name, lemma in _variants(next(iter(found)), parses, form, tag):
        found.setdefault(lemma, []).append(f"{name} {pos}")
    if pos == "PROPN" or (pos == "NOUN" and not parses[0].known):
        _add_endings(found, form, pos, features, parses[0].known)
    return found


def _add_parses(found: Options, parses: list[Parse], form: str, tag: str) -> None:
    pos = split_tag(tag)[0]
    ranked = sorted(parses, key=lambda parse: (_likeness(tags_of(parse), tag), parse.score), reverse=True)
    best = _likeness(tags_of(ranked[0]), tag)
    for parse in ranked:
        lemma = _adjusted(parse, form, tag)
        gap = min(best - _likeness(tags_of(parse), tag), 4)
        # The lemma follows the tag: горе in the feminine is гора, whatever is commoner.
        if lemma not in found and (gap < 1 or not parse.known or (pos == "PROPN" and gap < 2)):
            source = "known" if parse.known else "guessed"
            weight = sum(other.score for other in parses if other.lemma == parse.lemma)
            found[lemma] = [
                f"{source} gap {gap:g}",
                f"{source} gap {gap:g} {pos}",
                f"{source} score {round(4 * weight)}",
                f"{source} {parse.pos} as {pos}",
                *(f"{source} {mark} as {pos}" for mark in sorted(parse.grammemes & _MARKS)),
            ]


@lru_cache(CACHED_TAGS)
def _likeness(tags: tuple[str, ...], tag: str) -> float:
    pos, features = split_tag(tag)
    return max(
        3 * (parse_pos == pos)
        + 2.5 * ({parse_pos, pos} == {"NOUN", "PROPN"})
        + sum(parse_features.get(name) == value for name, value in features.items())
        for parse_pos, parse_features in map(split_tag, tags)
    )


def _adjusted(parse: Parse, form: str, tag: str) -> str:
    """Where the treebanks count as a word of its own what the dictionary takes for a form of another."""
    pos, features = split_tag(tag)
    lemma = parse.lemma.replace("ё", "е")
    singular = features.get("Number") == "Sing"
    if pos == "PRON" and lemma in _PRONOUNS and (features.get("Gender") == "Neut" or not singular):
        return _PRONOUNS[lemma][not singular]
    if "Patr" in parse.grammemes and (stem := re.match(".+(?:[ео]вн|чн(?=.{1,2}$)|ич)", form)):
        return stem[0] + "а" * (stem[0][-1] == "н")
    if pos == "PROPN" and features.get("Gender") == "Fem" and "Surn" in parse.grammemes and lemma != form:
        return lemma[:-2] + _FEMININE.get(lemma[-2:], lemma[-2:])
    is_apart = "Supr" in parse.grammemes or (parse.pos == "PRTF" and pos in ("ADJ", "NOUN"))
    if is_apart and (declined := _DECLINED.fullmatch(form)):
        return _masculine(declined)
    if parse.pos == "PRTS" and pos == "ADJ" and (short := _SHORT_PARTICIPLE.fullmatch(form)):
        return short[1] + ("ный" if short[1][-1] == "н" else "ый")
    return "должен" if lemma == "должный" and "Variant" in features else lemma


def _masculine(declined: re.Match[str]) -> str:
    """The nominative of a participle or a superlative that `_DECLINED` has matched."""
    return declined[1] + ("ий" if declined[1][-1] in "шщ" else "ый") + (declined[2] or "")


def _variants(first: str, parses: list[Parse], form: str, tag: str) -> Iterator[tuple[str, str]]:
    """Lemmas that the dictionary does not give, each with the name of its rule."""
    pos, features = split_tag(tag)
    if pos == "VERB" and features.get("VerbForm") == "Part" and (declined := _DECLINED.fullmatch(form)):
        yield "participle as a word", _masculine(declined)
    if pos == "ADP":
        yield "unchanged", form
    if pos == "NOUN" and features.get("Number") == "Sing" and features.get("Case") in ("Nom", "Acc"):
        yield f"unchanged {features['Case']}", form
    if pos == "NOUN" and first.endswith("ие") and not form.startswith(first[:-1]):
        yield "spelled with ь", first[:-2] + "ье"
    if features.get("Degree") == "Cmp":
        for lemma in (parse.lemma.replace("ё", "е") for parse in parses if parse.pos == "COMP"):
            stem = re.sub("(?:[иыо]й|о)$", "", lemma)
            yield "positive", stem + ("о" if pos != "ADJ" else "ий" if stem[-1] in _SOFT else "ый")
    if pos in ("NOUN", "PROPN") and first.endswith(("ый", "ий", "ой")) and parses[0].pos != "NOUN":
        is_soft = first[-2] == "и" and first[-3] not in "кгх"
        endings = {"Fem": "яя" if first.endswith("ний") else "ая", "Neut": "ее" if is_soft else "ое"}
        if ending := endings.get(features.get("Gender", "")):
            yield "in its gender", first[:-2] + ending
    if pos == "ADJ" and not parses[0].known and "Case" in features and (declined := _DECLINED.fullmatch(form)):
        yield "declined", declined[1] + ("ий" if declined[1][-1] in _SOFT else "ый")


def _add_endings(found: Options, form: str, pos: str, features: Mapping[str, str], known: bool) -> None:
    case = features.get("Case", "")
    kind = f"{features.get('Gender')} {features.get('Number')}"
    ending, commonest, instrumental = declension(form)
    source = f"{pos} {'known' if known else 'unknown'}"
    for rule, lemma in [("same", form), *_with_other_endings(form)]:
        is_same = lemma == form
        found.setdefault(lemma, []).extend(
            [
                f"{source} same={is_same}",
                f"{source} same={is_same} {case in ('Nom', 'Acc')} {features.get('Number')}",
                f"{rule} {case}",
                f"{rule} {kind}",
                f"{rule} {features.get('Animacy')} {features.get('Gender')}",
                f"{rule} -{form[-1:]}",
                f"{rule} -{form[-2:]}",
                f"{rule} -{form[-3:]}",
            ]
        )
        if not known:
            found[lemma] += [f"{rule} {ending} commonest {commonest}", f"{rule} {ending} instrumental {instrumental}"]


def _with_other_endings(form: str) -> Iterator[tuple[str, str]]:
    for size in (1, 2, 3):
        stem = form[:-size]
        if len(stem) > 1 and (replacements := _ENDINGS.get(form[-size:])):
            for ending in replacements[stem[-1] in "аеиоуыэюя"].split():
                if ending != "ий" or stem[-1] in _SOFT + "н":
                    yield f"{form[-size:]}>{ending}", stem + ending.strip("-")


def compared(found: Options, form: str, pos: str) -> Options:
    """With the features that only matter among several lemmas: how common each is, and how like the word."""
    levels = {lemma: level(lemma) for lemma in found}
    shared = {lemma: len(commonprefix([lemma, form])) for lemma in found}  # noqa: RUF071
    group = pos if pos in ("PROPN", "NOUN", "ADJ", "VERB") else "other"
    return {
        lemma: [
            *features,
            f"{group} rarer by {min(max(levels.values()) - levels[lemma], 8) // 2}",
            f"{group} commonest={levels[lemma] == max(levels.values())} seen={levels[lemma] > 0}",
            f"{group} shares less by {min(max(shared.values()) - shared[lemma], 3)}",
            f"{group} ends in {lemma[-2:]}",
            *([f"lemma {lemma} {pos}", f"form {form} {lemma} {pos}"] if pos != "PROPN" else ()),
        ]
        for lemma, features in found.items()
    }
