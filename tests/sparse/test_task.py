"""Sparse tasks through the tagger."""

import numpy as np
import pytest

from crfkit import CrfkitError, Sentence, SparseTask, Tagger
from crfkit.features import bias, dense, edge, word
from crfkit.model import Batch
from crfkit.sparse import optimizers
from crfkit.sparse.table import WeightTable
from crfkit.storage.state import State
from toy import NAMES, Names

ALGORITHMS = ["lbfgs", "adagrad", "l2sgd", "ap", "pa", "arow"]
WORDS = {"red": "ADJ", "old": "ADJ", "cat": "NOUN", "dog": "NOUN", "two": "NUM"}
CASES = {"": "nom", "u": "dat", "om": "ins"}


class Morphology(SparseTask):
    name = "morphology"

    def features(self):
        return [bias, word(lambda token: token[:3], "stem"), word(lambda token: token[3:], "ending")]

    def label_parts(self, label):
        return label.split("-")

    def extra_labels(self, train):
        return ["ADJ-ins"]


class Everything(Morphology):
    candidate_states = True

    def features(self):
        return [*super().features(), edge(word(len)), dense(lambda token: [len(token), 0.5], "size")]

    def candidates(self, sentence):
        return [frozenset(f"{WORDS[token[:3]]}-{case}" for case in CASES.values()) for token in sentence.tokens]


def phrase(ending, *stems):
    return [stem + ending for stem in stems], [f"{WORDS[stem]}-{CASES[ending]}" for stem in stems]


PHRASES = [phrase(ending, *stems) for ending in ("", "u") for stems in (["red", "cat"], ["old", "dog"], ["old"])]
PHRASES = [*PHRASES, *(phrase(ending, stem) for ending in CASES for stem in ("cat", "two"))] * 3


def arrays(tagger):
    return {name: array.tobytes() for name, array in tagger._model.state().arrays.items()}


