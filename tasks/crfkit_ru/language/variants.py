"""Tags near to a dictionary reading, which a treebank may well give in its place."""

from collections.abc import Iterator
from functools import cache

from crfkit_ru.language.tags import ANIMACIES, GENDERS, changed, role, split_tag

_OTHER = {"Anim": "Inan", "Inan": "Anim", "Perf": "Imp", "Imp": "Perf", "NOUN": "PROPN", "PROPN": "NOUN"}
_FUNCTION_WORDS = ("ADV|Degree=Pos", "PART", "SCONJ", "CCONJ", "INTJ")


@cache
def near_tags(tag: str, capitalised: bool) -> frozenset[str]:
    """The tag, what the dictionary may have wrong in it, and the ways in which GSD writes these."""
    near = {tag, *_other_readings(tag)}
    near |= {changed(each, "NOUN") for each in near if each.startswith("PROPN")}
    if capitalised:
        near |= {changed(each, "PROPN") for each in near if each.startswith("NOUN")}
    return frozenset(near | {spelling for each in near for spelling in _as_in_gsd(each)})


def _other_readings(tag: str) -> Iterator[str]:
    pos, features = split_tag(tag)
    kind = role(tag)
    case = features.get("Case")
    if pos == "PROPN" and case == "Gen" and features.get("Gender") == "Fem" and features.get("Number") == "Plur":
        yield changed(tag, Case="Voc", Number="Sing")  # Маш, Кать
    if case == "Par":
        yield changed(tag, Case="Gen")
    if kind == "noun":
        yield from _other_nouns(tag)
    elif case:
        yield from _other_declined(tag)
    if pos in ("VERB", "AUX") and "VerbForm" in features:
        yield from _other_verbs(tag)
    if (kind == "short" and features.get("Gender") == "Neut") or tag == "ADV|Degree=Cmp":
        yield "ADV|Degree=Pos"
    if tag in _FUNCTION_WORDS[1:] or tag in ("VERB", "ADP"):
        yield from _FUNCTION_WORDS
    if tag in ("PART", "INTJ", "ADV|Degree=Pos"):
        yield "VERB"
    if tag == "ADV|Degree=Cmp":
        yield "ADV|Degree=Sup"
    if tag in ("ADV|Degree=Pos", "VERB"):
        yield from ("ADJ|Degree=Pos|Gender=Neut|Number=Sing|Variant=Short", "ADP", "PART")
    if "Polarity" in features or features.get("Mood") == "Cnd":
        yield changed(tag, Polarity=None, Mood=None)


def _other_nouns(tag: str) -> Iterator[str]:
    features = split_tag(tag)[1]
    other = changed(tag, Animacy=_OTHER[features["Animacy"]])
    yield other
    if features.get("Number") == "Plur":
        yield from (changed(tag, Gender=gender) for gender in GENDERS)
    if features.get("Number") == "Plur" and features.get("Case") == "Nom":
        yield changed(tag, Case="Acc")  # в гости
    # The accusative looks like the nominative of inanimate nouns and the genitive of animate ones.
    if features.get("Gender") == "Masc" or features.get("Number") == "Plur":
        if features.get("Case") == "Nom":
            yield changed(tag, Case="Acc", Animacy="Inan")
        if features.get("Case") == "Gen":
            yield changed(tag, Case="Acc", Animacy="Anim")


def _other_declined(tag: str) -> Iterator[str]:
    pos, features = split_tag(tag)
    if "Person" in features:
        return
    yield changed(tag, Animacy=None)
    if features["Case"] == "Acc" or pos in ("PRON", "NUM"):
        yield from (changed(tag, Animacy=animacy) for animacy in ANIMACIES)
    if pos == "NUM":
        yield changed(tag, Number=None)
        yield from (changed(tag, Gender=gender) for gender in GENDERS if "Number" not in features)
    if features.get("Degree") == "Sup":
        yield changed(tag, Degree="Pos")
    if pos in ("ADJ", "VERB") and "Number" in features:
        # Adjectives and participles also serve as nouns, and participles as adjectives.
        form = f"ADJ|Case={features['Case']}|Degree=Pos|Number={features['Number']}"
        yield changed(form, Gender=features.get("Gender"), Animacy=features.get("Animacy"))
        gender = features.get("Gender", "Masc")
        animacy = features.get("Animacy", "Inan" if gender == "Neut" else "Anim")
        yield changed(form, "NOUN", Degree=None, Gender=gender, Animacy=animacy)


def _other_verbs(tag: str) -> Iterator[str]:
    features = split_tag(tag)[1]
    if "Aspect" not in features:
        yield changed(tag, Aspect="Imp")
        yield changed(tag, Tense="Pres") if features.get("Tense") == "Fut" else tag
    elif features["VerbForm"] == "Fin" and features.get("Tense") in ("Pres", "Fut"):
        yield changed(tag, Aspect=_OTHER[features["Aspect"]], Tense="Fut" if features["Tense"] == "Pres" else "Pres")
    else:
        yield changed(tag, Aspect=_OTHER[features["Aspect"]])
    if "Aspect" in features and features.get("Tense") in ("Pres", "Fut") and features["VerbForm"] == "Fin":
        yield from (changed(tag, Aspect=_OTHER[features["Aspect"]]), changed(tag, Tense="Pres"))
    if features.get("Voice") == "Mid":
        yield from (changed(tag, Voice="Pass"), changed(tag, Voice="Act"))
    if features.get("Tense") == "Fut" and features.get("Person") == "1" and features.get("Number") == "Plur":
        yield changed(tag, Mood="Imp", Tense=None)
    if features["VerbForm"] == "Conv":
        yield from (changed(tag, Tense=tense) for tense in ("Past", "Pres", None))
    if features.get("Variant") == "Short":
        yield changed(tag, "ADJ", Degree="Pos", Aspect=None, Tense=None, VerbForm=None, Voice=None)


def _as_in_gsd(tag: str) -> Iterator[str]:
    """A model has these tags only if its training data does, so they cost one trained on Taiga nothing."""
    pos, features = split_tag(tag)
    if pos == "AUX" and "Aspect" in features:
        yield changed(tag, Voice=None)
    elif features.get("VerbForm") == "Part":
        yield from (changed(tag, Animacy=animacy, Case=features.get("Case", "Nom")) for animacy in ANIMACIES)
    elif pos == "NUM" and "Case" in features:
        yield changed(tag, NumType="Card")
        yield from (changed(tag, NumType="Card", Gender=gender) for gender in GENDERS if "Animacy" in features)
    elif pos == "PRON" and list(features) == ["Case"]:
        yield changed(tag, Reflex="Yes")
    elif tag == "ADV|Degree=Pos":
        yield "ADV"
