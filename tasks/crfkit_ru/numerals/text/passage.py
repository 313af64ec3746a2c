"""A piece of text in its plain spelling, the expressions found in it, and the way back to what was typed."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crfkit import unwrap
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.text.markup import Kind, Mark, find_markup, without_markup
from crfkit_ru.numerals.text.plain import plain_text

_SIGNS = tuple("+$€£№")  # with which the next expression may start
_LINE_BREAKS = re.compile(r"\r?\n").findall
_BEFORE_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3})")
_KEPT = (Kind.SSML, Kind.HTML, Kind.MARKDOWN)

Replacement = tuple[int, int, str]  # characters of the typed text, and what is said for them


@dataclass(slots=True)
class Passage:
    text: str  # as it was typed
    plain: str  # without markup, and in one spelling for each way of typing
    places: Sequence[int]  # where each character of `plain`, then its end, lies in `text`
    marks: Sequence[Mark] = ()
    expressions: Sequence[Expression] = ()

    @classmethod
    def of(cls, text: str, join_lines: bool = False) -> "Passage":
        marks = find_markup(text)
        if not marks and not join_lines:
            return cls(text, *plain_text(text))
        visible, places = without_markup(text, marks)
        if join_lines:
            joined = unwrap(visible)
            visible = joined.text
            places = [*(places[joined.original_offsets(at, at + 1)[0]] for at in range(len(visible))), len(text)]
        plain, folded = plain_text(visible)
        places = [places[place] for place in folded]

        def gap(space: re.Match[str]) -> str:
            """Markup or a line break parts two numbers, as in ~~500~~ 400, unless the second can only be thousands."""
            typed = text[places[space.start() - 1] + 1 : places[space.end()]]
            is_space = typed.startswith("&") or (len(typed) == 1 and typed != "\n")
            return " " if is_space or plain.startswith("0", space.end()) else "\t"

        return cls(text, _BEFORE_THOUSANDS.sub(gap, plain), places, marks)

    def place(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of `plain` lies in `text`, less any markup that only follows it."""
        first, last = self.places[start], self.places[end]
        if self.marks:
            for mark in self._marks_within(self.places[end - 1] + 1, last):
                return first, mark.start
        return first, last

    def offsets(self) -> list[tuple[int, int]]:
        """Each expression's characters in `text`, as far as any of its senses reaches."""
        return [self.place(*expression.extent) for expression in self.expressions]

    def as_typed(self, start: int, end: int) -> str:
        """A stretch of `plain` with its own ё and stress marks."""
        first, last = self.place(start, end)
        has_tags = any(mark.kind is not Kind.STRESS for mark in self._marks_within(first, last))
        return self.plain[start:end] if has_tags or "\n" in self.text[first:last] else self.text[first:last]

    def spoken(self, replacements: Iterable[Replacement], kept: Sequence[Kind] | None = None) -> str:
        """The text with these replacements, which are set off by spaces where they would run into a word."""
        text, pieces, position = self.text, [], 0
        last = ""  # the character that was written last
        for start, end, words in replacements:
            before, position = text[position:start], end
            last = before[-1:] or last
            if (last.isalnum() or last == ")") and (words[:1].isalnum() or words.startswith(("–", "—"))):
                before += " "
            if words and (text[end : end + 1].isalnum() or text.startswith(_SIGNS, end)) and words[-1].isalnum():
                words += " "
            if self.marks or "\n" in text[start:end]:
                words += self._inside(start, end, kept or _KEPT)
            pieces += [before, words]
            last = words[-1:] or last
        return "".join([*pieces, text[position:]])

    def _inside(self, start: int, end: int, kinds: Sequence[Kind]) -> str:
        """Markup and line breaks from inside an expression go after its words, so that none is lost."""
        inside = [self.text[mark.start : mark.end] for mark in self._marks_within(start, end) if mark.kind in kinds]
        kept = "".join(inside)
        return kept + "".join(_LINE_BREAKS(self.text, start, end)[kept.count("\n") :])

    def _marks_within(self, start: int, end: int) -> Sequence[Mark]:
        return self.marks[bisect_left(self.marks, (start,)) : bisect_left(self.marks, (end,))]
