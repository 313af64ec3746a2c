import pytest

from crfkit import CrfkitError, Source
from crfkit_ru.chunks.task import RuChunks


def chunks(path):
    [sentence] = RuChunks().read(Source(path))
    return "".join(label[0] for label in sentence.labels)


def test_a_chunk_takes_bare_genitives_but_no_preposition_or_conjunct(treebank):
    path = treebank(
        "Очень ADV _ 2 advmod",
        "старый ADJ _ 3 amod",
        "дом NOUN Case=Nom 0 root",
        "отца NOUN Case=Gen 3 nmod",
        "у ADP _ 6 case",
        "реки NOUN Case=Gen 3 nmod",
        "и CCONJ _ 8 cc",
        "сад NOUN Case=Nom 3 conj",
    )
    assert chunks(path) == "BIIIOBOB"


@pytest.mark.parametrize(
    ("heads", "message"), [("_ _", "HEAD is empty"), ("2 1", "run in a circle"), ("0 7", "a number from 0 to 2")]
)
def test_a_broken_tree_is_refused_with_its_line(treebank, heads, message):
    with pytest.raises(CrfkitError, match=f"trees.conllu:1.*{message}"):
        chunks(treebank(*(f"дом NOUN _ {head} nmod" for head in heads.split())))


def test_bio_files_keep_their_labels(file):
    assert chunks(file("own.tsv", "у\tO\nстарой\tB-NP\nреки\tI-NP\n")) == "OBI"
