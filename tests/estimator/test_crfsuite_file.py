"""The files that crfkit writes are CRFsuite's own, and CRFsuite answers with them as crfkit does."""

import random
import struct

import numpy as np
import pycrfsuite
import pytest
import sklearn_crfsuite

from crfkit import CrfkitError
from crfkit.estimator import CRF, crfsuite_file
from feature_dicts import X_TEST, X, Y


@pytest.fixture(scope="module")
def peer_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("peer") / "model.crfsuite"
    sklearn_crfsuite.CRF(c1=0.1, model_filename=str(path)).fit(X, Y)
    return path


def exported(crf, tmp_path):
    crf.export_crfsuite(tmp_path / "exported")
    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "exported"))
    return tagger


def test_a_file_is_written_back_byte_for_byte_but_for_rounding(peer_file):
    expected = bytearray(peer_file.read_bytes())
    (count,) = struct.unpack_from("<I", expected, 56)
    weights = np.ndarray(count, "<f8", expected, offset=72, strides=20)
    weights[:] = weights.astype(np.float32)
    assert crfsuite_file.write(crfsuite_file.read(peer_file.read_bytes())) == expected


@pytest.mark.parametrize("parameters", [{}, {"c1": 1.0}, {"algorithm": "adagrad", "all_possible_states": True}])
def test_crfsuite_gives_the_same_tags_and_marginals(parameters, tmp_path):
    crf = CRF(**parameters).fit(X, Y)
    tagger = exported(crf, tmp_path)
    assert tagger.info().state_features == pytest.approx(crf.state_features_, abs=1e-6)
    for xseq in X_TEST:
        assert tagger.tag(xseq) == crf.predict_single(xseq)
        for position, marginals in enumerate(crf.predict_marginals_single(xseq)):
            assert {label: tagger.marginal(label, position) for label in marginals} == pytest.approx(
                marginals, abs=1e-5
            )


def test_crfsuite_finds_names_of_every_length_and_kind(tmp_path):
    rng = random.Random(0)
    names = {"".join(rng.choices("ab:\n я好🙂", k=rng.randint(1, 40))) for _ in range(2000)}
    names = [*sorted(names), *("x" * length for length in range(40)), "long" * 1000, b"latin \xe9"]
    xseqs, yseqs = [[[name]] for name in names], [[rng.choice(["A", "я", "好 "])] for _ in names]
    tagger = exported(CRF(c2=0.1).fit(xseqs, yseqs), tmp_path)
    assert list(map(tagger.tag, xseqs)) == yseqs
    assert list(CRF(model_filename=tmp_path / "exported").predict(xseqs)) == yseqs


def test_a_model_without_attributes_or_without_any_weight(tmp_path):
    assert exported(CRF().fit([[{}, {}]], [["A", "B"]]), tmp_path).tag([{"new": 1}, {}]) == ["A", "B"]
    assert exported(CRF().fit([[{"a": 1}]], [["A"]]), tmp_path).tag([{"a": 1}]) == ["A"]
    assert CRF(model_filename=tmp_path / "exported").classes_ == ["A"]


@pytest.mark.parametrize(
    ("attribute", "label", "message"),
    [("a\0b", "A", "attribute .* a NUL"), ("a", "A\0", "label .* a NUL"), ("\ud83d", "A", "half a surrogate pair")],
)
def test_a_name_that_the_format_cannot_hold_is_refused(attribute, label, message, tmp_path):
    with pytest.raises(CrfkitError, match=message):
        CRF().fit([[[attribute], ["other"]]], [[label, "B"]]).export_crfsuite(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_model_past_the_size_of_the_format_is_refused(peer_file, tmp_path, monkeypatch):
    monkeypatch.setattr(crfsuite_file, "MAX_BYTES", 1000)
    with pytest.raises(CrfkitError, match="4 GB"):
        CRF(model_filename=peer_file).export_crfsuite(tmp_path / "model")


def test_a_damaged_crfsuite_model_gives_an_error_or_a_model(peer_file, tmp_path):
    content, path, rng = peer_file.read_bytes(), tmp_path / "damaged", random.Random(0)
    for size in (4, 47, 48, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:size])
        with pytest.raises(CrfkitError, match="cut short"):
            CRF(model_filename=path).predict(X)
    refused = 0
    for place in [*range(4, 80), *rng.sample(range(len(content)), 20)]:
        path.write_bytes(content[:place] + b"\xf7" + content[place + 1 :])
        try:
            assert len(CRF(model_filename=path).predict_single(X[0])) == len(X[0])
        except CrfkitError:
            refused += 1
    assert refused > 30
