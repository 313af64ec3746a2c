"""Web and mail addresses, as people dictate them."""

import re
from collections.abc import Iterator

from crfkit_ru.numerals.expansion.latin import in_russian
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.grammar import speller

_DOMAINS = "ru|su|рф|com|org|net|info|biz|edu|gov|io|me|dev|app|ai|tv|co|by|kz|ua|uk|de|fr|eu|us|cn|ly|be|online|pro"
_PATH = r"[^\s<>«»\"()]*[^\s<>«»\"().,;:!?]"
_LINK = re.compile(
    rf"(?<![\w@.+-])(?:(?:https?|ftp)://{_PATH}|www\.{_PATH}|[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+"
    rf"|(?:[\w-]{{1,63}}\.){{1,6}}(?:{_DOMAINS})(?![\w-])(?:[/:?]{_PATH})?|@[A-Za-z]\w+)"
)
_SCHEME = re.compile(r"^\w+://|/$")
_PIECES = re.compile(r"[^\W\d_]+|\d+|.").findall
_MARKS = {".": "точка", "/": "слэш", "@": "собака", "-": "дефис", "_": "подчёркивание", ":": "двоеточие", "+": "плюс"}
_MARKS |= {"?": "вопросительный знак", "=": "равно", "&": "амперсанд", "#": "решётка", "%": "процент", "~": "тильда"}


def find_links(text: str) -> Iterator[Expression]:
    for found in _LINK.finditer(text):
        words = filter(None, map(_said, _PIECES(_SCHEME.sub("", found[0]))))
        yield Expression(*found.span(), "link", " ".join(words), rule="link")


def _said(piece: str) -> str:
    if piece.isdecimal():
        return speller.code(piece, longest=4)
    return "эр-эф" if piece == "рф" else in_russian(piece) if piece.isalpha() else _MARKS.get(piece, "")
