"""The estimator within scikit-learn, and what it has beyond CRFsuite."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

from crfkit import CrfkitError, crfsuite
from crfkit.data.schemes import find_chunks
from crfkit.estimator import CRF, reading, scorers, spool
from crfkit.sparse import examples, likelihood, online
from toy import NAMES

ALGORITHMS = ["lbfgs", "l2sgd", "ap", "pa", "arow", "adagrad"]


def items(tokens):
    return [{"word": token, "title": token.istitle(), "before": tokens[n - 1]} for n, token in enumerate(tokens)]


def featurise(sentences):
    return list(map(items, sentences))


TOKENS, Y = map(list, zip(*NAMES, strict=True))
X = featurise(TOKENS)


@pytest.fixture(scope="module")
def crf():
    return CRF().fit(X, Y)


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "LBFGS", "averaged-perceptron"])
def test_each_algorithm_learns(algorithm):
    crf = CRF(algorithm, max_iterations=15).fit(X, Y)
    assert list(crf.predict(X)) == Y
    assert [iteration["num"] for iteration in crf.training_log_.iterations][:2] == [1, 2]


def test_the_seed_alone_decides_the_model(monkeypatch):
    monkeypatch.setattr(likelihood, "MIN_SHARD_COST", 1)
    assert CRF(n_jobs=1).fit(X, Y).state_features_ == CRF(n_jobs=3).fit(X, Y).state_features_
    first, again, other = (CRF("adagrad", random_state=seed).fit(X, Y).state_features_ for seed in (1, 1, 2))
    assert first == again != other


def test_before_fitting():
    crf = CRF()
    assert [crf.classes_, crf.state_features_, crf.size_, crf.tagger_, crf.training_log_] == [None] * 5
    for call in (lambda: check_is_fitted(crf), lambda: crf.predict(X)):
        with pytest.raises(NotFittedError):
            call()


@pytest.mark.filterwarnings("ignore:the model has no weights")
def test_scikit_learn_tools(crf):
    check_is_fitted(crf)
    assert clone(crf).classes_ is None
    search = GridSearchCV(CRF(), {"c1": [1e3, 0.01]}, scoring=scorers.sequence_accuracy, cv=2).fit(X, Y)
    assert search.best_params_ == {"c1": 0.01}
    assert [len(labels) for labels in cross_val_predict(CRF(), X, Y, cv=2)] == list(map(len, Y))
    assert cross_val_predict(CRF(), X[:1] * 4, Y[:1] * 4, cv=2).tolist() == Y[:1] * 4
    assert make_pipeline(FunctionTransformer(featurise), CRF()).fit(TOKENS, Y).score(TOKENS, Y) == 1


def test_metadata_routing_carries_weights():
    weights = np.array([50.0] + [1.0] * (len(X) - 1))
    with config_context(enable_metadata_routing=True):
        asking = CRF().set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
        search = GridSearchCV(pickle.loads(pickle.dumps(asking)), {"c2": [1.0]}, cv=2).fit(X, Y, sample_weight=weights)
    assert search.best_estimator_.state_features_ == CRF().fit(X, Y, sample_weight=weights).state_features_


def test_trainer_cls_gets_the_parameters_and_the_dev_set():
    class Recorder(crfsuite.Trainer):
        def on_iteration(self, log, info):
            accuracies.append(info["item_accuracy_float"])

    accuracies = []
    crf = CRF(min_freq=2, max_iterations=3, verbose=True, trainer_cls=Recorder).fit(X, Y, X[:3], Y[:3])
    plain = CRF(min_freq=2, max_iterations=3).fit(X, Y, X[:3], Y[:3])
    assert accuracies == [iteration["item_accuracy_float"] for iteration in plain.training_log_.iterations]
    assert crf.state_features_ == pytest.approx(plain.state_features_)
    assert pickle.loads(pickle.dumps(crf.training_log_)).last_iteration["num"] == 3
    with pytest.raises(CrfkitError, match="leave out warm_start"):
        crf.fit(X, Y, sample_weight=[2] * len(X))


def test_pickle_and_file_keep_the_model(crf, tmp_path):
    CRF(model_filename=tmp_path / "model").fit(X, Y)
    assert (tmp_path / "model").stat().st_size == crf.size_
    crf.tagger_.set(X[0])
    for copy in (pickle.loads(pickle.dumps(crf)), CRF(model_filename=str(tmp_path / "model"))):
        assert copy.state_features_ == crf.state_features_
        assert copy.predict_marginals_single(X[0]) == crf.predict_marginals_single(X[0])
    assert pickle.loads(pickle.dumps(CRF(c1=2))).get_params() == CRF(c1=2).get_params()


def test_the_tagger_pickles(crf):
    assert pickle.loads(pickle.dumps(crf.tagger_)).tag(X[0]) == Y[0]


def test_a_pickle_holds_a_model_that_was_never_opened(tmp_path):
    CRF(model_filename=tmp_path / "model").fit(X, Y)
    saved = pickle.dumps(CRF(model_filename=tmp_path / "model"))
    (tmp_path / "model").unlink()
    assert pickle.loads(saved).score(X, Y) == 1


def test_changing_a_list_of_names_leaves_the_model_alone():
    crf = CRF().fit([[["b"], ["a"]]], [["B", "A"]])
    crf.attributes_.sort()
    crf.classes_.sort()
    assert set(crf.state_features_) == {("a", "A"), ("b", "B")}


def test_score_weighs_sequences(crf):
    truths = [Y[0], ["none"] * len(Y[1])]
    assert crf.score(X[:2], truths, sample_weight=[3, 1]) == 3 * len(Y[0]) / (3 * len(Y[0]) + len(Y[1]))


def test_a_second_fit_starts_afresh():
    crf = CRF().fit(X, Y)
    assert crf.tagger_.labels() == crf.classes_
    assert crf.fit([[["a"], ["b"]]], [["A", "B"]]).tagger_.labels() == ["A", "B"]


def test_verbose_works_with_generators(capsys):
    crf = CRF(verbose=True, max_iterations=2).fit(iter(X), iter(Y), iter(X), iter(Y))
    assert capsys.readouterr().out == "".join(crf.training_log_.log)
    assert "dev accuracy" in crf.training_log_.log[2]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_stream_kept_on_disk_gives_the_same_model(algorithm, monkeypatch):
    monkeypatch.setattr(spool, "MAX_BUFFER_BYTES", 100)
    monkeypatch.setattr(reading, "BATCH_TOKENS", 20)
    monkeypatch.setattr(online, "WINDOW_COST", 200)
    xseqs = [[[f"word:{token}"] for token in tokens] for tokens in TOKENS]  # values only in the middle
    xseqs[10] = X[10]
    streamed = CRF(algorithm, max_iterations=10).fit(iter(xseqs), iter(Y))
    monkeypatch.setattr(reading, "BATCH_TOKENS", 1000)
    assert streamed.state_features_ == CRF(algorithm, max_iterations=10).fit(xseqs, Y).state_features_
    assert streamed.score(xseqs, Y) > 0.9


def test_a_stream_is_not_held_in_memory(monkeypatch):
    monkeypatch.setattr(spool, "MAX_BUFFER_BYTES", 10_000)
    monkeypatch.setattr(examples, "PIECE_COST", 11_000)
    monkeypatch.setattr(reading, "BATCH_TOKENS", 1000)
    names = [f"f{n}" for n in range(10)]

    def peak(count):
        tracemalloc.start()
        CRF("adagrad", max_iterations=1).fit(
            ([names] * 50 for _ in range(count)), (["A", "B"] * 25 for _ in range(count))
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(500) - peak(100) < 400 * 50 * 4  # less than one number for each further token


def test_sample_weight_counts_as_copies():
    weights = [3, 0] + [1] * (len(X) - 2)
    weighted = CRF(delta=1e-9).fit([[], *X], [[], *Y], sample_weight=[5, *weights])
    copies = CRF(delta=1e-9).fit([X[0]] * 3 + X[2:], [Y[0]] * 3 + Y[2:])
    assert weighted.state_features_ == pytest.approx(copies.state_features_, abs=1e-3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_partial_labels(algorithm):
    """No sequence gives the label of c, but only one label is in both of its sets."""
    xseqs = [[["a"], ["b"], ["c"]]] * 10
    yseqs = [["A", None, {"A", "C"}], [None, "B", frozenset({"B", "C"})]] * 5
    crf = CRF(algorithm, max_iterations=20).fit(xseqs, yseqs)
    assert crf.predict_single(xseqs[0]) == ["A", "B", "C"]
    assert crf.score(xseqs[:1], [[{"B", "C"}, None, {"B", "C"}]]) == 0.5


def test_embeddings_as_values():
    vectors = np.random.default_rng(0).normal(size=(60, 5, 3))
    xseqs = [[{"vector": vector} for vector in sequence] for sequence in vectors]
    yseqs = np.where(vectors @ [1, -1, 0] > 0, "up", "down")
    assert CRF().fit(xseqs[:40], yseqs[:40]).score(xseqs[40:], yseqs[40:]) > 0.93


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_warm_start_adds_labels_and_keeps_what_it_knew(algorithm):
    crf = CRF(algorithm, max_iterations=20, warm_start=True).fit(X, Y)
    old, new = crf.classes_, (items(["on", "monday"]), ["O", "B-DAY"])
    crf.fit([new[0]] * 20, [new[1]] * 20)
    assert crf.classes_ == [*old, "B-DAY"]
    assert crf.predict_single(new[0]) == new[1]
    assert crf.score(X, Y) > 0.95


def test_warm_start_can_reach_the_cold_optimum(crf):
    warm = CRF(warm_start=True, stay_near_start=False).fit(X, Y, sample_weight=np.linspace(0.9, 1.1, len(X))).fit(X, Y)
    assert warm.state_features_ == pytest.approx(crf.state_features_, abs=5e-3)
    assert warm.training_log_.iterations[0]["loss"] < 1.01 * crf.training_log_.last_iteration["loss"]


def test_n_best_forcing_and_spans_agree_with_enumeration(crf):
    xseq = items(["Mary", "Lee", "York"])
    states, transitions = crf.state_features_, crf.transition_features_
    attributes = [[f"word:{item['word']}", f"before:{item['before']}", "title"] for item in xseq]
    paths = list(product(crf.classes_, repeat=3))
    masses = np.exp(
        [
            sum(states.get((name, label), 0) for names, label in zip(attributes, path, strict=True) for name in names)
            + sum(transitions.get(path[n : n + 2], 0) for n in (0, 1))
            for path in paths
        ]
    )
    ranked = sorted(zip(map(list, paths), masses / masses.sum(), strict=True), key=lambda pair: -pair[1])
    assert crf.predict_n_best_single(xseq, 4) == [(path, pytest.approx(p, rel=1e-4)) for path, p in ranked[:4]]
    forced = {1: {"O", "B-LOC"}}
    assert crf.predict_single(xseq, forced=forced) == next(path for path, _ in ranked if path[1] in forced[1])
    assert crf.predict_marginals_single(xseq, forced={0: "O"})[0]["O"] == pytest.approx(1)
    spans = crf.predict_spans_single(xseq)
    assert [span[:3] for span in spans] == find_chunks(ranked[0][0]) != []
    for start, end, kind, probability in spans:
        labels = ranked[0][0][start:end]
        agreeing = (p for path, p in ranked if path[start:end] == labels and path[end : end + 1] != [f"I-{kind}"])
        assert probability == pytest.approx(sum(agreeing), rel=1e-4)


def test_an_explanation_adds_up_to_the_odds_of_two_labellings(crf):
    xseq = items(["Mary", "Lee", "York"])
    xseq[1]["title"] = 0.5
    explanations = crf.explain_single(xseq)
    assert [why.label for why in explanations] == crf.predict_single(xseq)
    why = explanations[1]
    assert crf.explain_single(xseq, np.array([1])) == [why]
    ranked = crf.predict_n_best_single(xseq, len(crf.classes_) ** 3)
    winner, loser = (next(p for path, p in ranked if path[1] == label) for label in (why.label, why.runner_up))
    assert sum(dict(why.reasons).values()) == pytest.approx(why.margin) == pytest.approx(np.log(winner / loser), 1e-4)
    for_label, for_runner_up = (crf.state_features_.get(("title", label), 0) for label in (why.label, why.runner_up))
    assert dict(why.reasons)["title"] == pytest.approx(0.5 * (for_label - for_runner_up), 1e-4)
    assert crf.explain_single([]) == []


def test_threads_share_one_model(crf):
    def ask(xseq):
        return crf.tagger_.probability(crf.tagger_.tag(xseq)), crf.predict_marginals_single(xseq)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, X * 10)) == list(map(ask, X)) * 10
