"""The order in which the kinds of text are written out. What one step takes, no later step touches."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from crfkit_ru.numerals.expansion.abbreviations import find_abbreviations
from crfkit_ru.numerals.expansion.acronyms import find_acronyms
from crfkit_ru.numerals.expansion.dictionary import Dictionary
from crfkit_ru.numerals.expansion.latin import find_foreign_words
from crfkit_ru.numerals.expansion.links import find_links
from crfkit_ru.numerals.expansion.symbols import find_decoration, find_symbols
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.text.markup import Kind, Mark
from crfkit_ru.numerals.text.passage import Passage

_MORE_TEXT = re.compile(r"(?:[ \t]*<[^<>]*>){0,8}[ \t]*\w").match
_LAST_STEPS = (("acronyms", find_acronyms), ("latin", find_foreign_words), ("symbols", find_symbols))


class Taken:
    """The characters of a plain text that some expression has."""

    def __init__(self, text: str, expressions: Iterable[Expression] = ()) -> None:
        self._flags = bytearray(len(text))
        self.take(expressions)

    def is_free(self, start: int, end: int) -> bool:
        return self._flags.find(1, start, end) < 0

    def take(self, expressions: Iterable[Expression]) -> list[Expression]:
        """Those that overlap nothing taken before."""
        taken = []
        for expression in expressions:
            if self.is_free(expression.start, expression.end):
                self._flags[expression.start : expression.end] = b"\1" * (expression.end - expression.start)
                taken.append(expression)
        return taken

    def blanked(self, text: str) -> str:
        """The text with a digit for each taken character, so that the rest of a word counts as a word of its own."""
        return "".join(
            "0" if flag and letter.isalpha() else letter for letter, flag in zip(text, self._flags, strict=True)
        )


@dataclass(frozen=True)
class Expander:
    kinds: frozenset[str] = frozenset()
    dictionary: Dictionary = field(default_factory=Dictionary)

    def __bool__(self) -> bool:
        return bool(self.kinds or self.dictionary)

    def before_numbers(self, text: str) -> list[Expression]:
        """What may hold digits that are not to be read as numbers."""
        taken = Taken(text)
        found = taken.take(self.dictionary.find(text) if self.dictionary else ())
        if "links" in self.kinds:
            links = list(find_links(text))
            # An entry that is only a part of an address would leave the rest of it unread.
            whole = [link for link in links if not any(e.start <= link.start and link.end <= e.end for e in found)]
            taken = Taken(text)
            found = taken.take([*whole, *found])
        if "markup" in self.kinds:
            found += taken.take(find_decoration(text))
        return found

    def after_numbers(self, text: str, earlier: Sequence[Expression]) -> list[Expression]:
        taken, found = Taken(text, earlier), []
        if "abbreviations" in self.kinds:
            found += taken.take(find_abbreviations(text, taken.is_free))
        for kind, find in _LAST_STEPS:
            if kind in self.kinds:
                found += taken.take(find(taken.blanked(text)))
        return sorted(found, key=attrgetter("start"))

    def removed(self, passage: Passage) -> Iterator[tuple[Mark, str]]:
        """The markup that goes, and what is left in its place. SSML and stress marks stay."""
        if "markup" in self.kinds:
            for mark in passage.marks:
                if mark.kind is Kind.ENTITY:
                    yield mark, mark.seen_as if mark.seen_as not in "<>&" else ""
                elif mark.kind in (Kind.HTML, Kind.MARKDOWN):
                    # The end of a cell or an item is a pause.
                    needs_pause = "\n" in mark.seen_as and passage.text[mark.start - 1 : mark.start].isalnum()
                    is_followed = _MORE_TEXT(passage.text, mark.end) is not None
                    parts_words = is_followed and passage.text[mark.start - 1 : mark.start].strip() != ""
                    yield mark, "," * (needs_pause and is_followed) + " " * (bool(mark.seen_as) and parts_words)
