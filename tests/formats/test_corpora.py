"""Real corpora give the counts that their publishers state."""

import tarfile

import pytest

from crfkit import Source, formats
from crfkit.formats.audit import audit


@pytest.mark.parametrize(
    ("path", "sentences", "tokens", "labels"),
    [
        ("en/conll2000/test.txt.gz", 2012, 47377, 19),
        ("ru/np-chunks/train.tsv", 5234, 75406, 3),
        ("ru/ud-gsd/ru_gsd-ud-dev.conllu", 579, 11709, 404),
        ("ru/ud-taiga-2.7/ru_taiga-ud-train.conllu.gz", 3138, 43557, 581),
        ("zh/uner/zh_gsdsimp-ud-dev.iob2.gz", 500, 12663, 7),
        ("zh/resume/dev.char.bmes", 463, 13890, 26),
    ],
)
def test_counts(shared, path, sentences, tokens, labels):
    corpus = formats.read(Source(shared / "data" / path, columns="label=upos+feats" if "conllu" in path else None))
    found = len(corpus), sum(map(len, corpus)), len({label for row in corpus for label in row.labels})
    assert found == (sentences, tokens, labels)


def test_a_treebank_is_written_back_byte_for_byte(shared, tmp_path):
    path = shared / "data/ru/ud-poetry/ru_poetry-ud-dev.conllu"
    formats.write(formats.read(path), tmp_path / "out", format="conllu")
    assert (tmp_path / "out").read_bytes() == path.read_bytes()


@pytest.mark.filterwarnings("ignore::crfkit.CrfkitWarning")
def test_nerel(shared, tmp_path):
    with tarfile.open(shared / "data/ru/nerel/NEREL-v1.1.tar.gz") as archive:
        archive.extractall(tmp_path, [member for member in archive if "/dev/" in member.name], filter="data")
    corpus = formats.read(Source(tmp_path / "NEREL-v1.1/dev", span_types="DATE,TIME"))
    assert sum(len(sentence.spans) for sentence in corpus) == 536


def test_weibo_has_its_known_faults(shared):
    paths = [shared / f"data/zh/weibo/weiboNER_2nd_conll.{split}" for split in ("train", "test")]
    train, test = audit([(path.suffix, formats.read(path)) for path in paths])
    assert test.overlap == {".train": 40}
    assert [len(file.findings["ill-formed spans"]) for file in (train, test)] == [10, 4]
