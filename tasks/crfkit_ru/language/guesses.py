"""Tags for tokens on which the dictionary is silent or only guesses."""

from functools import cache, lru_cache
from itertools import product

from crfkit_ru.language.tags import ANIMACIES, CASES, GENDERS, changed, make_tag

CACHED_ENDINGS = 10_000


def _declined(pos: str, **features: str) -> list[str]:
    forms = [{"Gender": gender, "Number": "Sing"} for gender in GENDERS] + [{"Number": "Plur"}]
    tags = [make_tag(pos, Case=case, **form, **features) for case in CASES for form in forms]
    return tags + [changed(tag, Animacy="Inan") for tag in tags if "Acc" in tag and "Fem" not in tag]


def _nouns(pos: str, cases: str, genders: str, animacies: str, number: str) -> list[str]:
    choices = product(cases.split(), genders.split(), animacies.split())
    return [
        make_tag(pos, Case=case, Gender=gender, Animacy=animacy, Number=number) for case, gender, animacy in choices
    ]


_ANY_CASE = " ".join(CASES)
_ANY_ANIMACY = " ".join(ANIMACIES)
# The forms that a noun's last letters allow, as cases, genders and number.
_ENDINGS = {
    ("ами", "ями"): [("Ins", "Masc Fem", "Plur")],
    ("ов", "ев"): [("Gen Acc", "Masc", "Plur"), ("Nom Acc", "Masc", "Sing")],
    ("ом", "ем", "ым"): [("Ins Nom Acc", "Masc", "Sing"), ("Ins", "Neut", "Sing")],
    ("ой", "ей"): [("Ins Gen Dat Loc", "Fem", "Sing"), ("Nom Acc", "Masc", "Sing"), ("Gen", "Masc", "Plur")],
    ("ах", "ях"): [("Loc", "Masc Fem", "Plur"), ("Nom Acc", "Masc", "Sing")],
    ("ам", "ям"): [("Dat", "Masc Fem", "Plur"), ("Nom Acc", "Masc", "Sing")],
    ("а", "я"): [("Nom", "Masc Fem", "Sing"), ("Gen Acc", "Masc", "Sing"), ("Gen", "Neut", "Sing")],
    ("у", "ю"): [("Acc", "Masc Fem", "Sing"), ("Dat", "Masc", "Sing")],
    ("е",): [("Loc Dat", "Masc Fem", "Sing"), ("Nom Acc Loc", "Neut", "Sing")],
    ("ы", "и"): [("Gen", "Masc Fem", "Sing"), ("Nom Acc", "Masc Fem", "Plur")],
    ("о", "э"): [("Nom Acc", "Neut", "Sing")],
    ("",): [("Nom Acc", "Masc", "Sing"), ("Gen", "Fem", "Plur")],
}
_ENDING_GROUPS = {ending: group for group in _ENDINGS for ending in group}

_ORDINALS = _declined("ADJ", Degree="Pos")
# GSD gives digits the case in which they are read.
_READ_DIGITS = [
    make_tag("NUM", NumType="Card", Case=case, Animacy=animacy, Gender=gender, Number=number)
    for case, animacy, gender, number in product(CASES, (None, *ANIMACIES), (None, *GENDERS), (None, "Sing"))
]
_NUMBER = ("NUM|NumForm=Digit", "ADJ|NumForm=Digit", "NUM", "ADJ", "X")
_FOREIGN = ("X|Foreign=Yes", "PROPN|Foreign=Yes", "NOUN|Foreign=Yes", "X", "PROPN", "X|Abbr=Yes|Foreign=Yes")
_ABBREVIATED = tuple(f"{pos}|Abbr=Yes" for pos in ("NOUN", "PROPN", "ADJ", "ADV", "DET", "PRON", "VERB"))
_BY_SHAPE = {
    "punctuation": ("PUNCT", "SYM"),
    "dash": ("PUNCT", "ADP", "SYM"),
    "bracket": ("PUNCT", "SYM"),
    "smile": ("SYM", "PUNCT"),
    "emoji": ("SYM", "PUNCT"),
    "symbol": ("SYM", "PUNCT", "ADP", "CCONJ"),
    "sign": ("PUNCT", "SYM", "X", "ADP"),
    "link": ("X", "X|Foreign=Yes"),
    "mention": ("PROPN", "PROPN|Foreign=Yes", "X", *_nouns("PROPN", _ANY_CASE, "Masc Fem", _ANY_ANIMACY, "Sing")),
    "latin_hashtag": ("X|Foreign=Yes", "X", "PROPN|Foreign=Yes"),
    "hashtag": (
        "X",
        "X|Foreign=Yes",
        *(tag for pos in ("NOUN", "PROPN") for tag in _nouns(pos, "Nom", "Masc Fem Neut", "Inan", "Sing")),
    ),
    "initial": ("PROPN|Abbr=Yes", *_ABBREVIATED, "X|Foreign=Yes"),
    "dotted": _ABBREVIATED,
    "upper": _ABBREVIATED[:2],
    "roman": ("ADJ", "ADJ|NumForm=Digit", "X|Foreign=Yes", "NUM|NumForm=Digit", *_ORDINALS),
    **dict.fromkeys(("latin", "latin_title", "latin_upper"), _FOREIGN),
    **dict.fromkeys(("year", "day", "integer", "number", "date", "clock"), _NUMBER),
}


