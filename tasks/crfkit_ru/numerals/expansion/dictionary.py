"""The user's own dictionary, which overrides every other way of reading."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crfkit import CrfkitError
from crfkit_ru.numerals.expansion.abbreviations import declined, noun_in
from crfkit_ru.numerals.expression import Expression, ambiguous
from crfkit_ru.numerals.grammar.forms import CASES
from crfkit_ru.numerals.grammar.senses import Sense
from crfkit_ru.numerals.text.plain import plain_text

_DECLINES = "declines"
_OPENING = re.compile(r"[^\W\d_]+|\d+|\S")
_ENDS_SENTENCE = re.compile(r"\s*$").match


class Entry(NamedTuple):
    written: str
    words: str
    declines: bool = False


class Dictionary:
    """An entry in lower case matches any case. Others match only as they are written."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._by_opening: dict[str, list[Entry]] = {}
        plain = {(written := plain_text(entry.written)[0]): entry._replace(written=written) for entry in entries}
        for written in sorted(plain, key=lambda written: (-len(written), written == written.lower())):
            if opening := _OPENING.match(written):
                self._by_opening.setdefault(opening[0].lower(), []).append(plain[written])

    def __bool__(self) -> bool:
        return bool(self._by_opening)

    def find(self, text: str) -> Iterator[Expression]:
        end = 0
        for opening in _OPENING.finditer(text):
            start = opening.start()
            entries = self._by_opening.get(opening[0].lower(), ()) if start >= end else ()
            if entry := next((entry for entry in entries if _matches(entry.written, text, start)), None):
                end = start + len(entry.written)
                keeps_dot = entry.written.endswith(".") and _ENDS_SENTENCE(text, end) is not None
                yield _expression(entry, text, start, end - keeps_dot)


def _matches(written: str, text: str, start: int) -> bool:
    end = start + len(written)
    runs_on = (written[-1].isalpha() and text[end : end + 1].isalpha()) or (written[-1] + text[end : end + 1]).isdigit()
    return written in (text[start:end], text[start:end].lower()) and not (runs_on and end < len(text))


def _expression(entry: Entry, text: str, start: int, end: int) -> Expression:
    if not entry.declines:
        return Expression(start, end, "dictionary", entry.words, rule="dictionary")
    sense = declined(start, end, {case: noun_in(entry.words, case, False) for case in CASES}, entry.words)
    sense.kind = "dictionary"
    return ambiguous("dictionary", text, {Sense.THING: sense})


def read_dictionary(lines: Iterable[str], name: str) -> Iterator[Entry]:
    """Lines such as `SQL = эс-ку-эль`, or `ЦРБ = районная больница = declines`. Tabs or semicolons may stand for =."""
    for number, line in enumerate(lines, 1):
        if not line.strip(" \t\r\n;") or line.lstrip().startswith("# "):
            continue
        separator = next((mark for mark in ("\t", " = ", "=", ";") if mark in line), "\t")
        cells = [cell.strip().strip('"').strip() for cell in line.strip().rstrip(";").split(separator)]
        if len(cells) < 2 or not all(cells) or cells[2:] not in ([], [_DECLINES]):
            raise CrfkitError(
                f"{name}:{number}: expected what is written, a tab or =, and what is said, such as 'SQL = эс-ку-эль'; "
                f"a third cell may only be {_DECLINES!r}"
            )
        yield Entry(cells[0], cells[1], bool(cells[2:]))
