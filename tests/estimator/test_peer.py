"""The estimator gives sklearn-crfsuite's answers."""

import inspect

import numpy as np
import pytest
import sklearn_crfsuite
from sklearn_crfsuite import metrics as peer_metrics

from crfkit.estimator import CRF, metrics
from feature_dicts import X_TEST, Y_TEST, X, Y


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
    assert [(p.name, p.default) for p in ours[: len(theirs)]] == [(p.name, p.default) for p in theirs]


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


@pytest.mark.parametrize(
    "parameters",
    [
        {"algorithm": "pa"},
        {"algorithm": "pa", "pa_type": 0, "error_sensitive": False},
        {"algorithm": "pa", "pa_type": 2, "c": 0.1, "averaging": False},
        {"algorithm": "arow"},
        {"algorithm": "arow", "variance": 0.5, "gamma": 3},
    ],
)
def test_same_steps_on_one_sequence(parameters):
    """With one sequence there is nothing to shuffle."""
    xseqs = [[{"w": word, "position": n / 4} for n, word in enumerate("abcab")]]
    ours, theirs = (
        kind(max_iterations=3, **parameters).fit(xseqs, [list("ABCBA")]) for kind in (CRF, sklearn_crfsuite.CRF)
    )
    # An average may or may not count the zero weights at the start, which scales them all alike.
    scale = max(ours.state_features_.values()) / max(theirs.state_features_.values())
    assert scale == pytest.approx(1, 1e-3) or (ours.averaging is None and scale == pytest.approx(4 / 3, 1e-3))
    scaled = {pair: scale * weight for pair, weight in theirs.state_features_.items()}
    assert ours.state_features_ == pytest.approx(scaled, abs=1e-5)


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


def test_labels_as_one_string_or_as_bytes():
    xseqs, yseqs = [[{"c": character} for character in word] for word in ("abc", "ac", "d")], ["BME", "BE", "S"]
    ours, theirs = CRF().fit(xseqs, yseqs), sklearn_crfsuite.CRF().fit(xseqs, yseqs)
    assert ours.state_features_ == pytest.approx(theirs.state_features_, abs=1e-3)
    assert ours.score(xseqs, yseqs) == metrics.sequence_accuracy_score(yseqs, ours.predict(xseqs)) == 1
    as_bytes = [[label.encode() for label in yseq] for yseq in yseqs]
    assert CRF().fit(xseqs, as_bytes).state_features_ == ours.state_features_
    assert ours.score(xseqs, as_bytes) == 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top": 3, "targets": ["B-X", "O"], "target_names": {"O": "outside"}},
        {"top": (2, None), "feature_re": "^w:"},
        {"top": None, "feature_filter": lambda name: "near" in name},
    ],
)
def test_eli5_explains_the_weights_as_it_does_the_peers(peer, options):
    eli5 = pytest.importorskip("eli5")
    ours, theirs = (eli5.explain_weights(crf, **options) for crf in (CRF(model_filename=peer[1]), peer[0]))
    assert ours.transition_features.class_names == theirs.transition_features.class_names
    np.testing.assert_allclose(ours.transition_features.coef, theirs.transition_features.coef, atol=1e-6)
    for mine, expected in zip(ours.targets, theirs.targets, strict=True):
        assert mine.target == expected.target
        for side in ("pos", "neg"):
            found, wanted = (
                {shown.feature: shown.weight for shown in getattr(target.feature_weights, side)}
                for target in (mine, expected)
            )
            assert found == pytest.approx(wanted, abs=1e-6)
        assert mine.feature_weights.pos_remaining == expected.feature_weights.pos_remaining
    assert "y=B-X" in eli5.format_as_html(ours)