@pytest.mark.parametrize("algorithm", ["lbfgs", "adagrad", "l2sgd"])
def test_parts_give_a_label_that_was_never_seen(algorithm):
    assert Tagger.train(Morphology(algorithm=algorithm), PHRASES).tag(["oldom"]).labels == ["ADJ-ins"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_edge_features_learn_what_states_cannot(algorithm):
    """Whether the label stays or flips depends on the token."""

    class Parity(SparseTask):
        name = "parity"

        def features(self):
            return [word(), edge(word())]

    def example(bits):
        return ["start", *map(str, bits)], ["even", *(["even", "odd"][total % 2] for total in np.cumsum(bits))]

    data = list(map(example, np.random.default_rng(0).integers(2, size=(40, 6))))
    tokens, labels = example([1, 1, 0, 1, 0, 0, 0, 1, 1, 1, 0])
    assert Tagger.train(Parity(algorithm=algorithm), data).predict([tokens]) == [labels]


def test_candidate_states_count_against_wrong_candidates():
    def against(task):
        model = Tagger.train(task, PHRASES)._model
        return model.evidence(Sentence(["catu"]), 0)["ending[0]=u"][model.labels.ids["NOUN-nom"]]

    assert against(Everything()) < -0.2
    assert against(Everything(candidate_states=False)) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_resumed_run_ends_as_an_unbroken_one(algorithm, tmp_path, monkeypatch):
    monkeypatch.setattr(optimizers, "MIN_ADAGRAD_SENTENCES", 1)
    l1 = 0.01 if algorithm in ("lbfgs", "adagrad") else 0.0
    task = Everything(
        algorithm=algorithm,
        c1=l1,
        c2=0.001 if l1 or algorithm == "l2sgd" else 0,
        max_iterations=25 if algorithm == "lbfgs" else 3,
    )

    def interrupt(progress):
        if progress.epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Tagger.train(task, PHRASES, checkpoint=tmp_path, progress=interrupt)
    resumed = Tagger.train(task, PHRASES, checkpoint=tmp_path, resume=True)
    unbroken = Tagger.train(task, PHRASES)
    assert resumed.history == unbroken.history
    assert arrays(resumed) == arrays(unbroken)


def test_warm_start_moves_every_kind_of_weight_to_the_new_parts():
    class Open(Everything):
        def candidates(self, sentence):
            return None

    old = Tagger.train(Open, PHRASES)
    new = Tagger.train(Open, [Sentence(["run", "cat"], ["VERB-inf", "NOUN-acc"], weight=1e-9)], start_from=old)
    known = dict.fromkeys(range(2), old.labels)
    for mine, expected in zip(
        new.marginals(["oldu", "cat"], forced=known), old.marginals(["oldu", "cat"]), strict=True
    ):
        assert {label: mine[label] for label in expected} == pytest.approx(expected, abs=1e-4)
    assert new.labels == [*old.labels, "NOUN-acc", "VERB-inf"]


def test_smaller_models_save_exactly(tmp_path):
    sizes = []
    for task in (Names(), Names(half_precision=True), Names(half_precision=True, min_weight=0.5)):
        tagger = Tagger.train(task, NAMES)
        tagger.save(tmp_path)
        assert Tagger.load(tmp_path, task=Names).marginals(NAMES[0][0]) == tagger.marginals(NAMES[0][0])
        assert tagger.evaluate(NAMES)["f1"] == 1
        sizes.append(sum(map(len, arrays(tagger).values())))
    assert sizes[0] > sizes[1] > sizes[2]


def test_evidence_adds_up_to_the_scores():
    class NoEdges(Morphology):
        def features(self):
            return [*super().features(), word(len), dense(lambda token: [len(token), 0.5], "size")]

    model = Tagger.train(NoEdges, PHRASES)._model
    sentence = Sentence(["redu", "cat", "dog"])
    lattice = model.lattice(Batch([sentence]))
    transition_scores = model.transitions()
    by_lattice = np.array([lattice.path_log_probability([0, label, 1])[0] for label in range(len(model.labels))])
    by_terms = sum(model.evidence(sentence, 1).values()) + transition_scores[0] + transition_scores[:, 1]
    np.testing.assert_allclose(by_terms - by_terms[0], by_lattice - by_lattice[0], atol=1e-4)


def test_strongest_features_sum_over_parts():
    model = Tagger.train(Morphology, PHRASES)._model
    (first, weight), (second, less) = model.strongest_features(2)["ADJ-ins"]
    assert {first, second} == {"ending[0]=om", "stem[0]=old"} and weight >= less
    assert weight == pytest.approx(model.evidence(Sentence(["oldom"]), 0)[first][model.labels.ids["ADJ-ins"]])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_candidates_without_a_legal_path_name_the_sentence(algorithm):
    class Blocked(Names):
        def candidates(self, sentence):
            return [frozenset({"I-PER"}) if token == "?" else None for token in sentence.tokens]

    with pytest.raises(CrfkitError, match="sentence 3: no legal sequence"):
        Tagger.train(Blocked(algorithm=algorithm), [*NAMES[:2], (["?", "."], [None, "O"])])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "ap", "c1": 1}, "no L1"),
        ({"algorithm": "arow", "c2": 7}, "arow does not use c2"),
        ({"learning_rate": 0.1}, "lbfgs does not use learning_rate; leave it out, or choose adagrad"),
        ({"algorithm": "ap", "pa_c": 0.1}, "does not use pa_c"),
    ],
)
def test_a_setting_is_refused_where_it_would_be_ignored(settings, message):
    with pytest.raises(CrfkitError, match=message):
        Tagger.train(Names(**settings), NAMES)


@pytest.mark.parametrize(
    "change", [{"sizes": [2, 2]}, {"sizes": [4, -1]}, {"columns": [0, 1, 3]}, {"values": [1, 2, np.nan]}]
)
def test_a_table_that_would_lead_a_kernel_astray_is_refused(change):
    parts = {"sizes": [2, 1], "columns": [0, 1, 2], "values": [1.0, 2.0, 3.0]} | change
    with pytest.raises(CrfkitError, match="damaged"):
        WeightTable.from_state(State({"width": 3}, {name: np.array(values) for name, values in parts.items()}))
