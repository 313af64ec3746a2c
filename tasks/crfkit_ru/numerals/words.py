"""What the dictionary and the word lists say of one word, in the terms that numerals need."""

from functools import cache, lru_cache
from typing import NamedTuple

from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.analysis import CACHED_WORDS, analyse
from crfkit_ru.numerals.forms import ACC, CASES, DAT, FEM, GEN, INS, LOC, MASC, NEUT, NOM, PLURAL

_CASES = {"nomn": NOM, "gent": GEN, "gen2": GEN, "datv": DAT, "accs": ACC, "acc2": ACC, "ablt": INS, "loct": LOC}
_CASES["loc2"] = LOC
_GENDERS = {"masc": MASC, "ms-f": MASC, "femn": FEM, "neut": NEUT}
_COARSE = {"ADJF": "ADJ", "PRTF": "PRT", "PRTS": "VERB", "ADJS": "PRED", "LATN": "LATN", "NUMR": "NUM"}
_NAMES = frozenset(["Name", "Surn", "Patr", "Geox", "Orgn", "Trad"])
_RARE = frozenset(["Abbr", "Arch", "Erro", "Dist", "Init"])
_NEVER_NOUNS = ("PREP", "CONJ", "PRCL", "NPRO", "NUM", "PNCT")
VERBS = ("VERB", "INFN", "GRND", "PRT", "PRED")


class Cell(NamedTuple):
    """One reading of a noun or an adjective."""

    case: str
    plural: bool
    gender: str  # PLURAL for a noun that has no singular, and for a plural adjective
    animate: bool
    adjectival: bool = False  # a noun that declines as an adjective, such as рабочий


class Word(NamedTuple):
    text: str  # lower case
    lemma: str
    pos: str  # the likeliest; for punctuation, the mark itself
    tag: str  # the part of speech with the cases that it can have, or for a verb its transitivity and voice
    classes: tuple[str, ...] = ()  # from numerals/classes.txt
    nouns: frozenset[Cell] = frozenset()
    adjectives: frozenset[Cell] = frozenset()
    agreement: str = ""  # of a finite verb: what its subject must be
    capital: bool = False
    name: bool = False  # a proper name, or capitalised and unknown
    known: bool = False


EDGE = Word("", "", "EDGE", "EDGE")  # beyond either end of a sentence
NUMBER = Word("#", "#", "#", "#")  # another expression


@lru_cache(CACHED_WORDS)
def word(token: str) -> Word:
    if not token[:1].isalpha():
        mark = "-" if token in "–—−―" else '"' if token in "«»„“”'`" else token
        return Word(mark, mark, mark, mark) if token else EDGE
    text, capital = token.lower(), token[0].isupper()
    parses = analyse(text)
    parses = (
        tuple(p for p in parses if _RARE.isdisjoint(p.grammemes) and (capital or _NAMES.isdisjoint(p.grammemes)))
        or parses
    )
    best = parses[0]
    pos = _COARSE.get(best.pos, best.pos)
    nouns, adjectives, lemma = set(), set(), best.lemma
    if pos not in _NEVER_NOUNS or pos == "NPRO":
        for parse in parses:
            if parse.pos in ("ADJF", "PRTF"):
                adjectives.add(_cell(parse.grammemes))
            elif parse.pos == "NOUN" and pos != "NPRO" and (pos != "VERB" or parse.score > 0.1):
                nouns.add(_cell(parse.grammemes))
    if text.endswith(("ых", "их")):
        nouns = {cell._replace(adjectival=True) for cell in nouns if cell}
    lemma = lemma.replace("ё", "е")
    classes = _classes().get(text) or _classes().get(lemma, ())
    if capital and not classes and any("ruler" in _classes().get(parse.lemma, ()) for parse in parses):
        classes = ("ruler",)
    name = capital and (not best.known or not _NAMES.isdisjoint(best.grammemes))
    if pos in VERBS:
        tag = _verb_tag(pos, best.grammemes, lemma)
    else:
        cells = (_cell(parse.grammemes) for parse in parses if parse.pos == best.pos)
        tag = pos + _case_names(frozenset(cell.case for cell in cells if cell))
    return Word(
        text,
        lemma,
        pos,
        tag,
        classes,
        _known(frozenset(nouns)),
        _known(frozenset(adjectives)),
        _agreement(best.grammemes) if pos in ("VERB", "PRED") else "",
        capital,
        name,
        best.known,
    )


@cache
def _classes() -> dict[str, tuple[str, ...]]:
    return classes_by_word("numerals/classes")


@cache
def _cell(grammemes: frozenset[str]) -> Cell | None:
    case = next((case for name, case in _CASES.items() if name in grammemes), None)
    gender = next((gender for name, gender in _GENDERS.items() if name in grammemes), PLURAL)
    gender = PLURAL if "Pltm" in grammemes else gender
    return Cell(case, "plur" in grammemes, gender, "anim" in grammemes) if case else None


@cache
def _known(cells: frozenset[Cell | None]) -> frozenset[Cell]:
    """The cells as an object that all words of the same declension share."""
    return frozenset(cell for cell in cells if cell)


@cache
def _case_names(cases: frozenset[str]) -> str:
    return ":any" if len(cases) == len(CASES) else "".join(f":{case}" for case in CASES if case in cases)


def _verb_tag(pos: str, grammemes: frozenset[str], lemma: str) -> str:
    voice = "passive" if "pssv" in grammemes else "tran" if "tran" in grammemes else "intr"
    return f"{pos}:{'refl' if lemma.endswith(('ся', 'сь')) else voice}"


@cache
def _agreement(grammemes: frozenset[str]) -> str:
    return next((name for name in ("1per", "2per", "plur", "neut", "masc", "femn") if name in grammemes), "sing")
