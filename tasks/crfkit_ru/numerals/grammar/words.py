"""What the dictionary and the word lists say of one word, in the terms that numerals need."""

from functools import cache, lru_cache
from itertools import product, starmap
from typing import NamedTuple

from crfkit_lexicons.ru import classes_by_word
from crfkit_lexicons.ru.numerals import table
from crfkit_ru.language.dictionary import CACHED_WORDS, analyse, lemma_at, look_up, read_tag
from crfkit_ru.numerals.grammar.forms import ACC, CASES, DAT, FEM, GEN, GENDERS, INS, LOC, MASC, NEUT, NOM, PLURAL

_CASES = {"nomn": NOM, "gent": GEN, "gen2": GEN, "datv": DAT, "accs": ACC, "acc2": ACC, "ablt": INS, "loct": LOC}
_CASES["loc2"] = LOC
_GENDERS = {"masc": MASC, "ms-f": MASC, "femn": FEM, "neut": NEUT}
_COARSE = {"ADJF": "ADJ", "PRTF": "PRT", "PRTS": "VERB", "ADJS": "PRED", "NUMR": "NUM"}
_NAMES = frozenset(["Name", "Surn", "Patr", "Geox", "Orgn", "Trad"])
_RARE = frozenset(["Abbr", "Arch", "Erro", "Dist", "Init"])
_RARE_OR_NAMES = _RARE | _NAMES
_FUNCTION_WORDS = ("PREP", "CONJ", "PRCL", "NUM")
_SUBJECTS = ("1per", "2per", "plur", "neut", "masc", "femn")
DASHES = ("–", "—", "−", "―", "--")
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


_CELLS = list(starmap(Cell, product(CASES, (False, True), GENDERS, (False, True), (False, True))))
EDGE = Word("", "", "EDGE", "EDGE")  # beyond either end of a sentence


@lru_cache(CACHED_WORDS)
def word(token: str) -> Word:
    if not token[:1].isalpha():
        mark = "-" if token in DASHES else '"' if token in _QUOTES else token
        return Word(mark, mark, mark, mark) if token.strip() else EDGE
    text, capital = token.lower(), token[0].isupper()
    if text.isascii():
        return Word(text, text, "LATN", "LATN", _classes().get(text, ()), capital=capital)
    if capital or (shared := _frequent().get(text)) is None:
        return analysed(text, capital)
    dropped, ending, pos, tag, nouns, adjectives, agreement = _unpacked(shared)
    lemma = text[: len(text) - dropped] + ending
    return Word(text, lemma, pos, tag, _classes_of(text, lemma), nouns, adjectives, agreement, False, False, True)


def analysed(text: str, capital: bool) -> Word:
    """A Russian word in lower case, from the dictionary itself."""
    entries = look_up(text)
    if capital and not entries:  # a guess at a foreign name is slow, and more often wrong than right
        return Word(text, text, "UNKN", "UNKN", _classes().get(text, ()), capital=True, name=True)
    if entries:
        tags = tuple([(tag, probability > 0.1) for probability, tag, _ in entries])
    else:
        tags = tuple([(",".join([parse.pos, *sorted(parse.grammemes)]), parse.score > 0.1) for parse in analyse(text)])
    best, pos, tag, nouns, adjectives, agreement, name = _grammar(tags, capital, text.endswith(("ых", "их")))
    lemma = (lemma_at(entries[best][2]) if entries else analyse(text)[best].lemma).replace("ё", "е")
    listed = _classes()
    classes = _classes_of(text, lemma)
    if name and not classes:
        classes = next((found for *_, place in entries if "ruler" in (found := listed.get(lemma_at(place), ()))), ())
    if pos in VERBS and lemma.endswith(("ся", "сь")):
        tag = f"{pos}:refl"
    return Word(text, lemma, pos, tag, classes, nouns, adjectives, agreement, capital, name, bool(entries))


def _classes_of(text: str, lemma: str) -> tuple[str, ...]:
    listed = _classes()
    classes = listed.get(lemma, ())
    return tuple(dict.fromkeys(listed[text] + classes)) if text != lemma and text in listed else classes


@cache
def _frequent() -> dict[str, str]:
    """New words are the main cost of reading new text, so the frequent ones come analysed."""
    return {text: shared for shared, texts in table("frequent") for text in texts.split()}


def packed(found: Word) -> str:
    """A word's grammar as the table of frequent words has it. A cell is written as its place among all cells."""
    nouns, adjectives = (
        ",".join(map(str, sorted(map(_CELLS.index, cells)))) for cells in (found.nouns, found.adjectives)
    )
    return ";".join([found.pos, found.tag, nouns, adjectives, found.agreement])


@cache
def _unpacked(shared: str) -> tuple[int, str, str, str, frozenset[Cell], frozenset[Cell], str]:
    dropped, ending, pos, tag, nouns, adjectives, agreement = shared.split(";")
    return int(dropped), ending, pos, tag, _unpacked_cells(nouns), _unpacked_cells(adjectives), agreement


@cache
def _unpacked_cells(places: str) -> frozenset[Cell]:
    return frozenset(_CELLS[int(place)] for place in places.split(",") if place)


@lru_cache(1 << 14)
def _grammar(
    tags: tuple[tuple[str, bool], ...], capital: bool, adjectival: bool
) -> tuple[int, str, str, frozenset[Cell], frozenset[Cell], str, bool]:
    """All that follows from a word's tags, which thousands of words share. The first item is the best reading."""
    readings = [(*read_tag(tag), likely) for tag, likely in tags]
    unlikely = _RARE if capital else _RARE_OR_NAMES
    usual = [reading for reading in readings if unlikely.isdisjoint(reading[1])] or readings
    fine_pos, grammemes, _ = usual[0]
    pos = _COARSE.get(fine_pos, fine_pos)
    cells = [(cell, its_pos, likely) for its_pos, its_grammemes, likely in usual if (cell := _cell(its_grammemes))]
    adjectives = frozenset(
        cell for cell, its_pos, _ in cells if its_pos in ("ADJF", "PRTF") and pos not in _FUNCTION_WORDS
    )
    nouns = frozenset(
        cell._replace(adjectival=True) if adjectival else cell
        for cell, its_pos, likely in cells
        if its_pos == "NOUN" and pos not in (*_FUNCTION_WORDS, "NPRO") and (pos != "VERB" or likely)
    )
    if pos in VERBS:
        tag = f"{pos}:{'passive' if 'pssv' in grammemes else 'tran' if 'tran' in grammemes else 'intr'}"
    else:
        tag = pos + _case_names(frozenset([cell.case for cell, its_pos, _ in cells if its_pos == fine_pos]))
    subject = next((each for each in _SUBJECTS if each in grammemes), "sing") if pos in ("VERB", "PRED") else ""
    return readings.index(usual[0]), pos, tag, nouns, adjectives, subject, capital and not _NAMES.isdisjoint(grammemes)


@cache
def _case_names(cases: frozenset[str]) -> str:
    return ":any" if len(cases) == len(CASES) else "".join(f":{case}" for case in CASES if case in cases)


@cache
def _classes() -> dict[str, tuple[str, ...]]:
    return classes_by_word("numerals/classes")


@cache
def _cell(grammemes: frozenset[str]) -> Cell | None:
    if not (cases := _CASES.keys() & grammemes):
        return None
    gender = next((gender for name, gender in _GENDERS.items() if name in grammemes), PLURAL)
    return Cell(_CASES[min(cases)], "plur" in grammemes, PLURAL if "Pltm" in grammemes else gender, "anim" in grammemes)
