"""Abbreviations: the senses that each may have where it stands, and its words in each case."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.language.dictionary import analyzer
from crfkit_ru.numerals.expression import Expression, ambiguous
from crfkit_ru.numerals.grammar.forms import CARDINAL, CASES, FEM, GEN, LOC, MASC, NEUT, PLURAL, Form, inanimate, select
from crfkit_ru.numerals.grammar.senses import Sense
from crfkit_ru.numerals.grammar.topics import topics_in
from crfkit_ru.numerals.grammar.units import GRAMMEMES, Unit
from crfkit_ru.numerals.grammar.words import EDGE, Cell, Word, word

KIND = "abbreviation"
_GENDERS = {MASC: "masc", FEM: "femn", NEUT: "neut"}
_NEXT = re.compile(r" ?[«\"]?([^\W\d_]+(?:-[^\W\d_]+)*)").match
_INITIALS = re.compile(r"(?: ?[А-Я]\.){1,2}(?= ?[А-Я][а-я])").match
_PREVIOUS = re.compile(r"([^\W_]+(?:-[^\W_]+)*) $").search
_NUMBER = re.compile(r" ?(?:№ ?)?(?:\d|[IVX]+\b|[«\"][а-я][»\"])").match
_SEVERAL = re.compile(r" ?\d+(?:\.\d+)*(?: ?[-–—] ?| и |, )\d+(?:\.\d+)*(?![\d-])(?! ?(?:эт|под|кв|к\b))").match
_NEW_SENTENCE = re.compile(r"\s*(?:$|[»\"”]|[«\"(—–-]?\s*[А-ЯA-Z])").match
_DATED_NAME = re.compile(r" ?\d+(?:-[а-я]+)? [А-Я]").match  # 8 Марта
_GOES_ON = re.compile(r"\.-[а-я]{3}").match  # the др. of др.-греч.
_DATE = re.compile(
    r" ?(?:(?:в |ок\. ?|после )?\d{3,4}\b(?! [а-я]{4})|\d\d?(?:\.\d| [(\[]| (?:ян|фе|ма|ап|ию|ав|се|ок|но|де)))"
).match
_COUNT = re.compile(r" \d+ [а-я]{3}").match
_WEEKDAYS = ("пн", "вт", "ср", "чт", "пт", "сб", "вс")
_PREFIXES = (Sense.ADDRESS, Sense.TOWN, Sense.NATURE, Sense.STATION)
_OPENING_PHRASES = ("то есть", "так как", "том числе", "смотри", "например", "около", "сравни", "буквально")
_WEEKDAY = re.compile(
    r"(?i)\b(?:пн|вт|чт|пт|вс)\b|\d[:.]\d\d|\b(?:в|во|до|с|со|по|на|к) (?:ср|сб)\b(?!\. [а-я])"
).search


class Meaning(NamedTuple):
    sense: Sense
    words: str
    condition: str = ""


class Place(NamedTuple):
    """An abbreviation in the plain text."""

    text: str
    start: int
    end: int  # before its last dot
    after: int  # after that dot, if there is one

    @property
    def surroundings(self) -> str:
        return self.text[max(0, self.start - 50) : self.end + 40]

    @property
    def following(self) -> Word:
        """The next word, past any initials."""
        initials = _INITIALS(self.text, self.after)
        found = _NEXT(self.text, initials.end() if initials else self.after)
        return word(found[1]) if found else EDGE

    @property
    def previous(self) -> Word:
        found = _PREVIOUS(self.text, max(0, self.start - 30), self.start)
        return word(found[1]) if found else EDGE


def _before_name(place: Place) -> bool:
    if _is_also_word(place.text[place.start : place.end]):  # "редкий ген. Врачи"
        return place.following.name or _INITIALS(place.text, place.after) is not None or _is_titled(place)
    return place.following.capital or _DATED_NAME(place.text, place.after) is not None


def _is_titled(place: Place) -> bool:
    """As in "им. Мира" and "им. 8 Марта", which a noun stands before."""
    starts_name = place.following.capital or _DATED_NAME(place.text, place.after) is not None
    return starts_name and place.text[place.start : place.end] == "им" and not place.previous.tag.startswith("VERB")


def _before_word(place: Place) -> bool:
    following = place.following
    return bool(following.nouns or following.adjectives or following.pos == "UNKN") and not following.capital


def _after_name(place: Place) -> bool:
    """As in "Тихий пер."."""
    return place.previous.capital and bool(place.previous.adjectives)


def _of_language(place: Place) -> bool:
    is_bracketed = place.text[place.start - 1 : place.start] == "("
    return is_bracketed or place.previous.text in ("от", "с", "на") or place.following.lemma == "язык"


_CONDITIONS: dict[str, Callable[[Place], object]] = {
    "number": lambda place: _NUMBER(place.text, place.after),
    "date": lambda place: _DATE(place.text, place.after),
    "colon": lambda place: place.text.startswith(":", place.after),
    "name": _before_name,
    "word": _before_word,
    "place": lambda place: _before_name(place) or _after_name(place),
    "after": lambda place: place.previous.adjectives or place.previous.text in ("же", "за"),
    "end": lambda place: not _before_word(place),
    "mountain": lambda place: _before_name(place) and "mountain" in topics_in(place.surroundings),
    "spoon": lambda place: place.following.lemma == "ложка",
    "weekday": lambda place: _WEEKDAY(place.text, max(0, place.start - 16), place.end + 16),
    "foreign": _of_language,
}


def _key(spelling: str) -> str:
    return re.sub(r"[. ]+", " ", spelling.lower()).strip()


@cache
def _table() -> tuple[dict[str, list[Meaning]], frozenset[str], re.Pattern[str]]:
    """The meanings by spelling, the spellings that usually end in a dot, and a pattern for them all."""
    meanings, dotted = defaultdict(list), set()
    for spellings, sense, words, *condition in table("abbreviations"):
        for spelling in spellings.split(", "):
            meanings[_key(spelling)].append(Meaning(Sense(sense), words, *condition))
            dotted |= {_key(spelling)} if spelling.endswith(".") else set()
    keys = sorted(meanings, key=len, reverse=True)
    patterns = [re.escape(key).replace(r"\ \-", r"\.\-").replace(r"\ ", r"(?:\. ?| )") for key in keys]
    pattern = rf"(?<![\w/-])(?:({'|'.join(patterns)})|([а-я]{{1,4}}-[а-я]{{1,6}}))(?![^\W\d]|/|-[^\W\d])"
    return meanings, frozenset(dotted), re.compile(pattern, re.IGNORECASE)


@cache
def _declined_contractions() -> dict[str, list[str]]:
    """р-не, г-же and кол-ва, whose last letters are those of the full word, and the words that they may be."""
    found: dict[str, list[str]] = defaultdict(list)
    for key, (meaning, *_) in _table()[0].items():
        if re.fullmatch(r"[а-я]+-[а-я]+", key) and meaning.sense is not Sense.PHRASE:
            head, tail = key.split("-")
            stem = len(meaning.words) - len(tail)
            for plural in (False, True):
                for case in CASES:
                    declined = Unit(meaning.words).inflected(case, plural)
                    if declined[:stem] == meaning.words[:stem]:
                        found[f"{head}-{declined[stem:].replace('ё', 'е')}"].append(declined)
    return {key: words for key, words in found.items() if not key.endswith("-")}


def find_abbreviations(text: str, is_free: Callable[[int, int], bool]) -> Iterator[Expression]:
    meanings, dotted, pattern = _table()
    position = 0
    while found := pattern.search(text, position):
        start, end = found.span()
        key, position = _key(found[0]), start + 1
        if not is_free(start, end) or _GOES_ON(text, end):
            continue
        has_dot = text.startswith(".", end) and not text.startswith("..", end)
        place = Place(text, start, end, end + (has_dot and (key in dotted or key in _WEEKDAYS)))
        if key in meanings:
            expression = _expression(place, meanings[key], key in dotted)
        elif all(day in _WEEKDAYS for day in key.split("-")):
            days = " – ".join(meanings[day][0].words for day in key.split("-"))
            expression = Expression(start, end, KIND, _cased(days, found[0]), rule="weekdays")
        elif words := _declined_contractions().get(key):
            expression = Expression(start, end, KIND, _cased(words[0], found[0]), rule="contraction")
        else:
            continue
        if expression:
            position = expression.extent[1]
            yield expression


def _expression(place: Place, meanings: Sequence[Meaning], is_dotted: bool) -> Expression | None:
    written = place.text[place.start : place.end]
    if not _may_be_abbreviation(place, written, is_dotted, meanings):
        return None
    senses: dict[Sense, Expression] = {}
    for meaning in sorted(meanings, key=lambda meaning: meaning.condition != "spoon"):
        if meaning.sense not in senses and _CONDITIONS.get(meaning.condition, bool)(place):
            senses[meaning.sense] = _sense(place, meaning)
    if not senses:
        return None
    if _is_also_word(written) and (_NEW_SENTENCE(place.text, place.after) or _counts_next(place)):
        senses[Sense.WORD] = Expression(place.start, place.end, "word", written)
    return ambiguous(_key(written), place.text, senses)


def _counts_next(place: Place) -> bool:
    """Whether a sentence such as "2 порции съели" may start after the dot."""
    return place.text[place.start].islower() and _COUNT(place.text, place.after) is not None


def _is_also_word(written: str) -> bool:
    """Whether the dot may end a sentence after an ordinary word, such as им or рис."""
    return len(written) > 1 and written.isalpha() and _is_ordinary(written.lower())


@cache
def _is_ordinary(text: str) -> bool:
    parses = [parse for parse in analyzer().parse(text) if parse.is_known]
    return text == "ок" or any(
        {"Abbr", "Fixd", "Name", "Surn", "INTJ"}.isdisjoint(parse.tag.grammemes) for parse in parses
    )


def _may_be_abbreviation(place: Place, written: str, is_dotted: bool, meanings: Sequence[Meaning]) -> bool:
    letters = [letter for letter in written if letter.isalpha()]
    has_dot, has_number = place.after > place.end, _NUMBER(place.text, place.after) is not None
    if written.lower().startswith(("в ", "с ", "к ", "о ")):  # a preposition, and not the start of в. д.
        return False
    if written.isupper() and len(letters) > 1:  # initials or an acronym
        return has_dot and "." not in written and (has_number or place.following.capital) and not _is_also_word(written)
    if len(letters) == 1 and written.isupper():
        is_town = written == "Г" and not place.text[: place.start][-3:].strip() and _is_place_name(place.following.text)
        return has_dot and (
            is_town or place.text.startswith(":", place.after) or (has_number and not place.previous.capital)
        )
    if has_dot or not is_dotted:
        return True
    if " " in written and "." not in written:
        return written.lower() in ("и др", "и пр", "т д", "т п", "т е", "т к", "кв м")
    if len(letters) == 1:
        return written in "гд" and (has_number or place.following.name)
    return "." in written or (
        not _is_also_word(written) and (written.islower() or has_number or place.following.capital)
    )


def _is_place_name(text: str) -> bool:
    return "Geox" in analyzer().parse(text)[0].tag if text else False


def _sense(place: Place, meaning: Meaning) -> Expression:
    following, written = place.following, place.text[place.start : place.end]
    is_final = _NEW_SENTENCE(place.text, place.after) and not (following.text and _leads_in(place, meaning))
    end = place.end if is_final else place.after
    if meaning.sense is Sense.PHRASE:
        return Expression(place.start, end, KIND, _cased(meaning.words, written), unit=meaning.words)
    if meaning.sense is Sense.ADJECTIVE:
        cells = _noun_ahead(place)
        words = {case: _adjective(meaning.words, _cell_in(case, cells)) for case in CASES}
        words = {case: words[case] for case in CASES if any(cell.case == case for cell in cells)} or words
    else:
        masculine, _, feminine = meaning.words.partition("/")
        is_woman = following.name and following.nouns and all(cell.gender == FEM for cell in following.nouns)
        phrase, plural = feminine if feminine and is_woman else masculine, _is_plural(place, meaning)
        words = {case: noun_in(phrase, case, plural) for case in CASES}
    return declined(place.start, end, {case: _cased(said, written) for case, said in words.items()}, meaning.words)


def _leads_in(place: Place, meaning: Meaning) -> bool:
    """Whether the abbreviation belongs to what follows it, so that a capital there starts no sentence."""
    if (
        _NUMBER(place.text, place.after)
        or meaning.condition == "name"
        or meaning.sense in (Sense.TITLE, Sense.ADJECTIVE)
    ):
        return True
    return not _after_name(place) if meaning.sense in _PREFIXES else meaning.words in _OPENING_PHRASES


def declined(start: int, end: int, words: dict[str, str], phrase: str) -> Expression:
    """An abbreviation with these words in these cases."""
    labels = inanimate(select(CARDINAL, words, [MASC]))
    return Expression(start, end, KIND, partial(_in_case, words), labels, unit=phrase.partition("/")[0])


def _in_case(words: dict[str, str], form: Form) -> str:
    return words[form.case]


def _cased(words: str, written: str) -> str:
    return words[0].upper() + words[1:] if written[0].isupper() else words


def _is_plural(place: Place, meaning: Meaning) -> bool:
    previous = place.previous
    if meaning.condition == "plural":
        singular = [cell for cell in previous.adjectives if not cell.plural]
        is_rate = previous.text in ("за", "на") and meaning.sense is Sense.MEASURE  # "цена за кг"
        return not (singular or is_rate or previous.lemma in ("один", "полтора", "два", "три", "четыре"))
    if previous.adjectives and all(cell.plural for cell in previous.adjectives) and previous.pos == "ADJ":
        return True
    return meaning.sense is Sense.REFERENCE and _SEVERAL(place.text, place.after) is not None


@lru_cache(1 << 12)
def noun_in(phrase: str, case: str, plural: bool) -> str:
    words = phrase.split()
    for position, each in enumerate(words[:2]):
        if each.endswith("ющий"):  # a participle that stands for a person
            words[position] = _adjective(each, Cell(case, plural, MASC, True))
            return " ".join(words)
    if phrase.startswith("член-"):
        return "-".join(noun_in(part, case, plural) for part in phrase.split("-"))
    if plural and case == GEN and phrase in ("год", "человек"):
        return "годов" if phrase == "год" else phrase
    said = "году" if (phrase, case, plural) == ("год", LOC, False) else Unit(phrase).inflected(case, plural)
    return said.title() if phrase[0].isupper() and " " not in phrase else said


def _noun_ahead(place: Place) -> frozenset[Cell]:
    """The forms that an adjective here can have, to judge by the words after it."""
    position, cells = place.after, frozenset[Cell]()
    while (found := _NEXT(place.text, position)) and position - place.after < 60:
        here, position = word(found[1]), found.end()
        if (
            place.text.startswith(".", position)
            and (meanings := _table()[0].get(here.text))
            and not _is_also_word(here.text)
        ):
            gender = Unit(meanings[0].words).gender  # another abbreviation
            return frozenset(Cell(case, False, gender, False) for case in CASES)
        if here.name and (men := {cell for cell in here.nouns if cell.animate and cell.gender == MASC}):
            return frozenset(cell for cell in men if not cell.plural) or here.nouns  # Петра is no woman
        if here.nouns or not here.adjectives:
            agreeing = {cell for cell in here.nouns if (cell.case, cell.plural) in {each[:2] for each in cells}}
            return frozenset(agreeing) or here.nouns or cells
        cells = here.adjectives
    return cells


def _cell_in(case: str, cells: frozenset[Cell]) -> Cell:
    return min((cell for cell in cells if cell.case == case), default=Cell(case, False, MASC, False))


@lru_cache(1 << 12)
def _adjective(phrase: str, cell: Cell) -> str:
    """The last word declines: "так называемой"."""
    start, last = re.fullmatch(r"(.*?)([а-яё]+)", phrase).groups()  # type: ignore[union-attr]
    parse = next(each for each in analyzer().parse(last) if each.tag.POS in ("ADJF", "PRTF") and "nomn" in each.tag)
    is_plural = cell.plural or cell.gender == PLURAL
    wanted = {GRAMMEMES[cell.case], "plur"} if is_plural else {GRAMMEMES[cell.case], "sing", _GENDERS[cell.gender]}
    if cell.case == "Acc" and (is_plural or cell.gender == MASC):
        wanted.add("anim" if cell.animate else "inan")
    return start + (parse.inflect(wanted) or parse).word
