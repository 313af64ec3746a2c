"""What the dictionary and the word lists say of one word, in the terms that numerals need."""

from functools import cache, lru_cache
from typing import NamedTuple

from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.analysis import CACHED_WORDS, LONGEST_WORD, analyse, analyzer
from crfkit_ru.numerals.forms import ACC, CASES, DAT, FEM, GEN, INS, LOC, MASC, NEUT, NOM, PLURAL

_CASES = {"nomn": NOM, "gent": GEN, "gen2": GEN, "datv": DAT, "accs": ACC, "acc2": ACC, "ablt": INS, "loct": LOC}
_CASES["loc2"] = LOC
_GENDERS = {"masc": MASC, "ms-f": MASC, "femn": FEM, "neut": NEUT}
_COARSE = {"ADJF": "ADJ", "PRTF": "PRT", "PRTS": "VERB", "ADJS": "PRED", "NUMR": "NUM"}
_NAMES = frozenset(["Name", "Surn", "Patr", "Geox", "Orgn", "Trad"])
_RARE = frozenset(["Abbr", "Arch", "Erro", "Dist", "Init"])
_FUNCTION_WORDS = ("PREP", "CONJ", "PRCL", "NUM")
_SUBJECTS = ("1per", "2per", "plur", "neut", "masc", "femn")
_DASHES = ("–", "—", "−", "―", "--")
_QUOTES = tuple("«»„“”'`")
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


@lru_cache(CACHED_WORDS)
def word(token: str) -> Word:
    if not token[:1].isalpha():
        mark = "-" if token in _DASHES else '"' if token in _QUOTES else token
        return Word(mark, mark, mark, mark) if token else EDGE
    text, capital = token.lower(), token[0].isupper()
    if text.isascii():
        return Word(text, text, "LATN", "LATN", _classes().get(text, ()), capital=capital)
    if capital and not _is_known(text):  # a guess at a foreign name is slow, and more often wrong than right
        return Word(text, text, "UNKN", "UNKN", _classes().get(text, ()), capital=True, name=True)
    parses = analyse(text)
    readings = tuple([(parse.grammemes, parse.pos, parse.score > 0.1) for parse in parses])
    best, pos, tag, nouns, adjectives, agreement, name = _grammar(readings, capital, text.endswith(("ых", "их")))
    lemma = parses[best].lemma.replace("ё", "е")
    classes = _classes().get(lemma, ())
    if text != lemma and text in _classes():
        classes = tuple(dict.fromkeys(_classes()[text] + classes))
    if name and not classes:
        classes = next((own for parse in parses if "ruler" in (own := _classes().get(parse.lemma, ()))), ())
    if pos in VERBS and lemma.endswith(("ся", "сь")):
        tag = f"{pos}:refl"
    return Word(text, lemma, pos, tag, classes, nouns, adjectives, agreement, capital, name, parses[best].known)


def _is_known(text: str) -> bool:
    return len(text) <= LONGEST_WORD and text.isprintable() and analyzer().word_is_known(text)


@lru_cache(1 << 14)
def _grammar(
    readings: tuple[tuple[frozenset[str], str, bool], ...], capital: bool, adjectival: bool
) -> tuple[int, str, str, frozenset[Cell], frozenset[Cell], str, bool]:
    """All that follows from a word's tags, which thousands of words share. The first item is the best reading."""
    unlikely = _RARE if capital else _RARE | _NAMES
    usual = [reading for reading in readings if unlikely.isdisjoint(reading[0])] or list(readings)
    grammemes, fine_pos, _ = usual[0]
    pos = _COARSE.get(fine_pos, fine_pos)
    cells = [(cell, own, likely) for tags, own, likely in usual if (cell := _cell(tags))]
    adjectives = frozenset(cell for cell, own, _ in cells if own in ("ADJF", "PRTF") and pos not in _FUNCTION_WORDS)
    nouns = frozenset(
        cell._replace(adjectival=adjectival)
        for cell, own, likely in cells
        if own == "NOUN" and pos not in (*_FUNCTION_WORDS, "NPRO") and (pos != "VERB" or likely)
    )
    if pos in VERBS:
        tag = f"{pos}:{'passive' if 'pssv' in grammemes else 'tran' if 'tran' in grammemes else 'intr'}"
    else:
        cases = {cell.case for cell, own, _ in cells if own == fine_pos}
        tag = pos + (":any" if len(cases) == len(CASES) else "".join(f":{case}" for case in CASES if case in cases))
    subject = next((each for each in _SUBJECTS if each in grammemes), "sing") if pos in ("VERB", "PRED") else ""
    return readings.index(usual[0]), pos, tag, nouns, adjectives, subject, capital and not _NAMES.isdisjoint(grammemes)


@cache
def _classes() -> dict[str, tuple[str, ...]]:
    return classes_by_word("numerals/classes")


@cache
def _cell(grammemes: frozenset[str]) -> Cell | None:
    case = next((case for name, case in _CASES.items() if name in grammemes), None)
    gender = next((gender for name, gender in _GENDERS.items() if name in grammemes), PLURAL)
    gender = PLURAL if "Pltm" in grammemes else gender
    return Cell(case, "plur" in grammemes, gender, "anim" in grammemes) if case else None
