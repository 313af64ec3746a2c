"""Digits that name something and do not count it: codes, phone numbers, scores, sections."""

import re
from functools import partial

from crfkit_ru.numerals.finder import fractions
from crfkit_ru.numerals.finder import units as tails
from crfkit_ru.numerals.finder.cursor import Site
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import ACC, CARDINAL, DAT, FEM, LOC, MASC, NOM, ORDINAL, Form, inanimate, select
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.grammar.units import MONTHS, Unit
from crfkit_ru.numerals.passage import SUPERSCRIPTS, Expression

_RUN = re.compile(r"\d+(?:[.,/-]\d+)*").match
_LONG_RUN = re.compile(r"\b(\d{2,3})(\d{3})\b")  # people say these in two halves
_DOCUMENT = re.compile(r"\d+(?:[./-]\d+)*").match
_PIECES = re.compile(r"\d+|[^\d\s()]")
_MARKS = {".": "точка", "/": "дробь", ",": "и", "+": "плюс"}
_PHONE = re.compile(
    r"(?:[78][ -]?(?:\(\d{3,5}\)|\d{3,4})[ -]?\d{1,3}[ -]\d\d[ -]?\d\d|[78][ -]?\(\d{3,5}\) ?\d{5,7}"
    r"|8[ -]800[ -]\d{3,4}[ -]\d{3,4}|8[3489]\d{9}|79\d{9})(?!\d|[ .,]\d{3}\b)"
).match
_INTERNATIONAL = re.compile(r"\d{1,12}(?:[ -]?\(\d{1,5}\) ?\d{1,8})?(?:[ -]\d{2,8}){0,5}(?!\d)").match
_WITH_AREA = re.compile(r"\d{3,5}\) ?\d{1,3}[ -]\d\d[ -]\d\d(?!\d)").match
_SCORE = re.compile(r"\d{1,9}(?::\d{1,9})+(?!\d)").match
_RATIO = re.compile(r"(\d{1,9}):(\d{1,3}(?: \d{3}){1,3}|\d{1,9})(?![\d:])").match
_POWER = re.compile(
    r"(?:(\d{1,9})(?:[,.](\d{1,9}))? ?[×·⋅*xх] ?(?=10))?"
    rf"(\d{{1,9}})(?:\^([-−]?)(\d{{1,3}})(?!\d)|(?<=10)([-−⁻]?)([{SUPERSCRIPTS}]{{1,3}})(?![{SUPERSCRIPTS}]))"
).match
_GROUPS = re.compile(r"\d+(?:(?:\.\d+){2,}|(?:-\d+){2,}|(?:/\d+)+)|\d{4}(?: \d{4}){3,4}(?!\d)").match
_SERIAL = re.compile(r"\d+(?:[-–]\d+)*").match
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+").fullmatch
_SECTION = re.compile(r"\d+\.\d+(?!\d)").match
_NUMBER_SIGN = re.compile(r"(№ ?№?|§ ?§?|(?<![\w&])#|\b(?:No|N)\.? ) ?$").search
_AFTER_POSTCODE = re.compile(r", (?:г\. ?)?[А-Я]").match
_CODE_BEFORE = re.compile(r"\b[Кк]од(?: [А-Яа-я]+)? ?[-–—:]? $").search
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789")
_NAMED = inanimate(select(CARDINAL, genders=[MASC]))


def _read(written: str, marks: dict[str, str] = _MARKS, longest: int = 6) -> str:
    pieces = (speller.code(each, longest) if each.isdigit() else marks.get(each) for each in _PIECES.findall(written))
    return " ".join(filter(None, pieces))


