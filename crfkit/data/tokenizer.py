"""Cutting raw text into sentences and tokens, for no language in particular."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from crfkit.data.sentence import Sentence

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "IDEOGRAPHIC", "THAI", "LAO", "KHMER")
_NAMED_KINDS = {"-‐‑'’－＇": "-", ".,:．": ".", "\u200d": "j", "\u200b\ufeff": " "}


class _Kinds(dict[int, str]):
    """A table for str.translate that spells text as kinds of character, since `re` knows no Unicode categories.

    w: letter, d: digit, c: character of a script without spaces, m: mark on the character before, j: joiner,
    r: half of a flag, -: may join words, .: may join digits, p: anything else.
    """

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _kind(chr(code)))


def _kind(character: str) -> str:
    for characters, kind in _NAMED_KINDS.items():
        if character in characters:
            return kind
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character.isspace():
        return " "
    if category[0] == "M" or category == "Cf" or name.startswith("EMOJI MODIFIER") or character in "ﾞﾟ":
        return "m"
    if name.startswith("REGIONAL INDICATOR"):
        return "r"
    if category == "Nd":
        return "d"
    if character.isalnum():
        return "c" if name.startswith(_UNSPACED_SCRIPTS) else "w"
    return "p"


_KINDS = _Kinds()
_TOKEN = re.compile(r"[wd][wdmj]*(?:(?:-|(?<=d)\.(?=d))[wd][wdmj]*)*|rr|[^ ](?:m|jp?)*")
_STOPS, _WIDE_STOPS, _CLOSERS = frozenset(".!?…．"), frozenset("。！？｡"), frozenset("\"')]»”’」』）")
_ABBREVIATIONS = frozenset(
    re.findall(
        r"\w+",
        """mr mrs ms dr prof st mt ft gen gov sen rep rev lt col capt sgt vs cf ave blvd rd co corp inc
        hr fr nr bzw ca sr sra dra av mme mlle ул пр пер пл наб им гор обл пос дер св тов проф акад ген см ср""",
    )
)

Offsets = list[tuple[int, int]]


def split_text(text: str) -> list[Sentence]:
    """Sentences of words, numbers and single signs; Chinese and Japanese go by character.

    Each sentence has all of `text` as its text, and offsets into it. Text without tokens gives no sentences.
    """
    offsets = [match.span() for match in _TOKEN.finditer(text.translate(_KINDS))]
    tokens = [text[start:end] for start, end in offsets]
    cuts = [0, *_sentence_starts(text, tokens, offsets), len(tokens)] if tokens else []
    return [Sentence(tokens[first:last], text=text, offsets=offsets[first:last]) for first, last in pairwise(cuts)]


def is_unspaced(token: str) -> bool:
    """Whether the token is of a script that is written without spaces."""
    return token[:1].translate(_KINDS) == "c"


def _sentence_starts(text: str, tokens: list[str], offsets: Offsets) -> Iterator[int]:
    stop = ""  # the sign that ends the sentence so far, if only closing quotes and brackets follow it
    for position in range(1, len(tokens)):
        before, token = tokens[position - 1], tokens[position]
        gap = text[offsets[position - 1][1] : offsets[position][0]]
        if before in _STOPS or before in _WIDE_STOPS:
            stop = "" if before in ".．" and position > 1 and _abbreviation(tokens[position - 2]) else before
        elif before not in _CLOSERS:
            stop = ""
        if "\n" in gap or (stop and _opens_sentence(token, stop, gap)):
            stop = ""
            yield position


def _opens_sentence(token: str, stop: str, gap: str) -> bool:
    if is_unspaced(token):
        return stop not in ".．…"
    if stop in _WIDE_STOPS and not gap:
        return token in "“‘「『（《" or token[0].isalnum()
    return bool(gap) and (token[0].isupper() or token in "«“")


def _abbreviation(word: str) -> bool:
    """Initials, and the shortened words that often stand before a name."""
    word = unicodedata.normalize("NFKC", word)
    return (len(word) == 1 and word.isalpha()) or word.lower() in _ABBREVIATIONS
