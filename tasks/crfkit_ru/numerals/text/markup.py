"""SSML and HTML tags, Markdown and stress marks, which the rules must neither read nor trip over."""

import html
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from crfkit_ru.numerals.text.plain import SUPERSCRIPTS

BOUNDARY = "\u2029"  # stands for a tag that parts paragraphs or cells; no word agrees with one across it
_ATTRIBUTES = r"""(?:\s+[A-Za-z_:][-\w:.]*(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?)*+\s*"""
# The writer has told the engine how to say what is inside these, or it is no text at all.
_OPAQUE = rf"<(?P<opaque>say-as|phoneme|script|style|sub(?=\s+alias)){_ATTRIBUTES}>[\s\S]{{0,2000}}?</(?P=opaque)\s*>"
TAG = re.compile(
    rf"(?i:{_OPAQUE})|</?(?P<name>[A-Za-z][-A-Za-z0-9:]*){_ATTRIBUTES}/?>"
    r"|<!--[\s\S]{0,2000}?-->|<[?!][A-Za-z][^<>]*>|(?:sil ?)?<\[\w+]>"
)
_MARKUP = re.compile(
    rf"(?P<power><sup>[-−]?\d{{1,3}}</sup>)|(?P<tag>{TAG.pattern})"
    r"|(?P<entity>&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,9});)"
    r"|(?P<stress>(?<![\d+])\+(?=[аеёиоуыэюяАЕЁИОУЫЭЮЯ]))"
    r"|(?P<heading>^ {0,3}#{1,6} +)"
    r"|(?P<link>!?\[)(?=[^][\n]{0,300}]\([^\s()]*[/.#][^\s()]*\))|(?P<target>]\([^\s()]*[/.#][^\s()]*\))"
    r"|(?P<emphasis>\*{1,3}|_{1,3}|~~|`{1,3})",
    re.MULTILINE,
)
_MAY_HAVE_MARKUP = re.compile(r"[<&+#*_`~\]]").search
_RAISED = str.maketrans("0123456789", SUPERSCRIPTS)
_BLOCK = re.compile(
    r"speak|p|s|div|li|[uod]l|d[dt]|t[dhr]|table|h[1-6r]|title|body|blockquote|section|option"
).fullmatch
_SSML = re.compile(
    r"speak|p|s|w|token|break|emphasis|prosody|voice|audio|mark|lang|desc|lexicon|lookup|meta|metadata|speaker|\w+:.+"
).fullmatch


class Kind(Enum):
    SSML = auto()
    HTML = auto()
    MARKDOWN = auto()
    ENTITY = auto()
    POWER = auto()  # <sup>2</sup>
    STRESS = auto()


class Mark(NamedTuple):
    """A piece of markup, and what the rules see in its place."""

    start: int
    end: int
    kind: Kind
    seen_as: str = ""


def find_markup(text: str) -> list[Mark]:
    """The markup of a text, in order."""
    if not _MAY_HAVE_MARKUP(text):
        return []
    marks, emphases = [], []
    for found in _MARKUP.finditer(text):
        if found["emphasis"]:
            emphases.append(found)
        elif mark := _mark(found):
            marks.append(mark)
    return sorted([*marks, *_paired(emphases)])


def _mark(found: re.Match[str]) -> Mark | None:
    start, end = found.span()
    if found["power"]:
        return Mark(start, end, Kind.POWER, found[0][len("<sup>") : -len("</sup>")].translate(_RAISED))
    if found["tag"]:
        return _tag(found)
    if found["entity"]:
        character = html.unescape(found[0])
        return Mark(start, end, Kind.ENTITY, character) if len(character) == 1 else None
    return Mark(start, end, Kind.STRESS if found["stress"] else Kind.MARKDOWN)


def _tag(found: re.Match[str]) -> Mark:
    text, (start, end), name = found.string, found.span(), (found["name"] or "").lower()
    is_html = not _SSML(name) if name else found[0].lower().startswith(("<!", "<script", "<style"))
    if found["opaque"]:
        seen_as = " " if is_html else "\ufffc"
    elif _BLOCK(name):
        seen_as = f"{BOUNDARY}\n"
    elif name == "br":
        seen_as = "\n"
    else:
        # A pause parts two numbers, and two words, though they still agree.
        is_pause = not name or found[0].endswith("/>")
        before, after = text[max(0, start - 2) : start].rstrip()[-1:], text[end : end + 2].lstrip()[:1]
        touches = text[start - 1 : start].isalnum() and text[end : end + 1].isalnum()
        parts_numbers = is_pause and before.isdigit() and after.isdigit()
        seen_as = f"{BOUNDARY}\n" if parts_numbers else " " * (is_pause and touches)
    return Mark(start, end, Kind.HTML if is_html else Kind.SSML, seen_as)


def _paired(runs: list[re.Match[str]]) -> Iterator[Mark]:
    """Runs of *, _, ~ or ` that open and close a stretch of one line. Others are signs, as in 2*3 and *1234."""
    opened: dict[str, re.Match[str]] = {}
    for run in runs:
        text, (start, end) = run.string, run.span()
        before, after = text[max(0, start - 1) : start], text[end : end + 1]
        opener = opened.get(run[0])
        if opener and before.strip() and not after.isalnum() and "\n\n" not in text[opener.end() : start]:
            del opened[run[0]]
            yield Mark(*opener.span(), Kind.MARKDOWN)
            yield Mark(start, end, Kind.MARKDOWN)
        elif after.strip() and not before.isalnum() and run[0] != "```":
            opened[run[0]] = run
        elif run[0] == "```" or (run[0] == "**" and not (before.isalnum() and after.isalnum())):
            yield Mark(start, end, Kind.MARKDOWN)  # its other half is on another line


def without_markup(text: str, marks: list[Mark]) -> tuple[str, list[int]]:
    """The text that is left, and where each of its characters, then its end, lies in the original."""
    pieces: list[str] = []
    places: list[int] = []
    position = 0
    for start, end, _, seen_as in marks:
        pieces += [text[position:start], seen_as]
        places += [*range(position, start), *[start] * len(seen_as)]
        # The spaces on both sides of a tag count as one.
        is_between_spaces = not seen_as and places and text[places[-1]] == " " and text.startswith(" ", end)
        position = end + bool(is_between_spaces)
    return "".join([*pieces, text[position:]]), [*places, *range(position, len(text) + 1)]
