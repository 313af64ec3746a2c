"""A compact tag set with 11 parts of speech and Russian names: `СУЩ-ЕД-ЖЕН-ИМ-ОД`."""

from functools import lru_cache

from crfkit_ru.language.tags import CACHED_TAGS, split_tag

PARTS_OF_SPEECH = {
    **{"NOUN": "СУЩ", "PROPN": "СУЩ", "ADJ": "ПРИЛ", "VERB": "ГЛ", "AUX": "ГЛ", "NUM": "НУМ"},
    **{"PRON": "МЕСТ", "DET": "МЕСТ", "ADV": "НАРЕЧ", "ADP": "ПРЕДЛОГ", "CCONJ": "СОЮЗ", "SCONJ": "СОЮЗ"},
    **{"PART": "ЧАСТ", "INTJ": "МЕЖД", "PUNCT": "ПРОЧ", "SYM": "ПРОЧ", "X": "ПРОЧ"},
}
# In the order in which a tag lists them.
_FEATURES = {
    "Aspect": {"Imp": "НЕСОВ", "Perf": "СОВ"},
    "VerbForm": {"Inf": "ИНФ", "Part": "ПРИЧ", "Conv": "ДЕЕПР"},
    "Mood": {"Ind": "ИЗЪЯВ", "Imp": "ПОВ"},
    "Tense": {"Past": "ПРОШ", "Pres": "НАСТ", "Fut": "БУД"},
    "Voice": {"Pass": "СТРАД"},
    "Variant": {"Short": "КР"},
    "Degree": {"Cmp": "СРАВН", "Sup": "ПРЕВ"},
    "Person": {"1": "1Л", "2": "2Л", "3": "3Л"},
    "Number": {"Sing": "ЕД", "Plur": "МН"},
    "Gender": {"Masc": "МУЖ", "Fem": "ЖЕН", "Neut": "СР"},
    "Case": {
        **{"Nom": "ИМ", "Gen": "РОД", "Dat": "ДАТ", "Acc": "ВИН", "Ins": "ТВ", "Loc": "ПР"},
        **{"Par": "РОД", "Voc": "ЗВ"},
    },
    "Animacy": {"Anim": "ОД", "Inan": "НЕОД"},
}


@lru_cache(CACHED_TAGS)
def compact_tag(tag: str) -> str:
    """The compact name of a UD tag such as `NOUN|Case=Nom|Number=Sing`. Several UD tags may share one."""
    pos, features = split_tag(tag)
    if pos == "AUX" and features.get("Mood") == "Cnd":  # бы
        return PARTS_OF_SPEECH["PART"]
    kept = dict(features)
    if pos not in ("NOUN", "PROPN"):
        kept.pop("Animacy", None)  # the treebanks give it to other words only now and then
    if pos in ("VERB", "AUX") and "VerbForm" in kept:
        kept.setdefault("Aspect", "Imp")  # they give быть none
    names = (names.get(kept.get(feature, "")) for feature, names in _FEATURES.items())
    return "-".join([PARTS_OF_SPEECH.get(pos, pos), *filter(None, names)])


def compact_parts(label: str) -> list[str]:
    """The names in a tag, and each with its part of speech where agreement depends on both."""
    pos, *names = label.split("-")
    agreeing = {*_FEATURES["Case"].values(), *_FEATURES["Gender"].values(), *_FEATURES["Number"].values()}
    return [pos, *names, *(f"{pos}:{name}" for name in names if name in agreeing)]
