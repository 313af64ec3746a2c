"""From a dictionary parse, in OpenCorpora's terms, to tags as UD Russian Taiga 2.7 writes them."""

from collections.abc import Iterator
from itertools import product

from crfkit_ru.language.tags import ANIMACIES, GENDERS, changed, make_tag

Grammemes = frozenset[str]
Classes = tuple[str, ...]  # what pronouns.txt says of the lemma

_FEATURES = {
    "Case": {
        **{"nomn": "Nom", "gent": "Gen", "datv": "Dat", "accs": "Acc", "ablt": "Ins", "loct": "Loc"},
        **{"gen2": "Par", "acc2": "Acc", "loc2": "Loc", "voct": "Voc"},
    },
    "Gender": {"masc": "Masc", "femn": "Fem", "neut": "Neut"},
    "Number": {"sing": "Sing", "plur": "Plur"},
    "Animacy": {"anim": "Anim", "inan": "Inan"},
    "Aspect": {"perf": "Perf", "impf": "Imp"},
    "Tense": {"past": "Past", "pres": "Pres", "futr": "Fut"},
    "Person": {"1per": "1", "2per": "2", "3per": "3"},
    "Mood": {"indc": "Ind", "impr": "Imp"},
}
NAME_KINDS = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
_DECLENSION = ("Case", "Gender", "Number", "Animacy")
_VERB_FORMS = {"VERB": "Fin", "INFN": "Inf", "GRND": "Conv", "PRTF": "Part", "PRTS": "Part"}
_UNINFLECTED = {
    "ADVB": ("ADV|Degree=Pos",),
    "COMP": ("ADJ|Degree=Cmp", "ADV|Degree=Cmp"),
    "PRED": ("ADV|Degree=Pos", "VERB"),
    "PREP": ("ADP",),
    "CONJ": ("SCONJ",),
    "PRCL": ("PART",),
    "INTJ": ("INTJ",),
}


def ud_tags(pos: str, grammemes: Grammemes, classes: Classes, reflexive: bool) -> tuple[str, ...]:
    """The tags that one parse stands for, the usual one first. There are none for what is not a Russian word."""
    if pos == "NOUN" and "reciprocal" in classes and "sing" in grammemes:
        return (*_nouns(grammemes), make_tag("PRON", **_features(grammemes, "Case")))
    if pos == "NOUN":
        return tuple(_nouns(grammemes))
    if pos in ("ADJF", "ADJS"):
        return tuple(_adjectives(grammemes, classes))
    if pos == "NPRO":
        return (_pronoun(grammemes, classes),)
    if pos == "NUMR":
        return (make_tag("NUM", **_features(grammemes, "Case", "Gender", "Animacy")),)
    if pos in _VERB_FORMS:
        verb = _verb(pos, grammemes, reflexive)
        if "be" in classes:
            return changed(verb, "AUX", Aspect=None), changed(verb, Aspect=None)
        return (verb,)
    return ("ADV|Degree=Pos",) if pos == "CONJ" and "Prnt" in grammemes else _UNINFLECTED.get(pos, ())


def _features(grammemes: Grammemes, *names: str) -> dict[str, str]:
    return {name: value for name in names for key, value in _FEATURES[name].items() if key in grammemes}


def _nouns(grammemes: Grammemes) -> Iterator[str]:
    pos = "PROPN" if grammemes & NAME_KINDS else "NOUN"
    features = _features(grammemes, *_DECLENSION)
    genders = [features["Gender"]] if "Gender" in features else GENDERS[:2] if "ms-f" in grammemes else GENDERS
    animacies = [features["Animacy"]] if "Animacy" in features else ANIMACIES
    for gender, animacy in product(genders, animacies):
        yield make_tag(pos, **features | {"Gender": gender, "Animacy": animacy})
    if "Abbr" in grammemes:
        yield f"{pos}|Abbr=Yes"


def _adjectives(grammemes: Grammemes, classes: Classes) -> Iterator[str]:
    features = _features(grammemes, *_DECLENSION)
    if "ADJS" in grammemes:
        yield make_tag("ADJ", Degree="Pos", Variant="Short", **features)
        return
    if "Apro" in grammemes and "Fixd" in grammemes:
        yield "DET"
        return
    for pos in [name for name in classes if name.isupper()] or ["DET" if "Apro" in grammemes else "ADJ"]:
        tag = make_tag(pos, **features)
        if pos == "ADJ":
            tag = changed(tag, Degree="Sup" if "Supr" in grammemes else "Pos")
        elif pos == "PRON" and features.get("Gender") == "Neut" and "DET" in classes and classes[0] != "PRON":
            tag = changed(tag, Animacy="Inan")
        elif "negative" in classes:
            yield changed(tag, Polarity="Neg")
        yield tag


def _pronoun(grammemes: Grammemes, classes: Classes) -> str:
    if "reflexive" in classes:
        return make_tag("PRON", **_features(grammemes, "Case"))
    tag = make_tag("PRON", **_features(grammemes, "Case", "Gender", "Number", "Person"))
    if "animate" in classes:
        tag = changed(tag, Animacy="Anim", Gender="Masc", Number="Sing")
    if "inanimate" in classes and "plur" not in grammemes:
        tag = changed(tag, Animacy="Inan", Gender="Neut", Number="Sing")
    return changed(tag, Polarity="Neg") if "negative" in classes else tag


def _verb(pos: str, grammemes: Grammemes, reflexive: bool) -> str:
    features = _features(grammemes, *_FEATURES)
    if features.get("Mood") == "Imp":
        features |= {"Person": "1", "Number": "Plur"} if "incl" in grammemes else {"Person": "2"}
    elif pos == "VERB" and features.get("Tense") != "Past":
        features.setdefault("Person", "3")  # impersonal verbs have none in the dictionary
    voice = "Pass" if "pssv" in grammemes or pos == "PRTS" else "Mid" if reflexive else "Act"
    return make_tag("VERB", VerbForm=_VERB_FORMS[pos], Voice=voice, Variant="Short" * (pos == "PRTS"), **features)