@cache
def shape_tags(shape: str) -> tuple[str, ...]:
    """What a token may be for its looks alone."""
    tags = _BY_SHAPE.get(shape, ())
    if shape == "suffixed":
        numerals = [f"NUM|Case={case}|NumForm=Digit" for case in CASES]
        return (*_declined("ADJ", Degree="Pos", NumForm="Digit"), *_declined("ADJ"), *_ORDINALS, *numerals, *_NUMBER)
    if shape in ("latin_title", "latin_upper"):
        return (*tags, *_nouns("PROPN", "Nom Gen Acc Loc", "Masc Fem", "Inan", "Sing"))
    if tags is _NUMBER:
        return (*tags, *_READ_DIGITS, *_ORDINALS)
    return tags


def ending_of(word: str) -> str:
    return _longest_ending(word[-3:])


@lru_cache(CACHED_ENDINGS)
def _longest_ending(letters: str) -> str:
    return letters if letters in _ENDING_GROUPS else _longest_ending(letters[1:])


def _nouns_ending_in(ending: str, pos: str) -> list[str]:
    forms = _ENDINGS[_ENDING_GROUPS[ending]]
    return [tag for cases, genders, number in forms for tag in _nouns(pos, cases, genders, _ANY_ANIMACY, number)]


@cache
def unknown_word_tags(ending: str, capitalised: bool) -> frozenset[str]:
    """A noun in any form that fits the ending, a name, or what a slip of the pen may hide."""
    tags = ["X", "X|Foreign=Yes", "INTJ", "ADV|Degree=Pos", "PART", "NOUN|Abbr=Yes", *_nouns_ending_in(ending, "NOUN")]
    return frozenset(tags).union(name_tags(ending) if capitalised else _nouns_ending_in(ending, "PROPN"))


@cache
def name_tags(ending: str) -> frozenset[str]:
    """Any capitalised word may be a name. Women's surnames in a consonant, and names in some vowels, keep one form."""
    tags = ["PROPN", "PROPN|Foreign=Yes", "X|Foreign=Yes", *_nouns_ending_in(ending, "PROPN")]
    tags += _nouns("PROPN", _ANY_CASE, "Fem", "Anim", "Sing")
    if ending in ("е", "и", "о", "э", "у", "ю", "ы"):
        tags += _nouns("PROPN", _ANY_CASE, "Masc", _ANY_ANIMACY, "Sing")
        tags += _nouns("PROPN", _ANY_CASE, "Fem Neut", "Inan", "Sing")
    return frozenset(tags)


@cache
def abbreviation_tags(capitalised: bool) -> frozenset[str]:
    """An abbreviation hides its ending, and may be given the features of the whole word."""
    genders = " ".join(GENDERS)
    tags = _nouns("NOUN", _ANY_CASE, genders, "Inan", "Sing") + _nouns("NOUN", _ANY_CASE, "Masc", "Inan", "Plur")
    if capitalised:
        tags += _nouns("PROPN", _ANY_CASE, genders, "Inan", "Sing")
        tags += _nouns("PROPN", _ANY_CASE, "Masc Fem", "Anim", "Sing")
    return frozenset([*tags, *_ABBREVIATED[:3]])
