"""Text with spaces between its words, as a corpus for word segmentation."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from crfkit.data.record import Record
from crfkit.data.schemes import Chunk, spell_chunks
from crfkit.data.sentence import Sentence
from crfkit.formats.request import Request
from crfkit.formats.source import Lines, Source
from crfkit.formats.standoff import align

_RECORD = Record("segmented", "segmented text, a span for each word")


def read_segmented(source: Source, lines: Lines, request: Request) -> Iterator[Sentence]:
    """Each word is cut as the task cuts raw text. The text keeps no spaces, which would give the words away."""
    pieces: dict[str, list[str]] = {}
    for number, line in lines:
        words = line.split()
        for word in words:
            if word not in pieces:
                pieces[word] = [token for sentence in request.split(word) for token in sentence.tokens]
        tokens = [token for word in words for token in pieces[word]]
        if not tokens:
            continue
        bounds = accumulate((len(pieces[word]) for word in words if pieces[word]), initial=0)
        labels = spell_chunks((Chunk(start, end, "") for start, end in pairwise(bounds)), len(tokens), "BMES")
        text = "".join(tokens)
        yield Sentence(
            tokens,
            labels if request.labelled else None,
            text=text,
            offsets=align(tokens, text),
            origin=source.origin(number),
            record=_RECORD,
        )
