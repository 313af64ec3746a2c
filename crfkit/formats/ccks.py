"""The clinical corpora of CCKS 2017 and 2018: `NAME.txtoriginal.txt` has a text, and `NAME.txt` an entity a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from crfkit.data.record import Record
from crfkit.formats.evidence.offsets import DESCRIPTIONS, Marked, WrittenSpan, find_counting, locate
from crfkit.formats.source import Source
from crfkit.formats.standoff import Text, typed_text

_TEXT_ENDING = "original.txt"
_ENTITY = re.compile(r"(.+?)\s+([0-9]{1,9})\s+([0-9]{1,9})\s+(\S+)")


def ccks_texts(path: Path) -> list[Path]:
    """The texts in a folder and below it, or the text of the pair that a file belongs to."""
    if path.is_dir():
        return sorted(text for pattern in ("", "*/") for text in path.glob(f"{pattern}[!.]*.txt{_TEXT_ENDING}"))
    if path.suffix != ".txt" or len(path.name.encode(errors="replace")) > 240:  # a longer name could not exist
        return []
    text = path if path.name.endswith(f".txt{_TEXT_ENDING}") else path.with_name(path.name + _TEXT_ENDING)
    return [text] if text.is_file() else []


def read_ccks(source: Source, labelled: bool) -> Iterator[Text]:
    paths = ccks_texts(source.path) if source.path else []
    if not paths:
        raise source.error(None, f"there is no NAME.txt{_TEXT_ENDING} here; give a folder that has some")
    documents = [_document(source, path, labelled) for path in paths]
    counting = find_counting(documents)
    reading = ", ".join(["CCKS", *filter(None, [DESCRIPTIONS.get(counting or "")])])
    for path, document in zip(paths, documents, strict=True):
        record = Record("ccks", reading, fields={"document": path.name.partition(".")[0]})
        text = Text(document.text, source.at(path).origin(1), record=record)
        yield typed_text(text, locate(document, counting), source)


def _document(source: Source, path: Path, labelled: bool) -> Marked:
    text = "".join(line for _, line in source.at(path).lines(keep_ends=True, may_be_empty=True))
    entities = source.at(path.with_name(path.name.removesuffix(_TEXT_ENDING)))
    spans = []
    for number, line in entities.lines(may_be_empty=True) if labelled else ():
        if match := _ENTITY.fullmatch(line.strip()[:2000]):
            spans.append(WrittenSpan(int(match[2]), int(match[3]), match[4], match[1]))
        elif line.strip():
            raise entities.error(number, f"expected an entity's text, start, end and type, but got {line!r:.60}")
    return Marked(entities, 1, text, spans)
