"""On the real corpora. The floors are a little under what the ready models score."""

import pytest

from crfkit import CrfkitError, Source, formats
from crfkit_ru import datasets
from crfkit_ru.chunks.task import RuChunks
from crfkit_ru.morph.learning import gsd_third, load


def test_trees_give_the_published_chunk_files(corpora):
    splits = load(RuChunks(keep_whole=False), "treebanks")
    for name in ("train", "dev", "test"):
        published = formats.read(Source(corpora / "np-chunks" / f"{name}.tsv"))
        derived = getattr(splits, name)
        assert [list(sentence.labels) for sentence in derived] == [list(sentence.labels) for sentence in published]


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("ru_morph", {"accuracy": 0.86, "lemma_accuracy": 0.95, "candidate_recall": 0.98}),
        ("ru_chunks", {"f1": 0.85}),
    ],
)
def test_ready_models_on_taigas_dev(corpora, ready, name, floors):
    scores = ready(name).evaluate(datasets.TAIGA_DEV.fetch())
    assert {key: scores[key] for key, floor in floors.items() if scores[key] < floor} == {}


def test_ru_pos_on_the_third_of_gsd_that_it_did_not_see(corpora, ready):
    assert ready("ru_pos").evaluate(gsd_third(ready("ru_pos").task))["accuracy"] > 0.96


def test_nerel_is_checked_and_unpacked(corpora):
    with datasets.nerel_folder() as folder:
        assert len(list((folder / "dev").glob("*.ann"))) == 94


def test_a_cut_archive_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("CRFKIT_DATA", str(tmp_path))
    (archive := tmp_path / datasets.NEREL.path).parent.mkdir(parents=True)
    archive.write_bytes(b"\x1f\x8b\x08")
    with pytest.raises(CrfkitError, match="not a whole archive"), datasets.nerel_folder():
        pass
