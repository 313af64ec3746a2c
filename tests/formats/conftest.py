import pytest

from crfkit import Source, formats


@pytest.fixture
def read(tmp_path):
    """Save a text under a name, and read it."""

    def save_and_read(text, name="corpus.txt", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return formats.read(Source(tmp_path / name, **options))

    return save_and_read


@pytest.fixture
def pairs(read):
    """The same, as a list of "token/label token/label" strings."""

    def spelled(*args, **options):
        return [" ".join(map("{}/{}".format, own.tokens, own.labels)) for own in read(*args, **options)]

    return spelled
