"""Input on which other CRF packages are silently wrong gets the right answer or a clear error."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from crfkit import CrfkitError, CrfkitWarning
from crfkit.estimator import CRF, metrics
from crfkit.sparse.likelihood import NegativeLogLikelihood

ALGORITHMS = ["lbfgs", "l2sgd", "ap", "pa", "arow", "adagrad"]
X = [[{"w": word} for word in words] for words in ["abc", "ba", "cab"] * 4]
Y = [[item["w"].upper() for item in xseq] for xseq in X]


@pytest.fixture(scope="module")
def crf():
    return CRF().fit(X, Y)


def with_value(value):
    return [[item | {"value": value(n, item["w"])} for n, item in enumerate(xseq)] for xseq in X]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("value", [lambda *_: 1e4, lambda n, _: n * 1000, lambda n, _: 1.7e9 + n, lambda *_: 1e-30])
def test_an_extreme_value_does_not_spoil_the_model(algorithm, value):
    assert CRF(algorithm, max_iterations=40).fit(with_value(value), Y).score(with_value(value), Y) == 1


def test_a_large_value_reaches_the_optimum_of_an_unpenalised_feature():
    small, large = (
        CRF().fit(xseqs, Y) for xseqs in (with_value(lambda n, _: n * 1e2), with_value(lambda n, _: n * 1e6))
    )
    assert large.training_log_.last_iteration["loss"] == pytest.approx(small.training_log_.last_iteration["loss"], 1e-4)


def test_negative_values_count():
    xseqs, yseqs = [[{"v": -1.0}], [{"v": -0.001, "other": 1}]] * 9, [["low"], ["high"]] * 9
    mirrored = [[{**xseq[0], "v": -xseq[0]["v"]}] for xseq in xseqs]
    weight = CRF().fit(xseqs, yseqs).state_features_["v", "low"]
    assert weight < -0.5
    assert weight == pytest.approx(-CRF().fit(mirrored, yseqs).state_features_["v", "low"])


@pytest.mark.parametrize(
    ("xseqs", "yseqs", "message"),
    [
        (with_value(lambda n, _: np.nan if n == 2 else 1), Y, r"X\[0\]\[2\].*'value' is nan"),
        (with_value(lambda *_: np.inf), Y, "must be finite"),
        (with_value(lambda *_: 1e20), Y, "past the limit"),
        (X, Y[:-1], "X has 12 sequences but y has 11"),
        (iter(X[:-1]), iter(Y), "X ends after 11 sequences but y goes on"),
        (iter(X), iter(Y[:-1]), "y ends after 11"),
        (X, [Y[0], Y[0], *Y[2:]], r"X\[1\] has 2 items but y\[1\] has 3 labels"),
        ([], [], "no labelled token"),
        ([[]], [[]], "no labelled token"),
        (X[:1], [[None] * 3], "no labelled token"),
        ([["the", "cat"]], [["D", "N"]], r"X\[0\]\[0\]"),
        (["the cat"], [["D", "N"]], r"X\[0\] must be a list"),
        (X[0], Y[0], r"X\[0\] must be a list"),
        (X, None, "y must be a list"),
        (X[:1], ["B-PER"], "5 labels; in a string, each character is a label"),
        (pd.DataFrame({"features": X, "labels": Y}), Y, "a table of 2 columns"),
        (X[:1], [set("ABC")], r"y\[0\] must be a list"),
        ([{("a",), ("b",)}], [["A", "B"]], r"X\[0\] must be a list"),
        (X[:1], [["A", -1, "C"]], r"y\[0\]\[1\] is -1"),
        (X[:1], [["A", np.nan, "C"]], r"y\[0\]\[1\] is nan"),
        (X[:1], [["A", set(), "C"]], r"y\[0\]\[1\] is set"),
        ([[["f"]] * 6000], [list(map(str, range(6000)))], "labels are past the limit"),
    ],
)
def test_bad_data_is_refused(xseqs, yseqs, message):
    with pytest.raises(CrfkitError, match=message):
        CRF().fit(xseqs, yseqs)


def test_integer_labels_are_a_type_error_as_in_the_peer():
    with pytest.raises(TypeError):
        CRF().fit(X[:1], [[0, 1, 2]])


@pytest.mark.parametrize(
    ("parameters", "keywords", "message"),
    [
        ({"algorithm": "pa", "pa_type": 3}, {}, "pa_type must be at most 2"),
        ({"algorithm": "AROW", "variance": 0}, {}, "variance must be more than 0"),
        ({"algorithm": "ap", "max_iterations": 0}, {}, "at least 1"),
        ({"warm_start": "False"}, {}, "warm_start must be True or False"),
        ({"random_state": "seed"}, {}, "random_state"),
        ({"model_filename": 3}, {}, "the name of a file"),
        ({"model_filename": "."}, {}, "is a folder"),
        ({"start_from": "no-such-model"}, {}, "check start_from"),
        ({"algorithm": "adam"}, {}, "unknown algorithm 'adam'"),
        ({"algorithm": "l2sgd", "c1": 0.1}, {}, "'l2sgd' has no parameter c1"),
        ({"gamma": 1}, {}, "has no parameter gamma"),
        ({"c2": -1}, {}, "c2 must be at least 0"),
        ({"c1": np.nan}, {}, "c1 must be a finite number"),
        ({"max_iterations": 2.5}, {}, "a whole number"),
        ({"num_memories": 0}, {}, "at least 1"),
        ({"linesearch": "exact"}, {}, "MoreThuente"),
        ({"n_jobs": 0}, {}, "n_jobs"),
        ({"trainer_cls": object}, {}, "trainer_cls"),
        ({"model_filename": "no/such/folder/model"}, {}, "cannot save here"),
        ({}, {"X_dev": X}, "both X_dev and y_dev"),
        ({}, {"X_dev": X, "y_dev": Y[1:]}, "X_dev has 12"),
        ({}, {"sample_weight": [1]}, "each of the 12 sequences"),
        ({}, {"sample_weight": [-1] * 12}, "0 or more"),
        ({}, {"sample_weight": [0] * 12}, "the weight 0"),
    ],
)
def test_bad_parameters_are_refused(parameters, keywords, message):
    with pytest.raises(CrfkitError, match=message):
        CRF(**parameters).fit(X, Y, **keywords)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda crf: crf.predict([["a", "b"]]), r"X\[0\]\[0\]"),
        (lambda crf: crf.predict(X[0]), "must be a list"),
        (lambda crf: crf.predict([*X * 30, [{"w": np.nan}]]), r"X\[360\]\[0\]"),
        (lambda crf: crf.predict(pd.DataFrame({"w": ["a"], "v": ["b"]})), "a list of tables"),
        (lambda crf: crf.predict(pd.DataFrame({"w": ["a"]})), r"X\[0\] must be a list"),
        (lambda crf: crf.predict_single([pd.DataFrame(X[0])]), r"\[0\]"),
        (lambda crf: crf.predict_single(X), r"\[0\]"),
        (lambda crf: crf.predict_single(X[0], forced={-1: "A"}), "position -1"),
        (lambda crf: crf.predict_single(X[0], forced={0: "Z"}), "unknown label 'Z'"),
        (lambda crf: crf.predict_single(X[0], forced={0: set()}), "unknown label"),
        (lambda crf: crf.predict_single(X[0], forced=["A", None, None]), "maps positions to labels"),
        (lambda crf: crf.explain_single(X[0], [3]), "no position 3"),
        (lambda crf: crf.explain_single(X[0], 1), "a list of token positions"),
        (lambda crf: crf.explain_single(X[0] * 400), "past the limit"),
        (lambda crf: crf.predict_n_best_single(X[0], 2.5), "a whole number"),
        (lambda crf: crf.score(X[:1], [set("ABC")]), "a set has no order"),
        (lambda crf: crf.score(X[:1], Y[:1], [0]), "nothing to score"),
        (lambda crf: crf.predict_spans_single(X[0]), "plain tags"),
        (lambda crf: crf.score(X, Y[1:]), "11 true sequences but 12"),
        (lambda crf: metrics.flat_f1_score([["A"], ["A", "B"]], [["A", "A"], ["B"]]), "sequence 0 has 1 true"),
        (lambda crf: metrics.flat_accuracy_score(["B-X"], ["I-X"]), "do not flatten"),
    ],
)
def test_bad_questions_are_refused(crf, call, message):
    with pytest.raises(CrfkitError, match=message):
        call(crf)


def test_tables_give_what_lists_give():
    xseqs = [[item | {"first": True} if n == 0 else item for n, item in enumerate(xseq)] for xseq in X]
    crf = CRF().fit(xseqs, Y)
    corpus = pd.DataFrame({"features": xseqs, "labels": Y}, index=range(len(X), 0, -1))
    for tables, labels in [
        (list(map(pd.DataFrame, xseqs)), list(map(pd.Series, Y))),
        (list(map(pa.Table.from_pylist, xseqs)), list(map(pd.DataFrame, Y))),
        (corpus["features"], corpus["labels"]),
        (corpus[["features"]], corpus[["labels"]]),
        (list(map(np.array, xseqs)), list(map(np.array, Y))),
    ]:
        assert CRF().fit(tables, labels).state_features_ == crf.state_features_
        assert list(crf.predict_marginals(tables)) == list(crf.predict_marginals(xseqs))
        assert crf.score(tables, labels) == 1
    assert crf.predict_single(pd.DataFrame(xseqs[0])) == Y[0]


def test_rows_of_numpy_arrays(crf):
    as_names = [np.array([[f"w:{item['w']}"] for item in xseq]) for xseq in X]
    as_records = [np.array([(item["w"],) for item in xseq], [("w", "U1")]) for xseq in X]
    assert list(crf.predict(as_names)) == list(crf.predict(as_records)) == Y
    one_hot = np.eye(3)[[[0, 1, 2], [2, 0, 1]]]
    by_vector = CRF().fit(one_hot, np.array([Y[0], Y[2]]))
    assert by_vector.predict_single(one_hot[1]) == Y[2]
    assert set(by_vector.attributes_) == {"0", "1", "2"}


def test_empty_sequences(crf):
    assert CRF().fit([[], *X], [[], *Y]).state_features_ == crf.state_features_
    assert crf.predict_single([]) == crf.predict_marginals_single([]) == []
    assert list(crf.predict([[], X[0], []])) == [[], Y[0], []]
    assert list(crf.predict([[]])) == [[]]
    assert crf.predict([]).shape == (0,)


def test_equal_lengths_keep_the_shape(crf):
    same = [X[0], X[2]]
    for result in (crf.predict(same), crf.predict_marginals(same)):
        assert result.shape == (2,) and isinstance(result[0], list)
    assert metrics.sequence_accuracy_score([Y[0], Y[0]], crf.predict(same)) == 0.5
    assert metrics.sequence_accuracy_score([Y[0], Y[1]], crf.predict(same)) == 0.5


def test_equal_lengths_compare_label_by_label_as_in_the_peer(crf):
    predicted = crf.predict([X[0], X[2]])
    assert (predicted == [Y[0], ["C", "A", "A"]]).tolist() == [[True] * 3, [True, True, False]]
    assert (crf.predict(X[:1]) == Y[0]).all() and not (predicted != np.array([Y[0], Y[2]])).any()
    assert (predicted == crf.predict([X[0], X[0]])).tolist() == [True, False]
    assert type(pickle.loads(pickle.dumps(predicted))) is np.ndarray


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_one_label_or_no_attribute(algorithm):
    assert CRF(algorithm).fit([[{"a": 1}]], [["A"]]).predict_single([{}, {"a": 2}]) == ["A", "A"]
    assert CRF(algorithm, max_iterations=9).fit([[{}, {}]] * 3, [["A", "B"]] * 3).predict_single([{}, {}]) == ["A", "B"]


@pytest.mark.parametrize("parameters", [{"c1": 1e3}, {"min_freq": 1e3}])
def test_a_model_without_weights_is_reported(parameters):
    with pytest.warns(CrfkitWarning, match="no weights") as caught:
        CRF(**parameters).fit(X, Y)
    assert caught[0].filename == __file__


def test_a_dev_label_does_not_join_the_classes():
    crf = CRF().fit(X, Y, X[:1], [["A", "B", "new"]])
    assert crf.classes_ == ["A", "B", "C"]
    assert crf.training_log_.last_iteration["item_accuracy_float"] == 2 / 3


def test_odd_attribute_names_survive():
    names = ["line\nbreak", "nul\0a", "nul\0b", "\ud800"]
    crf = pickle.loads(pickle.dumps(CRF().fit([[[name]] for name in names], [[name] for name in names])))
    assert set(crf.state_features_) == {(name, name) for name in names}


@pytest.mark.parametrize("good_calls", [1, 3])
def test_a_failed_line_search_is_reported(monkeypatch, good_calls):
    true_loss, calls = NegativeLogLikelihood.__call__, iter(range(1000))
    monkeypatch.setattr(
        NegativeLogLikelihood, "__call__", lambda *args: true_loss(*args) + 100 * (next(calls) >= good_calls)
    )
    expectation = (
        pytest.raises(CrfkitError, match="at once")
        if good_calls == 1
        else pytest.warns(CrfkitWarning, match="line search failed")
    )
    with expectation:
        CRF().fit(X, Y)
