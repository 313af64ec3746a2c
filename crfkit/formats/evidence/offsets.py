"""What the offsets of a file's character spans count, and whether their ends are inclusive."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from crfkit.data.sentence import Span
from crfkit.data.tokenizer import is_unspaced
from crfkit.errors import CrfkitError
from crfkit.formats.source import OFFSETS, Source

CHARACTERS, UTF_16, INCLUSIVE, BYTES, LF, GRAPHEMES = OFFSETS
DESCRIPTIONS = {
    UTF_16: "UTF-16 offsets",
    INCLUSIVE: "inclusive ends",
    BYTES: "byte offsets",
    LF: "CRLF counted as one",
    GRAPHEMES: "offsets in graphemes",
}

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")  # emoji and rare Han characters, each two units of UTF-16
# What is drawn as one: a flag, a letter with its accents, or the parts of an emoji.
_GRAPHEME = re.compile(
    r"\r\n|[\U0001f1e6-\U0001f1ff]{2}"
    r"|.(?:[\u0300-\u036f\u20e3\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]|\u200d.)*",
    re.DOTALL,
)
_WORD_OR_SIGN = re.compile(r"\w+|\S")
_CLAUSE_ENDS = frozenset(",;!?，。；！？、：")

Bounds = tuple[int, int]


class WrittenSpan(NamedTuple):
    """A span as the file gives it. `label` is None if it has no type, and `quoted` if it does not quote its text."""

    start: int
    end: int
    label: str | None
    quoted: str | None = None


class Marked(NamedTuple):
    """A text with its spans, and where they were written."""

    source: Source
    line: int
    text: str
    spans: Sequence[WrittenSpan]


def find_counting(texts: Iterable[Marked]) -> str | None:
    """The kind of offsets that these texts use. None if they could be characters and nothing hangs on it."""
    marked = [text for text in texts if text.spans]
    if not marked or marked[0].source.offsets:
        return marked[0].source.offsets if marked else None
    as_characters = _all_bounds(marked, CHARACTERS)
    as_utf_16 = _all_bounds(marked, UTF_16) if any(_ASTRAL.search(text.text) for text in marked) else as_characters
    is_quoted = any(span.quoted for text in marked for span in text.spans)
    has_faults = any(_faults(marked, as_characters))
    if has_faults and (rarer := _rarer_counting(marked, as_characters, as_utf_16)):
        return rarer
    if None in as_characters:
        return _least_unfit(marked, is_quoted) if None in as_utf_16 else UTF_16
    if None not in as_utf_16 and as_characters != as_utf_16:
        return _by_word_boundaries(marked, as_characters, as_utf_16)
    if has_faults and _ends_are_short(marked, as_characters):
        return INCLUSIVE
    if has_faults and not is_quoted:
        _refuse_ragged(marked, as_characters)
    return None if as_characters == as_utf_16 else CHARACTERS


def _least_unfit(marked: Sequence[Marked], is_quoted: bool) -> str:
    """Without quoted text this raises, since one faulty span could make a wrong kind fit."""
    unfit_counts = {counting: _all_bounds(marked, counting).count(None) for counting in OFFSETS}
    if is_quoted:
        return min(OFFSETS, key=unfit_counts.__getitem__)
    best = min(CHARACTERS, UTF_16, key=unfit_counts.__getitem__)
    text = next(text for text in marked if None in _bounds(text, best))
    fitting = [counting for counting in OFFSETS if not unfit_counts[counting]]
    raise _misfit(text, text.spans[_bounds(text, best).index(None)], best, fitting)


def locate(text: Marked, counting: str | None) -> list[Span]:
    """The spans in characters. One without a type gets an empty label. Without `counting`, the text must show it."""
    if counting is None and (_ASTRAL.search(text.text) or None in _bounds(text, CHARACTERS)):
        counting = find_counting([text])
    counting = counting or CHARACTERS
    spans = []
    for span, bounds in zip(text.spans, _bounds(text, counting), strict=True):
        if bounds is None and span.quoted and not text.source.offsets and counting != INCLUSIVE:
            # Spans that a script imported and spans made in a browser may be counted differently in one export.
            alone = text._replace(spans=[span])
            bounds = next(filter(None, (_bounds(alone, other)[0] for other in (CHARACTERS, UTF_16, LF))), None)
        if bounds is None:
            raise _misfit(text, span, counting, [])
        spans.append(Span(*bounds, span.label or "", text.text[slice(*bounds)]))
    return spans


def _all_bounds(texts: Sequence[Marked], counting: str) -> list[Bounds | None]:
    return [bounds for text in texts for bounds in _bounds(text, counting)]


def _bounds(text: Marked, counting: str, check_quotes: bool = True) -> list[Bounds | None]:
    """The characters of each span less the blanks round it, or None where it cannot be counted so."""
    positions = _positions(text.text, counting)
    found: list[Bounds | None] = []
    for start, end, _, quoted in text.spans:
        end += counting == INCLUSIVE
        if positions is not None:
            start, end = positions.get(start, -1), positions.get(end, -1)
        covered = text.text[start:end]
        if not 0 <= start < end <= len(text.text) or (check_quotes and quoted and not _agree(quoted, covered)):
            found.append(None)
        elif covered.isspace():
            found.append((start, end))
        else:
            found.append((end - len(covered.lstrip()), start + len(covered.rstrip())))
    return found


def _positions(text: str, counting: str) -> dict[int, int] | None:
    """From an offset to the index of the character that starts there. None if the two are the same."""
    if counting == UTF_16 and _ASTRAL.search(text):
        widths = [1 + (character > "\uffff") for character in text]
    elif counting == BYTES:
        widths = [len(character.encode()) for character in text]
    elif counting == LF and "\r\n" in text:
        widths = [int(not text.startswith("\r\n", index)) for index in range(len(text))]
    elif counting == GRAPHEMES:
        return dict(enumerate(accumulate(map(len, _GRAPHEME.findall(text)), initial=0)))
    else:
        return None
    return {offset: index for index, offset in enumerate(accumulate(widths, initial=0))}


def _agree(quoted: str, covered: str) -> bool:
    """Label Studio spells a line break as \\n, and taggers may quote in lower case or with spaces between tokens."""

    def squeezed(text: str) -> str:
        return "".join(text.replace("\\n", "").casefold().split())

    return quoted == covered or squeezed(quoted) == squeezed(covered)


def _faults(marked: Sequence[Marked], bounds: Sequence[Bounds | None]) -> list[bool]:
    """For each span, whether it does not fit or cuts a word."""
    texts = (text.text for text in marked for _ in text.spans)
    return [pair is None or _is_ragged(text, pair) for text, pair in zip(texts, bounds, strict=True)]


def _rarer_counting(marked: Sequence[Marked], *usual: Sequence[Bounds | None]) -> str | None:
    """A kind that mends the spans which it moves, where each usual kind has most of those cut words."""
    for counting in (LF, GRAPHEMES, BYTES):
        if not all(None not in _bounds(text, counting) for text in marked):
            continue
        bounds = _all_bounds(marked, counting)
        if all(_mends(marked, before, bounds) for before in usual):
            return counting
    return None


def _mends(marked: Sequence[Marked], before: Sequence[Bounds | None], after: Sequence[Bounds | None]) -> bool:
    moved = [index for index, bounds in enumerate(before) if bounds != after[index]]
    faults_before, faults_after = _faults(marked, before), _faults(marked, after)
    count = sum(faults_before[index] for index in moved)
    return 2 * count >= len(moved) and 4 * sum(faults_after[index] for index in moved) < count


def _refuse_ragged(marked: Sequence[Marked], bounds: Sequence[Bounds | None]) -> None:
    """In some languages many names end inside a word, but in none do nearly all start there."""
    texts = [text for text in marked for _ in text.spans]
    ragged = [(text, pair) for text, pair in zip(texts, bounds, strict=True) if pair and _is_ragged(text.text, pair)]
    if len(ragged) < 3 or 4 * len(ragged) < 3 * len(texts):
        return
    if all(span.end <= len(_WORD_OR_SIGN.findall(text.text)) for text in marked for span in text.spans):
        cause = "they seem to count tokens"
    elif 4 * sum(_is_inside_word(text.text, start) for text, (start, _) in ragged) >= 3 * len(texts):
        cause = "they may count from 1, or the text has changed"
    else:
        return
    text, (start, end) = ragged[0]
    problem = f"most spans cut words, as {text.text[start:end]!r:.30} does: {cause}"
    raise text.source.error(text.line, f"{problem}; if they are right, add --offsets characters")


def _by_word_boundaries(
    marked: Sequence[Marked], first: Sequence[Bounds | None], second: Sequence[Bounds | None]
) -> str:
    """Between characters and UTF-16, when both fit: the wrong one cuts words in two."""
    texts = [text for text in marked for _ in text.spans]
    differing = [(text, a, b) for text, a, b in zip(texts, first, second, strict=True) if a and b and a != b]
    as_characters = sum(_is_ragged(text.text, bounds) for text, bounds, _ in differing)
    as_utf_16 = sum(_is_ragged(text.text, bounds) for text, _, bounds in differing)
    if 4 * min(as_characters, as_utf_16) < max(as_characters, as_utf_16):
        return CHARACTERS if as_characters < as_utf_16 else UTF_16
    text, *readings = differing[0]
    in_characters, in_utf_16 = (f"{text.text[slice(*bounds)]!r:.30}" for bounds in readings)
    raise text.source.error(
        text.line,
        f"a span after an emoji or rare character is {in_utf_16} if offsets count UTF-16 units, as doccano's do, and "
        f"{in_characters} if they count characters, as Python's do; "
        "choose with --offsets utf-16 or --offsets characters",
    )


def _ends_are_short(marked: Sequence[Marked], bounds: Sequence[Bounds | None]) -> bool:
    """Whether most spans stop inside a word, and none would if it were a character longer."""
    texts = [text.text for text in marked for _ in text.spans]
    cut = sum(_is_inside_word(text, pair[1]) for text, pair in zip(texts, bounds, strict=True) if pair)
    if cut < 2 or 2 * cut <= len(texts):
        return False
    longer = zip(texts, _all_bounds(marked, INCLUSIVE), strict=True)
    return all(pair and not _is_inside_word(text, pair[1]) for text, pair in longer)


def _is_ragged(text: str, bounds: Bounds) -> bool:
    start, end = bounds
    at_punctuation = text[start] in _CLAUSE_ENDS or text[end - 1] in _CLAUSE_ENDS
    return at_punctuation or _is_inside_word(text, start) or _is_inside_word(text, end)


def _is_inside_word(text: str, position: int) -> bool:
    around = text[max(position - 1, 0) : position + 1]
    return len(around) == 2 and around.isalnum() and not any(map(is_unspaced, around))


def _misfit(text: Marked, span: WrittenSpan, counting: str, fitting: Sequence[str]) -> CrfkitError:
    place = f"{span.start}-{span.end}"
    if bounds := _bounds(text._replace(spans=[span]), counting, check_quotes=False)[0]:
        problem = f"characters {place} are {text.text[slice(*bounds)]!r:.40}, not {span.quoted!r:.40}"
        return text.source.error(text.line, f"{problem}; correct the offsets, or the text that they count")
    problem = f"the span {place} is empty or outside the text of {len(text.text)} characters"
    if counting in (UTF_16, BYTES):
        problem += f", or with {DESCRIPTIONS[counting]} cuts a character in two"
    remedy = f"mend it, or if all spans are counted that way, add --offsets {fitting[0]}" if fitting else "mend it"
    return text.source.error(text.line, f"{problem}; {remedy}")