def attached(site: Site) -> Expression | None:
    """Digits on the end of a word, as in Ту-154 and H1N1."""
    before = site.text[max(0, site.start - 2) : site.start]
    hyphen = before[-1:] in ("-", "–")
    if not (before[:1] if hyphen else before[-1:]).isalpha() and before not in ("»-", '"-'):
        return None
    run = _RUN(site.text, site.start)
    assert run
    name, following = site.word_before(site.start - hyphen), site.word_after(run.end())
    if site.floor >= site.start - hyphen or name.text in ("usd", "eur", "rub"):
        return None
    if not name.capital and name.pos != "LATN" and name.text:  # a missing space, as in "с1 мая" or "мая-3 июня"
        has_noun = following.text in MONTHS or following.lemma == "год" or tails.nouns(site, run.end(), Number("1")).key
        if has_noun or name.text in MONTHS or (not hyphen and name.pos == "PREP" and following.text):
            return None
    if tails.compound(site, site.end, Number("2")) and site.text.startswith("-", site.end):
        return None
    if fractions.season(site):
        return None
    return Expression(site.start, run.end(), "code", _read(_LONG_RUN.sub(r"\1 \2", run[0])))


def phone(site: Site) -> Expression | None:
    before, text = site.before()[-1:], site.text
    start = site.start - (before == "+")
    found = _PHONE(text, site.start)
    if not found and before == "(":
        start, found = site.start - 1, _WITH_AREA(text, site.start)
    elif not found and before == "+" and (found := _INTERNATIONAL(text, site.start)):
        runs = re.findall(r"\d+", found[0])
        if not 10 <= len("".join(runs)) <= 15 or {len(run) for run in runs[1:]} == {3}:
            return None
    if not found or (found[0].isdigit() and "measure" in site.word_after(found.end()).classes):
        return None
    words = [speller.code(group) for run in re.findall(r"\d+", found[0]) for group in _phone_groups(run)]
    return Expression(start, found.end(), "phone", " ".join(["плюс", *words] if before == "+" else words))


def _phone_groups(run: str) -> list[str]:
    """A run of digits in the groups in which people say it: 8 916 123 45 67."""
    groups: list[str] = []
    for size in (2, 2, 3, 3, 3, 3):
        if len(run) > 3:
            run, groups = run[:-size], [run[-size:], *groups]
    return [run, *groups]


def score(site: Site) -> Expression | None:
    found = _SCORE(site.text, site.start)
    if not found or site.text.startswith(("=", " ="), found.end()):
        return None
    if "ratio" in site.word_before().classes and (ratio := _RATIO(site.text, site.start)):
        second = speller.cardinal(int(ratio[2].replace(" ", "")), Form(CARDINAL, DAT, MASC))
        return Expression(site.start, ratio.end(), "score", f"{speller.cardinal(int(ratio[1]))} к {second}")
    return Expression(site.start, found.end(), "score", _read(found[0]))


def power(site: Site) -> Expression | None:
    found = _POWER(site.text, site.start)
    if not found:
        return None
    exponent = speller.ordinal(int(found[5] or found[7].translate(_FROM_SUPERSCRIPT)), Form(ORDINAL, LOC, FEM))
    sign = "минус " if found[4] or found[6] else ""
    preposition = "во" if exponent == "второй" and not sign else "в"
    tail = tails.nouns(site, found.end(), Number("10"))
    unit = f" {tail.counted.after('round', NOM)}" if tail.counted and not tail.scale and not tail.spelled_scale else ""
    rest = f"{preposition} {sign}{exponent} степени{unit}"
    if found[1]:
        rest = f"на {speller.cardinal(int(found[3]))} {rest}"
    speak = partial(_say_before, Number(found[1] or found[3], found[2] or ""), rest)
    return Expression(site.start, tail.end if unit else found.end(), "integer", speak, _NAMED, unit="степень")


def _say_before(number: Number, rest: str, form: Form) -> str:
    return f"{speller.spell(number, form)} {rest}"


