"""The estimator gives sklearn-crfsuite's answers."""

import inspect
import random

import numpy as np
import pytest
import sklearn_crfsuite
from sklearn_crfsuite import metrics as peer_metrics

from crfkit import CrfkitError
from crfkit.estimator import CRF, metrics


def noisy_data(count, seed):
    """Every kind of item, and labels that the features only hint at."""
    rng, xseqs, yseqs = random.Random(seed), [], []
    for _ in range(count):
        words = rng.choices("abcdeя", k=rng.randint(1, 6))
        yseqs.append([rng.choice([*["O", "B-X", "I-X"][: 1 + ord(word) % 3], word.upper()]) for word in words])
        xseqs.append(
            [
                {"w": word, "first": not n, "size": rng.random() * 3, "near": {"last": words[n - 1]}, "k": ["l", word]}
                if rng.random() < 0.8
                else [f"w:{word}", "twice", "twice"]
                for n, word in enumerate(words)
            ]
        )
    return xseqs, yseqs


X, Y = noisy_data(40, 0)
X_TEST, Y_TEST = noisy_data(10, 1)


def test_reference_values():
    xseqs = [[{"w": word} for word in words] for words in ["abc", "ba"] * 5]
    crf = CRF(c1=0.3, c2=0.7).fit(xseqs, [list("ABC"), list("BA")] * 5)
    states = {("w:a", "A"): 1.553514, ("w:b", "B"): 1.292124, ("w:c", "C"): 1.027455}
    transitions = {("A", "B"): 0.694588, ("B", "A"): 0.655263, ("B", "C"): 0.795779}
    assert crf.training_log_.last_iteration["loss"] == pytest.approx(13.266909, abs=2e-5)
    assert crf.state_features_ == pytest.approx(states, abs=2e-5)
    assert crf.transition_features_ == pytest.approx(transitions, abs=2e-5)


def test_constructor_takes_the_same_arguments_in_the_same_order():
    ours, theirs = (list(inspect.signature(kind).parameters.values()) for kind in (CRF, sklearn_crfsuite.CRF))
    assert [(own.name, own.default) for own in ours[: len(theirs)]] == [(own.name, own.default) for own in theirs]


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"c1": 0.4, "c2": 0.2},
        {"all_possible_states": True, "all_possible_transitions": True},
        {"min_freq": 3},
        {"min_freq": 2, "all_possible_states": True, "all_possible_transitions": True},
    ],
)
def test_same_optimum(parameters):
    ours, theirs = (kind(delta=1e-9, **parameters).fit(X, Y) for kind in (CRF, sklearn_crfsuite.CRF))
    assert ours.classes_ == theirs.classes_
    assert ours.training_log_.featgen_num_features == theirs.training_log_.featgen_num_features
    assert ours.training_log_.last_iteration["loss"] == pytest.approx(theirs.training_log_.last_iteration["loss"])
    assert ours.state_features_ == pytest.approx(theirs.state_features_, abs=2e-3)
    assert ours.transition_features_ == pytest.approx(theirs.transition_features_, abs=2e-3)
    assert sorted(ours.attributes_) == sorted(theirs.attributes_)
    assert ours.num_attributes_ == theirs.num_attributes_
    assert list(ours.predict(X_TEST)) == list(theirs.predict(X_TEST))


def test_sgd_ends_near_the_optimum():
    best = CRF().fit(X, Y).state_features_
    found = CRF("l2sgd", max_iterations=100).fit(X, Y).state_features_
    assert found == pytest.approx(best, abs=0.1)


def test_dev_scores_in_the_log():
    ours, theirs = (
        kind().fit(X, Y, X[:20], Y[:20]).training_log_.last_iteration for kind in (CRF, sklearn_crfsuite.CRF)
    )
    assert ours.keys() >= theirs.keys()
    for name in ("item_accuracy", "instance_accuracy", "active_features", "feature_norm", "item_accuracy_float"):
        assert ours[name] == pytest.approx(theirs[name], abs=1e-2)
    assert ours["scores"]["O"] == pytest.approx(tuple(theirs["scores"]["O"]), abs=1e-3)


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    path = tmp_path_factory.mktemp("peer") / "model.crfsuite"
    return sklearn_crfsuite.CRF(c1=0.1, model_filename=str(path)).fit(X, Y), path


def test_reads_a_model_that_crfsuite_wrote(peer):
    theirs, ours = peer[0], CRF(model_filename=peer[1])
    assert ours.classes_ == theirs.classes_
    assert ours.state_features_ == pytest.approx(theirs.state_features_, abs=1e-6)
    assert ours.score(X_TEST, Y_TEST) == theirs.score(X_TEST, Y_TEST)
    for mine, expected in zip(ours.predict_marginals(X_TEST), theirs.predict_marginals(X_TEST), strict=True):
        assert mine == [pytest.approx(token, abs=1e-5) for token in expected]
    labels = ours.tagger_.tag(X[0])
    assert labels == theirs.tagger_.tag(X[0])
    assert ours.tagger_.probability(labels) == pytest.approx(theirs.tagger_.probability(labels), rel=1e-4)
    assert ours.tagger_.marginal("O", 1) == pytest.approx(theirs.tagger_.marginal("O", 1), rel=1e-4)


def test_a_damaged_crfsuite_model_gives_an_error_or_a_model(peer, tmp_path):
    content, path, rng = peer[1].read_bytes(), tmp_path / "damaged", random.Random(0)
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


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("flat_accuracy_score", {}),
        ("flat_precision_score", {"average": "macro", "zero_division": 0}),
        ("flat_recall_score", {"average": "micro", "labels": ["O", "B-X"]}),
        ("flat_f1_score", {"average": None}),
        ("flat_fbeta_score", {"beta": 2, "average": "weighted"}),
        ("flat_classification_report", {"labels": ["O", "A"], "digits": 3, "zero_division": 0}),
        ("sequence_accuracy_score", {}),
    ],
)
def test_metrics(peer, name, keywords):
    ours, theirs = (getattr(module, name)(Y, peer[0].predict(X), **keywords) for module in (metrics, peer_metrics))
    np.testing.assert_array_equal(ours, theirs)
