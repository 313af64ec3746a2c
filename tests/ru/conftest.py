from functools import cache

import pytest

from crfkit import Tagger


@pytest.fixture(scope="session")
def ready():
    return cache(Tagger.load)


@pytest.fixture
def corpora(shared, monkeypatch):
    monkeypatch.setenv("CRFKIT_DATA", str(shared / "data"))
    return shared / "data" / "ru"


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def treebank(file):
    """A CoNLL-U file from rows of form, UPOS, features, head and relation."""

    def write(*rows):
        cells = (row.split() for row in rows)
        lines = (f"{at}\t{a}\t_\t{b}\t_\t{c}\t{d}\t{e}\t_\t_\n" for at, (a, b, c, d, e) in enumerate(cells, 1))
        return file("trees.conllu", "".join(lines))

    return write
