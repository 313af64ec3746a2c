"""Packages that are built on python-crfsuite work on crfkit, and their models move both ways."""

import pycrfsuite
import pytest
import sklearn_crfsuite

from crfkit import crfsuite
from feature_dicts import X_TEST, X, Y
from toy import NAMES

ADDRESSES = [
    "1420 N. Orchard Lane Apt 3B, Dayton, OH 45402",
    "PO Box 77, Elko NV 89801-0077",
    "Corner of 5th Ave & W Pine Street",
    "Harbor Tower Suite 1900, 12 1/2 Dock Rd South, Portland Maine",
    "Tulsa",
]


def test_nltk_trains_and_tags(tmp_path, monkeypatch):
    crf = pytest.importorskip("nltk.tag.crf")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])  # NLTK opens files only under these folders
    corpus = [list(zip(tokens, labels, strict=True)) for tokens, labels in NAMES]
    sentences = [tokens for tokens, _ in NAMES] + [["Greta", "Olsen", "moved", "to", "Bergen", "in", "2001", "."]]
    peer = crf.CRFTagger(training_opt={"c2": 0.1})
    peer.train(corpus, str(tmp_path / "peer"))
    expected = peer.tag_sents(sentences)
    monkeypatch.setattr(crf, "pycrfsuite", crfsuite)
    ours = crf.CRFTagger(training_opt={"c2": 0.1})
    ours.train(corpus, str(tmp_path / "ours"))
    peer.set_model_file(str(tmp_path / "ours"))
    assert isinstance(ours._tagger, crfsuite.Tagger) and isinstance(peer._tagger, pycrfsuite.Tagger)
    assert ours.tag_sents(sentences) == peer.tag_sents(sentences) == expected


def test_usaddress_parses_with_its_own_model_and_with_a_retrained_one(tmp_path, monkeypatch):
    usaddress = pytest.importorskip("usaddress")
    expected = list(map(usaddress.parse, ADDRESSES))
    trainer = crfsuite.Trainer(params={"c1": 0.1, "c2": 0.01, "feature.minfreq": 0}, verbose=False)
    for parsed in expected:
        tokens, labels = zip(*parsed, strict=True)
        trainer.append(usaddress.tokens2features(list(tokens)), labels)
    trainer.train(tmp_path / "retrained")
    for module, path in [(crfsuite, usaddress.MODEL_PATH), (pycrfsuite, str(tmp_path / "retrained"))]:
        with module.Tagger().open(path) as tagger:
            monkeypatch.setattr(usaddress, "TAGGER", tagger)
            assert list(map(usaddress.parse, ADDRESSES)) == expected


def test_sklearn_crfsuite_runs_on_it(monkeypatch):
    expected = sklearn_crfsuite.CRF().fit(X, Y)
    labels, weights = list(expected.predict(X_TEST)), expected.state_features_
    monkeypatch.setattr(sklearn_crfsuite.estimator, "pycrfsuite", crfsuite)
    crf = sklearn_crfsuite.CRF(trainer_cls=crfsuite.Trainer).fit(X, Y)
    assert list(crf.predict(X_TEST)) == labels
    assert crf.state_features_ == pytest.approx(weights, abs=5e-3)
