import pytest

from crfkit import Source, formats
from crfkit.data.schemes import find_chunks
from crfkit.formats.reading import read_for_tagging
from crfkit.formats.standoff import Text


@pytest.fixture
def save(tmp_path):
    def save_as_source(text, name="corpus.txt", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Source(tmp_path / name, **options)

    return save_as_source


@pytest.fixture
def read(save):
    """Save a text under a name, and read it."""
    return lambda *args, **options: formats.read(save(*args, **options))


@pytest.fixture
def pairs(read):
    """The same, as a list of "token/label token/label" strings."""

    def spelled(*args, **options):
        return [" ".join(map("{}/{}".format, row.tokens, row.labels)) for row in read(*args, **options)]

    return spelled


@pytest.fixture
def spans(read):
    """The same, as a list of "text/TYPE" strings, with the tokens of a span joined."""

    def spelled(*args, **options):
        return [
            f"{''.join(sentence.tokens[start:end])}/{span_type}"
            for sentence in read(*args, **options)
            for start, end, span_type in find_chunks(sentence.labels)
        ]

    return spelled


@pytest.fixture
def to_tag(save):
    """What a tagger is given of a file: texts, or lists of tokens."""

    def inputs(text, name="corpus.txt", model=None, **options):
        items = read_for_tagging(save(text, name, **options), **(model or {}))
        return [item.text if isinstance(item, Text) else item.tokens for item in items]

    return inputs
