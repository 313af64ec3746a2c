"""The tagger answers as python-crfsuite's does."""

import pickle

import pycrfsuite
import pytest
import sklearn_crfsuite

from crfkit import CrfkitError, crfsuite
from crfkit.estimator import CRF
from feature_dicts import X_TEST, X, Y


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Exported again, so that both taggers see weights of the same precision."""
    path = tmp_path_factory.mktemp("peer") / "model.crfsuite"
    sklearn_crfsuite.CRF(model_filename=str(path)).fit(X, Y)
    CRF(model_filename=path).export_crfsuite(path)
    return path


@pytest.fixture
def taggers(path):
    with crfsuite.Tagger().open(path) as ours, pycrfsuite.Tagger().open(str(path)) as theirs:
        yield ours, theirs


def test_same_tags_and_probabilities(taggers):
    ours, theirs = taggers
    assert ours.labels() == theirs.labels()
    for xseq in X_TEST:
        labels = ours.tag(crfsuite.ItemSequence(xseq))
        assert labels == theirs.tag(xseq) == ours.tag()
        for yseq in (labels, "O" * len(xseq)):
            assert ours.probability(yseq) == pytest.approx(theirs.probability(yseq), rel=1e-4)
        assert ours.marginal("B-X", len(xseq) - 1) == pytest.approx(theirs.marginal("B-X", len(xseq) - 1), rel=1e-4)
    assert ours.tag([]) == []


def test_same_info_and_dump(taggers, tmp_path, capsys):
    ours, theirs = taggers
    assert vars(ours.info()) == vars(theirs.info())
    (tmp_path / "ours").write_text("an older and longer dump " * 10_000)
    ours.dump(tmp_path / "ours")
    theirs.dump(str(tmp_path / "theirs"))
    ours.dump()
    texts = [(tmp_path / name).read_text(encoding="utf-8") for name in ("ours", "theirs")]
    assert texts[0] == texts[1] == capsys.readouterr().out


def test_the_current_sequence_is_a_copy(taggers):
    ours, _ = taggers
    xseq = [{"w": "a"}]
    ours.set(xseq)
    expected = ours.marginal("A", 0)
    ours.set(xseq)
    xseq[0]["w"] = "b"
    assert ours.marginal("A", 0) == expected


def test_no_answer_is_for_an_earlier_sequence_or_model(taggers, path):
    ours, _ = taggers
    ours.set(X[0])
    with pytest.raises(CrfkitError):
        ours.set([{"w": None}])
    with pytest.raises(CrfkitError, match="no sequence is set"):
        ours.tag()
    ours.set(X[0])
    ours.open_inmemory(path.read_bytes())
    with pytest.raises(CrfkitError, match="no sequence is set"):
        ours.marginal("O", 0)


def test_a_pickle_holds_the_model(taggers):
    ours, theirs = taggers
    assert pickle.loads(pickle.dumps(ours)).tag(X[0]) == theirs.tag(X[0])
    assert isinstance(pickle.loads(pickle.dumps(crfsuite.Tagger())), crfsuite.Tagger)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda tagger: tagger.open("no-such-model"), FileNotFoundError),
        (lambda tagger: tagger.open(__file__), ValueError),
        (lambda tagger: tagger.open_inmemory(b"lCRF"), ValueError),
        (lambda tagger: tagger.probability(["O"] * 9), ValueError),
        (lambda tagger: tagger.probability(["unknown"]), RuntimeError),
        (lambda tagger: tagger.marginal("unknown", 0), RuntimeError),
        (lambda tagger: tagger.marginal("O", 1), ValueError),
        (lambda tagger: tagger.close() or tagger.labels(), ValueError),
        (lambda tagger: tagger.close() or tagger.tag(), ValueError),
        (lambda tagger: tagger.close() or tagger.info(), RuntimeError),
    ],
)
def test_errors_are_of_the_same_kinds(taggers, call, error):
    for tagger in taggers:
        tagger.set([{"w": "a"}])
        with pytest.raises(error):
            call(tagger)
