"""What the dictionary and the word lists say of one word, in the terms that numerals need."""

from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.language.dictionary import CACHED_WORDS, LONGEST_WORD, analyse, analyzer
from crfkit_ru.numerals.grammar.forms import ACC, CASES, DAT, FEM, GEN, INS, LOC, MASC, NEUT, NOM, PLURAL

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

Entry = tuple[float, str, tuple[int, int, str]]  # a share of the word's uses, a tag, and its place in the dictionary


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
        mark = "-" if token in DASHES else '"' if token in _QUOTES else token
        return Word(mark, mark, mark, mark) if token else EDGE
    text, capital = token.lower(), token[0].isupper()
    if text.isascii():
        return Word(text, text, "LATN", "LATN", _classes().get(text, ()), capital=capital)
    entries = _entries(text) if len(text) <= LONGEST_WORD and text.isprintable() else []
    if capital and not entries:  # a guess at a foreign name is slow, and more often wrong than right
        return Word(text, text, "UNKN", "UNKN", _classes().get(text, ()), capital=True, name=True)
    if entries:
        tags = tuple([(tag, share > 0.1) for share, tag, _ in entries])
    else:
        tags = tuple([(",".join([parse.pos, *sorted(parse.grammemes)]), parse.score > 0.1) for parse in analyse(text)])
    best, pos, tag, nouns, adjectives, agreement, name = _grammar(tags, capital, text.endswith(("ых", "их")))
    lemma = (_lemma(entries[best]) if entries else analyse(text)[best].lemma).replace("ё", "е")
    listed = _classes()
    classes = listed.get(lemma, ())
    if text != lemma and text in listed:
        classes = tuple(dict.fromkeys(listed[text] + classes))
    if name and not classes:
        classes = next((own for entry in entries if "ruler" in (own := listed.get(_lemma(entry), ()))), ())
    if pos in VERBS and lemma.endswith(("ся", "сь")):
        tag = f"{pos}:refl"
    return Word(text, lemma, pos, tag, classes, nouns, adjectives, agreement, capital, name, bool(entries))


def _entries(text: str) -> list[Entry]:
    """The readings of `analyse`, without their objects and lemmas: new words are the main cost of reading new text."""
    morph = analyzer()
    found = [
        (paradigm, form, spelling)
        for spelling, forms in morph.dictionary.words.similar_items(text, morph.char_substitutes)
        for paradigm, form in forms
    ]
    if len(found) < 2:
        return [(1.0, _tag(place[0], place[1]), place) for place in found]
    count, entries, total = morph.prob_estimator.p_t_given_w.get, [], 0
    for place in found:
        tag = _tag(place[0], place[1])
        uses = count(f"{text}:{tag}", 0) + (place[2] != text and count(f"{place[2]}:{tag}", 0))
        entries.append((uses, tag, place))
        total += uses
    entries.sort(key=itemgetter(0), reverse=True)
    return [(uses / total if total else 1 / len(found), tag, place) for uses, tag, place in entries]


@cache
def _tag(paradigm: int, form: int) -> str:
    return str(analyzer().dictionary.build_tag_info(paradigm, form))


def _lemma(entry: Entry) -> str:
    return analyzer().dictionary.build_normal_form(*entry[2])


@cache
def _read_tag(tag: str) -> tuple[frozenset[str], str]:
    grammemes = tag.replace(" ", ",").split(",")
    return frozenset(grammemes), grammemes[0]


@lru_cache(1 << 14)
def _grammar(
    tags: tuple[tuple[str, bool], ...], capital: bool, adjectival: bool
) -> tuple[int, str, str, frozenset[Cell], frozenset[Cell], str, bool]:
    """All that follows from a word's tags, which thousands of words share. The first item is the best reading."""
    readings = [(*_read_tag(tag), likely) for tag, likely in tags]
    unlikely = _RARE if capital else _RARE_OR_NAMES
    usual = [reading for reading in readings if unlikely.isdisjoint(reading[0])] or readings
    grammemes, fine_pos, _ = usual[0]
    pos = _COARSE.get(fine_pos, fine_pos)
    cells = [(cell, own, likely) for each, own, likely in usual if (cell := _cell(each))]
    adjectives = frozenset(cell for cell, own, _ in cells if own in ("ADJF", "PRTF") and pos not in _FUNCTION_WORDS)
    nouns = frozenset(
        cell._replace(adjectival=True) if adjectival else cell
        for cell, own, likely in cells
        if own == "NOUN" and pos not in (*_FUNCTION_WORDS, "NPRO") and (pos != "VERB" or likely)
    )
    if pos in VERBS:
        tag = f"{pos}:{'passive' if 'pssv' in grammemes else 'tran' if 'tran' in grammemes else 'intr'}"
    else:
        tag = pos + _case_names(frozenset([cell.case for cell, own, _ in cells if own == fine_pos]))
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
