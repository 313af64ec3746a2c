"""Hard-wrapped text: its paragraphs, and the same text without the line breaks."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from crfkit.data.tokenizer import is_unspaced

# Text without blank lines is cut at the first sentence end past this size, and in any case at twice this size.
LONG_PARAGRAPH = 20_000

_HYPHENS = "-‐\u00ad"
_SOFT_HYPHEN = "\u00ad"
_GAP = re.compile(r"\s+")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_WORD_END = re.compile(r"[^\W_]*\Z")
_WORD_START = re.compile(r"[^\W_]*")
_LONGEST_WORD = 64


def paragraphs(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group hard-wrapped lines, lazily. Every line is in exactly one group, and a blank line is a group by itself.

    A paragraph ends at a blank line, and before a line that is indented further than the one before it, if that one
    ends a sentence.
    """
    group: list[str] = []
    size = 0
    for line in lines:
        if group and (not line.strip() or _starts_paragraph(group[-1], line, size)):
            yield group
            group = []
            size = 0
        if line.strip():
            group.append(line)
            size += len(line)
        else:
            yield [line]
    if group:
        yield group


def _starts_paragraph(previous: str, line: str, size: int) -> bool:
    ends_sentence = previous.rstrip().rstrip("\"')»”")[-1:] in tuple(".!?…:。！？")
    return size >= 2 * LONG_PARAGRAPH or (
        ends_sentence and (size >= LONG_PARAGRAPH or _indent(line) > _indent(previous))
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


@dataclass(frozen=True)
class Unwrapped:
    """A text with its lines joined, and the way back to the original's offsets.

    Attributes:
        text: The joined text.
    """

    text: str
    _starts: Sequence[int]  # of each run of characters that was copied unchanged
    _shifts: Sequence[int]  # how much further on that run lies in the original

    def original_offsets(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the original."""
        return self._original(start), self._original(end - 1) + 1

    def _original(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._starts, offset) - 1]


def keeps_hyphen(before: str, after: str) -> bool:
    """A word is not broken beside a digit, after one letter, or between a capital and a small letter."""
    changes_case = before[-1].isupper() != after[0].isupper()
    return before[-1].isdigit() or after[0].isdigit() or len(before) == 1 or changes_case


def unwrap(text: str, keeps_hyphen: Callable[[str, str], bool] = keeps_hyphen) -> Unwrapped:
    """Join the lines of each paragraph, and the words that were hyphenated at a line's end.

    `keeps_hyphen(before, after)` says whether a hyphen between these two runs of letters belongs to the word.
    """
    pieces = []
    starts = [0]
    shifts = [0]
    copied = 0
    for gap in _GAP.finditer(text):
        start, end = gap.span()
        if start == 0 or end == len(text) or len(_LINE_BREAK.findall(gap[0])) != 1:
            continue
        joint = "" if _is_wide(text[start - 1]) and _is_wide(text[end]) else " "
        if text[start - 1] in _HYPHENS and text[start - 2 : start - 1].isalnum() and text[end].isalnum():
            before = _WORD_END.findall(text[max(0, start - _LONGEST_WORD) : start - 1])[0]
            after = _WORD_START.findall(text[end : end + _LONGEST_WORD])[0]
            joint = ""
            if text[start - 1] == _SOFT_HYPHEN or not keeps_hyphen(before, after):
                start -= 1
        pieces += [text[copied:start], joint]
        starts.append(start - shifts[-1] + len(joint))
        shifts.append(end - starts[-1])
        copied = end
    return Unwrapped("".join([*pieces, text[copied:]]), starts, shifts)


def _is_wide(character: str) -> bool:
    """Chinese and Japanese lines are wrapped between any two characters, with no space."""
    return is_unspaced(character) or "\u3000" <= character <= "\u303f" or "\uff01" <= character <= "\uff5e"
