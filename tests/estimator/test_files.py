"""The estimator's file loses no model, and carries nothing from one fold to the next."""

import gc
import multiprocessing
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pycrfsuite
import pytest
import sklearn_crfsuite
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score

from crfkit import CrfkitError, CrfkitWarning
from crfkit.estimator import CRF

X = [[{"w": word} for word in words] for words in ["abc", "ba", "cab"] * 4]
Y = [[item["w"].upper() for item in xseq] for xseq in X]
# Each token has a feature of its own, so only a model that has seen a sequence can label it.
X_UNIQUE = [[{"id": f"{number}.{position}"} for position in range(5)] for number in range(40)]
Y_RANDOM = [random.Random(number).choices("AB", k=5) for number in range(40)]


def labels_in_crfsuite(path):
    with pycrfsuite.Tagger().open(str(path)) as tagger:
        return tagger.labels()


def test_a_damaged_model_is_refused(tmp_path):
    path = tmp_path / "model"
    CRF(model_filename=path).fit(X, Y)
    content = path.read_bytes()
    for damaged in (b"", content[:10], content[:40], content[:-1], content[:-1] + bytes([content[-1] ^ 1])):
        path.write_bytes(damaged)
        with pytest.raises(CrfkitError, match=r"model: .*cut short"):
            CRF(model_filename=path).predict(X)
    path.write_bytes(content.replace(b" 1\n", b" 2\n", 1))
    with pytest.raises(CrfkitError, match="format 2"):
        CRF(model_filename=path).predict(X)


def test_a_failed_fit_keeps_the_model(tmp_path):
    crf = CRF(model_filename=tmp_path / "model", warm_start=True).fit(X, Y)
    with pytest.raises(CrfkitError):
        crf.fit([[{"w": "new"}], [{}]], [["N"], [1]])
    assert crf.classes_ == ["A", "B", "C"]
    assert crf.score(X, Y) == CRF(model_filename=tmp_path / "model").score(X, Y) == 1


@pytest.mark.parametrize("name", ["model", "model.crfsuite"])
def test_saves_and_loads_side_by_side(tmp_path, name):
    path = tmp_path / name
    CRF(model_filename=path).fit(X, Y)

    def save_then_load(number):
        CRF(model_filename=path, max_iterations=1).fit([[["a"], ["b"]]], [["A", str(number)]])
        return CRF(model_filename=path).classes_

    with ThreadPoolExecutor(4) as pool:
        assert all(first == "A" and second.isdigit() for first, second in pool.map(save_then_load, range(40)))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_processes_save_side_by_side(tmp_path):
    crf, path = CRF().fit(X, Y), tmp_path / "model"

    def save_then_load():
        for _ in range(30):
            crf.export_crfsuite(path)
            assert CRF(model_filename=path).classes_ == crf.classes_

    processes = [multiprocessing.get_context("fork").Process(target=save_then_load) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 3
    assert list(tmp_path.iterdir()) == [path]


def test_an_empty_file_is_a_place_for_a_model(tmp_path):
    (path := tmp_path / "model").touch()
    assert CRF(model_filename=path).classes_ is None
    assert CRF(model_filename=path, warm_start=True).fit(X, Y).score(X, Y) == 1


@pytest.mark.parametrize("warm_start", [False, True])
def test_a_crfsuite_file_stays_one(tmp_path, warm_start):
    path = tmp_path / "deployed.bin"
    sklearn_crfsuite.CRF(model_filename=str(path)).fit(X, Y)
    crf = CRF(model_filename=path, warm_start=warm_start).fit([[{"w": "a"}, {"w": "d"}]], [["A", "D"]])
    assert labels_in_crfsuite(path) == (["A", "B", "C", "D"] if warm_start else ["A", "D"])
    assert crf.size_ == path.stat().st_size


def test_a_model_that_a_crfsuite_file_cannot_hold_costs_neither_model(tmp_path):
    crf = CRF(model_filename=tmp_path / "new.crfsuite").fit(X, Y)
    with pytest.raises(CrfkitError, match="a NUL"):
        crf.fit([[["a\0"], ["b"]]], [["M", "N"]])
    assert labels_in_crfsuite(tmp_path / "new.crfsuite") == ["A", "B", "C"]
    assert crf.classes_ == ["M", "N"]


@pytest.mark.parametrize("fitted_before", [False, True])
def test_no_fold_starts_from_the_file_or_replaces_it(tmp_path, fitted_before):
    crf = CRF(c2=0.01, warm_start=True, model_filename=tmp_path / "model")
    if fitted_before:
        assert crf.fit(X_UNIQUE, Y_RANDOM).score(X_UNIQUE, Y_RANDOM) == 1
    before = [file.read_bytes() for file in tmp_path.iterdir()]
    with pytest.warns(CrfkitWarning, match="use start_from"):
        scores = cross_val_score(crf, X_UNIQUE, Y_RANDOM, cv=3)
        sent_to_a_worker = pickle.loads(pickle.dumps(clone(crf))).fit(X, Y)
    assert list(scores) == list(cross_val_score(CRF(c2=0.01), X_UNIQUE, Y_RANDOM, cv=3))
    assert sent_to_a_worker.state_features_ == CRF(c2=0.01).fit(X, Y).state_features_
    assert [file.read_bytes() for file in tmp_path.iterdir()] == before


def test_every_fold_starts_from_start_from(tmp_path):
    base = tmp_path / "base"
    CRF(model_filename=base).fit([[{"w": "z"}, {"w": "y"}]] * 5, [["Z", "Y"]] * 5)
    crf = CRF(start_from=base, model_filename=tmp_path / "best")
    search = GridSearchCV(crf, {"c2": [0.01]}, cv=3).fit(X_UNIQUE, Y_RANDOM)
    assert search.best_score_ < 0.7
    assert CRF(model_filename=tmp_path / "best").classes_[:2] == ["Z", "Y"]
    assert CRF(model_filename=base).classes_ == ["Z", "Y"]
    # The winner wrote the file, so it may update it.
    search.best_estimator_.set_params(warm_start=True).fit(X, Y)
    assert "C" in CRF(model_filename=tmp_path / "best").classes_
    with pytest.raises(CrfkitError, match="both start_from and model_filename"):
        CRF(start_from=base, model_filename=str(base)).fit(X, Y)


@pytest.mark.parametrize("keep_tempfiles", [False, True])
def test_modelfile_names_a_crfsuite_file(keep_tempfiles):
    crf = CRF(keep_tempfiles=keep_tempfiles)
    assert crf.modelfile.name is None
    path = Path(crf.fit(X, Y).modelfile.name)
    assert labels_in_crfsuite(path) == ["A", "B", "C"]
    del crf
    gc.collect(0)
    assert path.exists() == keep_tempfiles
    path.unlink(missing_ok=True)
