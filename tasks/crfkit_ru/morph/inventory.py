"""The tags of regular paradigms, which a model needs whether or not its training data shows them all."""

from functools import cache

from crfkit_ru.language.dictionary import all_tags, read_tag
from crfkit_ru.language.opencorpora_to_ud import ud_tags
from crfkit_ru.language.readings import FUNCTION_WORDS
from crfkit_ru.language.tags import PARTS_OF_SPEECH, changed

# What pronouns.txt may say of a word of each part of speech.
_CLASSES = {
    "ADJF": [(), ("PRON",), ("DET", "PRON"), ("NUM",)],
    "NPRO": [(), ("animate",), ("inanimate",), ("animate", "negative"), ("inanimate", "negative"), ("reflexive",)],
    "VERB": [(), ("be",)],
    "INFN": [(), ("be",)],
}
_BY_SHAPE = ("PUNCT", "SYM", "X", "X|Foreign=Yes", "PROPN", "NUM|NumForm=Digit", "ADJ|NumForm=Digit")


@cache
def regular_tags() -> frozenset[str]:
    """The usual tags of every form in the dictionary's own table of forms."""
    tags = {*_BY_SHAPE, *(tag for listed in FUNCTION_WORDS.values() for tag in listed)}
    for pos, all_grammemes in map(read_tag, all_tags()):
        grammemes = all_grammemes - {"Fixd", "Infr", "Erro", "Arch", "Dist", "Slng", "Qual", "Sgtm"}
        for classes in _CLASSES.get(pos, [()]):
            for reflexive in {False, "intr" in grammemes and not classes}:
                tags.update(ud_tags(pos, grammemes, classes, reflexive))
    tags |= {changed(tag, "PROPN") for tag in tags if tag.startswith("NOUN")}
    return frozenset(tag for tag in tags if tag.partition("|")[0] in PARTS_OF_SPEECH)
