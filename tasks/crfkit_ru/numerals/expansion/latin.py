"""Words in Latin and other letters, in Russian ones. The rules take a word for English, and are only a guess at it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.language.text import fold
from crfkit_ru.numerals.expansion.letters import letter_names, spell_out
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.formulas import formulas

_LETTER = r"[^\W\d_⁰¹²³⁴-⁹¼-¾⅐-⅞]"
_FOREIGN = re.compile(rf"(?<!{_LETTER})[а-яА-Я]*+(?:(?i:wi-fi|e-mail)\b|{_LETTER}+(?:['’][A-Za-z]+)?)")
_PARTS = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[а-яА-Я]+|.").findall
_NAMED_BY_LETTER = re.compile(
    r"(?i)(?:витамин|гепатит|групп|класс|категори|точ[ке]|ос[ьи]|угол|угл|сторон|вариант)[а-я]* $"
).search
_OTHER_LETTERS = str.maketrans(
    {"ß": "ss", "ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "š": "sh", "č": "ch", "ž": "zh", "ñ": "ny"}
    | dict(zip("іїєґўјІЇЄҐЎЈ", "ииегуйИИЕГУЙ", strict=True))
)
_GREEK = str.maketrans("αβγδεζηθικλμνξοπρσςτυφχψω", "авгдезитиклмнкопрсстифхпо")
_C = "[bcdfgklmnpstvz]"  # a consonant before a silent e
_SILENT_E = rf"(?={_C}e[sd]?$)"
# At each letter, the first pattern that matches gives the sound.
_SOUNDS = [
    *[("tion", "шн"), ("ssion", "шн"), ("sion", "жн"), ("ture$", "чер"), ("ough", "оу"), ("igh", "ай"), ("shch", "щ")],
    *[("sch", "ш"), ("tch", "тч"), ("chr", "кр"), ("ch", "ч"), ("sh", "ш"), ("zh", "ж"), ("kh", "х"), ("ph", "ф")],
    *[
        ("th", "т"),
        ("ck", "к"),
        ("qu", "кв"),
        ("^wh", "у"),
        ("^wr", "р"),
        ("^kn", "н"),
        ("gh", "г"),
        ("(?<=[aeiou])h(?![aeiouy])", ""),
        ("dge?", "дж"),
    ],
    *[("ts|tz", "ц"), ("ee|ea", "и"), ("oo", "у"), ("oa", "оу"), ("ou(?=[nt])", "ау"), ("ou", "у"), ("ow", "оу")],
    *[("^a[iy]", "эй"), ("a[iy]|e[iy](?!$)", "ей"), ("ey$|ie$", "и"), ("o[iy]", "ой"), ("ew", "ью"), ("aw", "о")],
    *[("all$", "олл"), ("ya", "я"), ("yu", "ю"), ("^yo", "йо"), ("^ye", "е"), ("iy$|yy$", "ий"), ("ia$", "ия")],
    *[(f"a{_SILENT_E}", "ей"), (f"[iy]{_SILENT_E}|i(?=res?$)", "ай"), (f"o{_SILENT_E}", "оу"), (f"u{_SILENT_E}", "ью")],
    *[("(?<=[^aeiou])le$", "л"), ("(?<=[aeiouy][^aeiouy])e(?=s?$)|(?<=n[cg])e$", ""), ("^e", "э"), ("c(?=[eiy])", "с")],
    *[("g(?=e$|e[nr]|y)", "дж"), ("u(?=[^aeiour]{2}|[^aeiours]$)", "а"), ("^x", "з"), ("(?<=[aeou])y", "й")],
    *[("j", "дж"), ("x", "кс"), *zip("abcdefghiklmnopqrstuvwyz", "абкдефгхиклмнопкрстуввиз", strict=True)],
]
_SOUND = re.compile("|".join(f"({pattern})" for pattern, _ in _SOUNDS))


@cache
def _listed() -> dict[str, str]:
    return {row[0]: row[1] for row in table("latin")}


def find_foreign_words(text: str) -> Iterator[Expression]:
    in_formulas = formulas(text)
    for found in _FOREIGN.finditer(text):
        start, written = found.start(), found[0]
        is_variable = any(start in formula for formula in in_formulas) and written not in ("sin", "cos", "log")
        has_number = text[found.end() : found.end() + 1].isdigit()  # B12 is "бэ", but i5 is "ай"
        is_named = len(written) == 1 and (
            written.islower() != has_number or _NAMED_BY_LETTER(text, max(0, start - 16), start)
        )
        said = spell_out(written, True) if is_variable or is_named else ""
        yield Expression(start, found.end(), "latin", said or in_russian(written), rule="latin")


@lru_cache(1 << 12)
def in_russian(written: str) -> str:
    """One word. Letters of a script that has no rules here are left out."""
    if said := _listed().get(written.lower()):
        return said
    letters = unicodedata.normalize("NFD", fold(written).translate(_OTHER_LETTERS).replace("й", "\0"))
    letters = "".join(letter for letter in letters if letter.isalpha() or letter == "\0").replace("\0", "й")
    if len(letters) > 2 and re.fullmatch("[α-ως]+", letters.lower()):
        return letters.lower().translate(_GREEK)
    if re.fullmatch("[а-яА-Я]+", letters):
        return letters
    return " ".join(filter(None, map(_part, _PARTS(letters))))


def _part(part: str) -> str:
    lower = part.lower()
    if not part.isascii():
        return part if re.fullmatch("[а-яА-Я]+", part) else spell_out(part) if lower in letter_names() else ""
    if lower in _listed():
        return _listed()[lower]
    if len(part) == 1 or not re.search("[aeiouy]", lower) or (part.rstrip("s").isupper() and len(part) <= 4):
        return spell_out(part)
    return _SOUND.sub(lambda found: _SOUNDS[(found.lastindex or 1) - 1][1], lower)
