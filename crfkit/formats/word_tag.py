"""A sentence a line, as `word/TAG` items: NLTK's tagged corpora, and People's Daily with its `[...]nt` compounds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from crfkit.data.record import Record
from crfkit.data.schemes import Chunk, spell_chunks
from crfkit.data.sentence import Sentence
from crfkit.formats.cells import Annotations
from crfkit.formats.evidence.column import span_label
from crfkit.formats.evidence.names import given_roles
from crfkit.formats.source import Lines, Sample, Source

_LINE_ID = re.compile(
    r"\s*([0-9]{8}-[0-9]{2}-[0-9]{3}-[0-9]{3})/m(?!\S)"
)  # People's Daily: date, page, article, paragraph
_COMPOUND_END = re.compile(r"(.+/\w+)\]/?([A-Za-z_]+)")
_PINYIN = re.compile(r"(?<=.)\{[a-z]+[0-9]\}$")
_PLAIN_TAG = re.compile(
    r"[A-ZА-ЯЁ][^a-zа-яё]*(?:[|=,].*)?|[A-Za-z]{1,4}[0-9$*]{0,2}(?:[-+][a-z$*]{1,4})*|[^\w\s]{1,2}|-[A-Z]+-"
)
_NAME_TAGS = ("nr", "ns", "nt", "nz")  # people, places, organisations and other proper names


class _Item(NamedTuple):
    word: str
    tags: list[str]
    opens: bool  # a compound
    closes: str | None  # a compound, with this tag


def find_separator(lines: Sequence[str]) -> str | None:
    """What joins each word to its tag, if nearly all items are so made: a slash, an underscore or a bar."""
    items = [item for line in lines for item in line.split()][:5000]
    for separator in "/_|":
        tags = [parts[2] for item in items if (parts := _unbracketed(item)[0].rpartition(separator))[0]]
        tags = [tag for tag in tags if span_label(tag) or _PLAIN_TAG.fullmatch(tag)]
        tags = [tag for tag in tags if separator == "/" or not tag.islower()]
        if len(items) > 1 and len(tags) >= 0.9 * len(items) and any(tag[0].isalpha() for tag in tags):
            return separator
    return None


def read_word_tag(source: Source, sample: Sample, lines: Lines, labelled: bool) -> Iterator[Sentence]:
    roles = given_roles(source)
    if source.columns and roles not in ({"label": "tag"}, {"label": "entity"}):
        raise source.error(
            None, "word/TAG lines have no columns; for names in place of tags, give --columns label=entity"
        )
    wants_names = roles.get("label") == "entity"
    filled = [line for _, line in sample if line.strip()]
    separator = find_separator(filled) or "/"
    items = [item for line in filled for item in line.split()]
    # As in word/POS/chunk, every item may have several tags.
    tag_count = max(min((item[1:].count(separator) for item in items), default=1), 1) if len(items) > 2 else 1
    is_vertical = len(items) == len(filled) > 1
    annotations = Annotations(source)
    record = Record("word-tag", f"word{separator}TAG lines" + ", names from the tags nr, ns, nt and nz" * wants_names)
    for number, line in _paragraphs(lines) if is_vertical else lines:
        line_id = _LINE_ID.match(line)
        words = line[line_id.end() if line_id else 0 :].split()
        parsed = [_item(source, number, word, separator, tag_count) for word in words]
        if not parsed:
            continue
        tags = _name_labels(parsed) if wants_names else [item.tags[-1] for item in parsed]
        labels = [
            tag if tag == "?" == item.word else annotations.parse(tag, number)
            for tag, item in zip(tags, parsed, strict=True)
        ]
        yield Sentence(
            [item.word for item in parsed],
            labels if labelled else None,
            columns={str(index + 1): [item.tags[index] for item in parsed] for index in range(tag_count - 1)},
            origin=source.origin(number),
            record=record,
        )
    annotations.check_names_were_used()


def _paragraphs(lines: Lines) -> Lines:
    """With an item a line, blank lines end the sentences."""
    for is_filled, group in groupby(lines, lambda pair: bool(pair[1].strip())):
        if is_filled:
            numbers, items = zip(*group, strict=True)
            yield numbers[0], " ".join(items)


def _unbracketed(item: str) -> tuple[str, bool, str | None]:
    opens = item.startswith("[") and item[1:2] not in "/_|"
    end = _COMPOUND_END.fullmatch(item) if "]" in item else None
    return (end[1] if end else item)[opens:], opens, end[2] if end else None


def _item(source: Source, line: int, item: str, separator: str, tag_count: int) -> _Item:
    bare, opens, closes = _unbracketed(item)
    word, *tags = bare.rsplit(separator, tag_count)
    if not word or len(tags) < tag_count or not all(tags):
        raise source.error(
            line, f"expected word{f'{separator}TAG' * tag_count}, but got {item!r:.40}; give each word its tag"
        )
    return _Item(_PINYIN.sub("", word).replace("\\/", "/"), tags, opens, closes)


def _name_labels(items: Iterable[_Item]) -> list[str]:
    """A compound is one name. People's Daily also writes a surname and the given name after it as two words."""
    chunks: list[Chunk] = []
    compound_start = None
    after_surname = False
    position = -1
    for position, item in enumerate(items):
        kind = (item.closes or item.tags[-1]).lower()[:2]
        start = position - 1 if after_surname and kind == "nr" else position
        if item.opens:
            compound_start = position
        if item.closes and compound_start is not None and kind in _NAME_TAGS:
            start = compound_start
        if kind in _NAME_TAGS:
            while chunks and chunks[-1].start >= start:
                chunks.pop()
            chunks.append(Chunk(start, position + 1, kind))
        after_surname = kind == "nr" and start == position and (len(item.word) == 1 or item.tags[-1] == "nrf")
    return spell_chunks(chunks, position + 1, "BIO")