def groups(site: Site) -> Expression | None:
    """Versions, sections, addresses and serial numbers: 4.1.7, 205.1, 12/3, 123-45-67."""
    text, before = site.text, site.word_before()
    if before.text in ("isbn", "issn") and (serial := _SERIAL(text, site.start)):
        return Expression(site.start, serial.end(), "code", _read(serial[0], longest=3))
    found = _GROUPS(text, site.start)
    if not found and (found := _SECTION(text, site.start)):
        opens_line = not text[max(0, site.start - 9) : site.start].rpartition("\n")[2].strip() and (
            site.word_after(found.end() + 1).capital or text.startswith(". ", found.end())
        )
        goes_on = site.previous is not None and site.previous.kind == "code" and site.start - site.floor < 4
        is_named = "label" in before.classes or before.pos == "LATN" or opens_line or goes_on or found[0] == "2.0"
        if not is_named or tails.nouns(site, found.end(), Number("1", "1")).end > found.end():
            return None
    if not found or (_THOUSANDS(found[0]) and len(found[0]) < 24 and not _is_address(found[0], before.text)):
        return None
    if _NUMBER_SIGN(site.before()) or text.startswith(("=", " ="), found.end()):
        return None
    marks = (
        _MARKS
        if "label" in before.classes or site.is_house()
        else _MARKS | {"/": "на" if before.lemma == "давление" else ""}
    )
    written = re.sub(r"(\d\d)(\d\d)", r"\1 \2", found[0]) if " " in found[0] else found[0]  # a card's number
    return Expression(site.start, found.end(), "code", _read(written, marks))


def _is_address(written: str, before: str) -> bool:
    groups = written.split(".")
    return len(groups) == 4 and all(group[0] > "0" and int(group) < 256 for group in groups) and before != "до"


def numbered(site: Site) -> Expression | None:
    """№ 5. The word номер declines, and the number does not. Also long numbers that need no sign."""
    before = site.before()
    sign = (
        _NUMBER_SIGN(before[-5:])
        if before[-2:].strip()[-1:] in ("№", "§", "#", "N", "o", ".") or "№" in before[-3:]
        else None
    )
    if not sign:
        return _identifier(site) if site.end - site.start > 5 else None
    run = _DOCUMENT(site.text, site.start)
    assert run
    start = site.start - len(sign[0])
    noun = Unit("параграф" if "§" in sign[1] else "номер")
    speak = partial(_say_numbered, noun, sign[1].count(sign[1][0]) > 1, _read(run[0], longest=7))
    declines = site.word_before(start).pos == "PREP" or "§" in sign[1]
    labels = _NAMED if declines else _NAMED & select(CARDINAL, [NOM, ACC])
    return Expression(start, run.end(), "numbered", speak, labels, unit=noun.phrase)


def _identifier(site: Site) -> Expression | None:
    """A postcode, or the number of a passport or an account."""
    text, previous = site.text, site.previous
    if tails.nouns(site, site.end, Number("1")).end > site.end or site.word_after(site.end).nouns:
        return None
    is_postcode = site.end - site.start == 6 and _AFTER_POSTCODE(text, site.end)
    after_series = previous is not None and "паспорт" in text[max(0, site.start - 24) : site.start].lower()
    before = site.word_before()
    is_named = "identifier" in before.classes and (before.lemma != "номер" or site.end - site.start > 7)
    # "Код ОКАТО — 45286585000"
    is_named = is_named or (site.end - site.start > 7 and _CODE_BEFORE(site.before()) is not None)
    if not (is_postcode or after_series or is_named):
        return None
    return Expression(site.start, site.end, "code", _read(_LONG_RUN.sub(r"\1 \2", text[site.start : site.end])))


def _say_numbered(noun: Unit, plural: bool, number: str, form: Form) -> str:
    return f"{noun.inflected(form.case, plural)} {number}"


def superscript(site: Site) -> Expression:
    written = site.text[site.start : site.end].translate(_FROM_SUPERSCRIPT)
    base = site.word_before() if site.before()[-1:].isalpha() else None
    is_power = written in ("2", "3") and (site.floor == site.start > 0 or (base is not None and len(base.text) < 3))
    said = ("в квадрате" if written == "2" else "в кубе") if is_power else speller.code(written)
    return Expression(site.start, site.end, "code", said)


def fallback(site: Site) -> Expression:
    return Expression(site.start, site.end, "code", speller.code(site.text[site.start : site.end]))
