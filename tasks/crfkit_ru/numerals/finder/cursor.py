"""The place in a text at which the rules are looking."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.grammar.topics import topics_in
from crfkit_ru.numerals.grammar.units import Units
from crfkit_ru.numerals.grammar.words import EDGE, Word, word
from crfkit_ru.numerals.text.passage import Passage

_REACH = 40  # characters; no rule looks further back, so a line of any length takes linear time
_BACKWARDS = re.compile(r" *\.?([^\W\d_]+)").match
_FORWARDS = re.compile(r" *([^\W\d_]+)").match
_AFTER_DOT = re.compile(r"\s*(?:[«\"„“(—–-]\s*)?([^\W\d_]+|.|$)", re.DOTALL).match
_ADDRESS = re.compile(r"://|www\.|\w@\w|[a-z]\.(?:ru|com|org|net)/").search
_STREET = re.compile(r"\b(?:ул|улиц\w+|пр|просп\w*|пер|переул\w+|ш|шоссе|наб\w*|бульвар\w*)\b[^,]*, ?$").search
_CLAUSE = re.compile(r"[,;:!?]|\. [А-Я]")


@dataclass(slots=True)
class Cursor:
    text: str  # plain
    passage: Passage
    units: Units
    formulas: Sequence[range] = ()
    start: int = 0  # of the run of digits
    end: int = 0
    floor: int = 0  # the end of the last expression, which the next one may not reach into
    previous: Expression | None = None

    def before(self, position: int | None = None) -> str:
        """The last few characters that no expression has taken."""
        position = self.start if position is None else position
        return self.text[max(self.floor, position - _REACH) : position]

    def word_before(self, position: int | None = None) -> Word:
        """The word straight before, which may be an abbreviation with its dot."""
        found = _BACKWARDS(self.before(position)[::-1])
        return word(found[1][::-1]) if found else EDGE

    def word_after(self, position: int) -> Word:
        found = _FORWARDS(self.text, position)
        return word(found[1]) if found else EDGE

    def opens_line(self, position: int | None = None) -> bool:
        position = self.start if position is None else position
        return not self.text[max(0, position - 9) : position].rpartition("\n")[2].strip()

    def topics(self, before: int = 2 * _REACH, after: int = _REACH) -> frozenset[str]:
        """What the words within so many characters of the digits, and on their line, are about."""
        left = self.text[max(0, self.start - before) : self.start].rpartition("\n")[2]
        return topics_in(left) | topics_in(self.text[self.end : self.end + after].partition("\n")[0])

    def is_in_formula(self) -> bool:
        return bool(self.formulas) and any(self.start in formula for formula in self.formulas)

    def is_in_address(self, position: int | None = None) -> bool:
        """Whether the digits are part of a web or mail address."""
        position = self.start if position is None else position
        if not position or self.text[position - 1] == " ":
            return False
        before = self.text[max(0, position - 5 * _REACH) : position + 1].split()[-1]
        return _ADDRESS(before + self.text[position + 1 : position + 2 * _REACH].partition(" ")[0]) is not None

    def is_house(self) -> bool:
        """Whether the digits follow a street's name, or a word such as дом."""
        before = self.text[max(0, self.start - _REACH) : self.start]
        return "address" in self.word_before().classes or _STREET(before) is not None

    def past_dot(self, end: int, usual: bool) -> int:
        """The end of an abbreviation. Its dot goes with it, unless that dot also ends the sentence."""
        if not self.text.startswith(".", end) or self.text.startswith("..", end):
            return end
        found = _AFTER_DOT(self.text, end + 1)
        following = found[1] if found else ""
        if not following or following in '»"”':
            return end
        if following.isdigit():
            return end + usual
        if following[0].isupper():
            return end + (usual and (word(following).name or following.isupper()) and not self._clause_has_verb())
        return end + 1

    def _clause_has_verb(self) -> bool:
        clause = _CLAUSE.split(self.text[max(0, self.start - 3 * _REACH) : self.start])[-1]
        return any(word(token).pos == "VERB" for token in clause.split())
