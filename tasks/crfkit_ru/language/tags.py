"""Full tags: a part of speech and its features, written as `NOUN|Case=Gen|Number=Plur`."""

from collections.abc import Mapping
from functools import lru_cache
from sys import intern

PARTS_OF_SPEECH = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"}
    | {"PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
)
CASES = ("Nom", "Gen", "Dat", "Acc", "Ins", "Loc")
GENDERS = ("Masc", "Fem", "Neut")
NUMBERS = ("Sing", "Plur")
ANIMACIES = ("Inan", "Anim")
CACHED_TAGS = 20_000


def make_tag(pos: str, **features: str | None) -> str:
    named = (f"{name}={features[name]}" for name in sorted(features, key=str.lower) if features[name])
    return intern("|".join([pos, *named]))


@lru_cache(CACHED_TAGS)
def split_tag(tag: str) -> tuple[str, Mapping[str, str]]:
    pos, *features = tag.split("|")
    return intern(pos), {name: value for name, _, value in (feature.partition("=") for feature in features) if value}


def changed(tag: str, pos: str | None = None, **changes: str | None) -> str:
    """The tag with another part of speech or other features. None removes a feature."""
    old_pos, features = split_tag(tag)
    return make_tag(pos or old_pos, **{**features, **changes})


@lru_cache(CACHED_TAGS)
def role(tag: str) -> str:
    """How a word takes part in agreement and government, which parts of speech show only in part."""
    pos, features = split_tag(tag)
    if features.get("Variant") == "Short":
        return "short"
    if pos in ("VERB", "AUX"):
        return {"Part": "modifier", "Fin": "finite", "Inf": "infinitive"}.get(features.get("VerbForm", ""), pos)
    if "Case" not in features:
        return pos
    return {"ADJ": "modifier", "DET": "modifier", "NOUN": "noun", "PROPN": "noun"}.get(pos, pos)


@lru_cache(CACHED_TAGS)
def agreement(tag: str) -> str:
    """Gender in the singular, where alone it shows, and otherwise number."""
    features = split_tag(tag)[1]
    number = features.get("Number", "")
    return features.get("Gender", number) if number == "Sing" else number


@lru_cache(CACHED_TAGS)
def tag_parts(tag: str) -> tuple[str, ...]:
    """The parts through which a tag shares weights. Agreement is learned between the parts of neighbours."""
    pos, features = split_tag(tag)
    parts = [pos, *(f"{name}={value}" for name, value in features.items())]
    kind = role(tag)
    case = features.get("Case")
    form = agreement(tag)
    if case and kind in ("noun", "modifier", "PRON", "NUM") and case in CASES:
        parts.append(f"{kind}:{case}")
    if form and kind in ("noun", "modifier", "finite", "short", "PRON"):
        parts.append(f"{'predicate' if kind in ('finite', 'short') else kind}:{form}")
    if kind == "noun" and form and case in CASES:
        parts.append(f"{case}:{form}")
    if kind in ("modifier", "PRON", "NUM") and "Animacy" not in features:
        parts.append("no animacy")
    if not features:
        parts.append("no features")
    return tuple(map(intern, parts))
