"""Other corpora's tags, brought to the conventions of UD Russian Taiga 2.7."""

from functools import lru_cache

from crfkit_ru.language.readings import FUNCTION_WORDS, readings_of
from crfkit_ru.language.shapes import shape
from crfkit_ru.language.tags import CACHED_TAGS, changed, make_tag, role, split_tag
from crfkit_ru.language.words import describe

_FEATURES = frozenset(
    {"Abbr", "Animacy", "Aspect", "Case", "Degree", "Foreign", "Gender", "Mood", "Number", "Person", "Polarity"}
    | {"Tense", "Typo", "Variant", "VerbForm", "Voice"}
)
_DIGITS = frozenset({"year", "day", "integer", "number", "date", "clock"})
# OpenCorpora's parts of speech, and the roles or UD parts of speech that each may turn out to be.
_OPENCORPORA_POS = {
    "NOUN": {"NOUN", "PROPN"},
    "PROPN": {"PROPN"},
    "ADJ": {"ADJ", "modifier", "short", "NUM"},
    "DET": {"DET", "PRON", "ADJ", "NUM"},
    "PRON": {"PRON", "ADJ", "DET"},
    "VERB": {"VERB", "AUX"},
    "NUM": {"NUM", "ADJ"},
    "ADP": {"ADP"},
    "PUNCT": {"PUNCT", "SYM", "ADP"},
}
_COMPARED = ("Case", "Number", "Gender", "Animacy", "Person", "Mood", "Aspect", "VerbForm", "Variant")


@lru_cache(CACHED_TAGS)
def common_features(tag: str) -> str:
    """The tag without the features that came after Taiga 2.7 and GSD, such as PronType and NameType."""
    pos, features = split_tag(tag)
    kept = {name: value for name, value in features.items() if name in _FEATURES}
    if features.get("NumForm") == "Digit":
        kept["NumForm"] = "Digit"
    elif features.get("NumType") == "Card":
        kept["NumType"] = "Card"
    if pos == "PRON" and "Reflex" in features:
        kept["Reflex"] = features["Reflex"]
    return make_tag(pos, **kept) if features else tag


def as_in_taiga(token: str, tag: str) -> str:
    """A tag of GSD or of a later treebank, as Taiga 2.7 would write the same reading of the folded token."""
    tag = changed(common_features(tag), NumType=None, Reflex=None, Typo=None)
    kind = shape(token)
    pos, features = split_tag(tag)
    if pos == "ADP" and token.lower() == "как":
        return "SCONJ"
    if pos == "DET" and token.lower().startswith("котор"):
        tag = changed(tag, "PRON")
    if pos in ("NUM", "ADJ") and kind in _DIGITS:
        return f"{pos}|NumForm=Digit"
    if pos == "ADJ" and kind == "roman":
        return "ADJ"
    if kind in ("dotted", "initial") and pos not in ("X", "SCONJ", "ADP"):
        return f"{'NOUN' if pos == 'NUM' else pos}|Abbr=Yes"
    if pos == "ADJ" and "Case" in features:
        tag = changed(tag, Degree=features.get("Degree", "Pos"), NumForm="Digit" * (kind == "suffixed"))
    if pos == "ADV" and not features:
        return "ADV|Degree=Pos"
    if "VerbForm" in features:
        tag = changed(tag, Voice=features.get("Voice", "Act"), Aspect=None if pos == "AUX" else features.get("Aspect"))
    if role(tag) == "short":
        return changed(tag, Case=None, Animacy=None)
    if role(tag) == "modifier" or pos == "NUM" or token.lower().startswith("котор"):
        return _with_marked_animacy(tag)
    return tag


def _with_marked_animacy(tag: str) -> str:
    """Only where it changes the form: in the accusative, and there not in the feminine and neuter singular."""
    features = split_tag(tag)[1]
    unmarked = features.get("Number") == "Sing" and features.get("Gender") != "Masc"
    return tag if features.get("Case") == "Acc" and not unmarked else changed(tag, Animacy=None)


@lru_cache(200_000)
def from_opencorpora(token: str, tag: str) -> frozenset[str] | None:
    """The candidates of a folded token that a tag of MorphoRuEval-2017 leaves open, or None if it says nothing.

    Its uninflected words are divided otherwise than UD's (зимой is an adverb, and здравствуйте an interjection), and
    all its comparatives are adjectives, so those say nothing.
    """
    pos = split_tag(tag)[0]
    # Sentences with a hard choice were left out of the corpus, so it misleads about words such as что and это.
    if pos not in _OPENCORPORA_POS or "Degree=Cmp" in tag or token.lower() in FUNCTION_WORDS:
        return None
    if shape(token) in _DIGITS:
        return frozenset({"NUM|NumForm=Digit", "ADJ|NumForm=Digit", "X"})
    listed = readings_of(token)
    wider = describe(token).candidates
    # Whether a modifier is given animacy, or a capitalised noun is a name, is left for the treebanks to teach.
    modifiers = [reading for reading in listed if role(reading) != "noun"]
    near = {*listed, *(changed(reading, Animacy=value) for reading in modifiers for value in (None, "Inan"))}
    near |= {changed(reading, "PROPN") for reading in listed if reading.startswith("NOUN")}
    for tags in (near & wider, wider):
        if fitting := frozenset(reading for reading in tags if _fits(reading, pos, tag)):
            return fitting
    return None


def _fits(candidate: str, pos: str, tag: str) -> bool:
    candidate_pos, ours = split_tag(candidate)
    theirs = split_tag(tag)[1]
    if not {candidate_pos, role(candidate)} & _OPENCORPORA_POS[pos] or ("Case" in ours and pos == "VERB"):
        return False
    if ("Variant" in ours) != ("Variant" in theirs):
        return False
    if "Case" in theirs and "Case" not in ours and not {"Variant", "Abbr"} & ours.keys():
        return False
    return all(ours[name] == theirs[name] for name in _COMPARED if name in ours and theirs.get(name, "Ptan") != "Ptan")
