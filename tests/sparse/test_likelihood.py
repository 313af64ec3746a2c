"""The loss against enumeration, and its gradient against finite differences of the enumerated loss."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from crfkit import CrfkitError
from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.features.encoded import Encoded, FeatureRows
from crfkit.sparse import examples as examples_module
from crfkit.sparse import implied_rows, optimizers
from crfkit.sparse import likelihood as likelihood_module
from crfkit.sparse import problem as problem_module
from crfkit.sparse.examples import Examples
from crfkit.sparse.hyperparameters import Hyperparameters
from crfkit.sparse.likelihood import NegativeLogLikelihood
from crfkit.sparse.optimizers import new_optimizer
from crfkit.sparse.problem import TrainingProblem
from crfkit.sparse.scorer import Scorer
from crfkit.sparse.settings import SparseSettings

STATES = 7
EDGES = 3
PLAIN = LabelSet(["a", "b", "c", "d"])
SPANS = LabelSet(["O", "B-x", "I-x", "B-y"], "BIO")
PARTS = LabelSet(["a", "b", "c", "d"], parts=[("n", "sg"), ("n", "pl", "x"), ("v", "sg"), ("z",)])
WIDE = LabelSet([str(n) for n in range(37)], parts=[(f"p{n % 33}", f"q{n % 2}") for n in range(37)])
CASES = {
    "plain": (PLAIN, ""),
    "values": (PLAIN, "values dense"),
    "edges": (PLAIN, "edges values partial"),
    "candidates": (PLAIN, "candidates partial"),
    "spans": (SPANS, "edges partial"),
    "parts": (PARTS, "edges dense"),
    "everything": (PARTS, "values dense edges candidates partial"),
    "wide": (WIDE, "values dense edges candidates"),
}


def random_rows(random, tokens, count, with_values):
    rows = Candidates.from_rows([random.integers(count, size=random.integers(4)).tolist() for _ in range(tokens)])
    values = random.normal(size=len(rows.labels)).astype(np.float32) if with_values else None
    return FeatureRows(rows.bounds, rows.labels, values)


def random_problem(case, lengths=(3, 1, 4, 2), **settings):
    labels, has = CASES[case]
    random = np.random.default_rng(len(case))
    tokens = sum(lengths)
    size = len(labels)
    path = random.choice([n for n in range(size) if labels.allowed_start[n]], tokens).tolist()

    def around(rows):
        return [sorted({*row, *random.integers(size, size=random.integers(3)).tolist()}) for row in rows]

    gold = around([label] for label in path) if "partial" in has else [[label] for label in path]
    candidates = around(gold)
    candidates[3] = []
    if "partial" in has:
        gold[1] = candidates[1] = []
    encoded = Encoded(
        np.array(lengths),
        random_rows(random, tokens, STATES, "values" in has),
        random_rows(random, tokens, EDGES, "values" in has) if "edges" in has else None,
        random.normal(size=(tokens, 2)).astype(np.float32) if "dense" in has else None,
    )
    examples = Examples(
        encoded,
        Candidates.from_rows(gold),
        Candidates.from_rows(candidates) if "candidates" in has else None,
        random.uniform(0.5, 2, len(lengths)).astype(np.float32),
    )
    hyperparameters = Hyperparameters.from_settings(SparseSettings(candidate_states=True, **settings))
    return TrainingProblem(
        labels, examples, (STATES, EDGES * ("edges" in has)), hyperparameters, None, lambda _, text: CrfkitError(text)
    )


def as_matrix(rows, count):
    matrix = np.zeros((len(rows.bounds) - 1, count))
    tokens = np.repeat(np.arange(len(matrix)), np.diff(rows.bounds))
    np.add.at(matrix, (tokens, rows.ids), 1 if rows.values is None else rows.values)
    return matrix


def enumerated_losses(problem, vector):
    """-log p of each sentence, in float64, from the definition."""
    labels = problem.labels
    examples = problem.examples
    encoded = problem.examples.encoded
    size = len(labels)
    parts = len(problem.parts)
    matrices = []
    start = 0
    for table in problem.counts:
        matrices.append(np.zeros((table.height, table.width)))
        matrices[-1][table.rows(), table.columns] = vector[start : (start := start + len(table))]
    states, edges, dense, transitions = matrices
    by_label = labels.parts or [(name,) for name in labels.names]
    member = np.array([[part in names for part in problem.parts.names] for names in by_label], float)
    scores = as_matrix(encoded.states, STATES) @ states + (0 if encoded.dense is None else encoded.dense @ dense)
    scores = scores @ member.T
    transition_scores = np.tile(transitions[:-1, :-1], (len(scores), 1, 1))
    if encoded.edges is not None:
        transition_scores += (as_matrix(encoded.edges, EDGES) @ edges).reshape(-1, parts, parts)
    transition_scores = np.where(labels.allowed_transitions, member @ transition_scores @ member.T, -np.inf)
    first = np.where(labels.allowed_start, member @ transitions[-1, :-1], -np.inf)
    last = np.where(labels.allowed_end, member @ transitions[:-1, -1], -np.inf)

    def log_sum(rows, tokens):
        choices = [() if rows is None else rows.labels[rows.bounds[t] : rows.bounds[t + 1]] for t in tokens]
        paths = np.array(list(product(*(row if len(row) else range(size) for row in choices))))
        inside = scores[tokens, paths].sum(axis=1) + transition_scores[tokens[1:], paths[:, :-1], paths[:, 1:]].sum(
            axis=1
        )
        return logsumexp(first[paths[:, 0]] + inside + last[paths[:, -1]])

    spans = [np.arange(*examples.starts[n : n + 2]) for n in range(len(examples))]
    return np.array([log_sum(examples.candidates, tokens) - log_sum(examples.gold, tokens) for tokens in spans])


def enumerated_loss(problem, vector):
    return enumerated_losses(problem, vector) @ problem.examples.weights


def random_vector(problem):
    return np.random.default_rng(1).normal(0, 0.5, len(problem.counts.vector())).astype(np.float32)


@pytest.mark.parametrize("use_bytes", [0, 1 << 20])
@pytest.mark.parametrize("case", CASES)
def test_loss_and_gradient(case, use_bytes, monkeypatch):
    monkeypatch.setattr(problem_module, "MAX_USE_BYTES", use_bytes)
    problem = random_problem(case)
    vector = random_vector(problem)
    gradient = np.empty_like(vector)
    assert NegativeLogLikelihood(problem, 1)(vector, gradient) == pytest.approx(
        enumerated_loss(problem, vector), rel=1e-5
    )
    # Any wrong entry shows in a random direction.
    directions = np.random.default_rng(2).normal(size=(12, len(vector)))
    slopes = [
        (enumerated_loss(problem, vector + 1e-6 * way) - enumerated_loss(problem, vector - 1e-6 * way)) / 2e-6
        for way in directions
    ]
    np.testing.assert_allclose(directions @ gradient, slopes, atol=1e-4)


@given(st.integers(0, 2**32), st.booleans())
def test_absorbing_implied_rows_changes_neither_loss_nor_gradient(seed, has_values):
    """Words imply their classes and a bias. Some features have twins, are repeated, or have other values than 1."""
    random = np.random.default_rng(seed)
    words = random.integers(8, size=120).tolist()
    rows = [[word, 8 + word % 4, 12 + word % 2, 14, 15, *random.integers(6, 18, random.integers(2))] for word in words]
    rows = Candidates.from_rows([random.permutation(row).tolist() for row in rows])
    values = random.choice(np.float32([1, 0.5, 0]), len(rows.labels), p=[0.98, 0.01, 0.01]) if has_values else None
    encoded = Encoded(np.array([40, 1, 79]), FeatureRows(rows.bounds, rows.labels, values))
    examples = Examples(encoded, Candidates.from_path(random.integers(4, size=120)), None, np.ones(3, np.float32))
    problem = TrainingProblem(PLAIN, examples, (18, 0), Hyperparameters.from_settings(SparseSettings()), None, None)
    plain = NegativeLogLikelihood(problem, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(implied_rows, "MIN_TOTAL_USES", 0)
        patch.setattr(implied_rows, "MIN_ROW_USES", 2)
        absorbing = NegativeLogLikelihood(problem, 1)
    assert absorbing._implied.uses.row_bounds[-1] < plain._implied.uses.row_bounds[-1]
    for vector in (random_vector(problem), -2 * random_vector(problem)):  # the first must leave nothing behind
        expected, gradient = np.empty_like(vector), np.empty_like(vector)
        assert absorbing(vector, gradient) == pytest.approx(plain(vector, expected), rel=1e-5)
        np.testing.assert_allclose(gradient, expected, atol=2e-4)


@pytest.mark.parametrize("case", CASES)
def test_tagging_scores_as_training_does(case):
    problem = random_problem(case)
    vector = random_vector(problem)
    examples = problem.examples
    scorer = Scorer(problem.labels, problem.parts, problem.counts.with_vector(vector))
    losses = scorer.lattice(examples.encoded, examples.candidates).loss(examples.gold).values
    np.testing.assert_allclose(losses, enumerated_losses(problem, vector), atol=1e-4)


def test_gradient_is_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(likelihood_module, "MIN_SHARD_COST", 1)
    problem = random_problem("everything", [5, 3, 8] * 200)
    vector = random_vector(problem)
    results = set()
    for threads in (1, 2, 3):
        objective = NegativeLogLikelihood(problem, threads)
        gradient = np.empty_like(vector)
        results.add((objective(vector, gradient), gradient.tobytes()))
    assert len(objective._shards) > 3
    assert len(results) == 1


def test_pairs_do_not_depend_on_how_the_data_is_cut(monkeypatch):
    whole = random_problem("everything").counts
    monkeypatch.setattr(examples_module, "PIECE_COST", 3)
    for table, expected in zip(random_problem("everything").counts, whole, strict=True):
        np.testing.assert_array_equal(table.keys(), expected.keys())
        np.testing.assert_allclose(table.values, expected.values, rtol=1e-5)


def test_weights_are_for_the_pairs_seen():
    problem = random_problem("parts")
    examples = problem.examples
    size = len(problem.parts)
    member = np.array([[part in names for part in problem.parts.names] for names in PARTS.parts])[examples.gold.labels]
    weighted = member * np.repeat(examples.weights, examples.encoded.lengths)[:, None]
    before = np.roll(member, 1, axis=0)
    before[examples.starts[:-1]] = 0
    edges = np.einsum("tf,tp,tq->fpq", as_matrix(examples.encoded.edges, EDGES), before, weighted).reshape(-1, size**2)
    states = as_matrix(examples.encoded.states, STATES).T @ weighted
    for table, expected in ((problem.counts.states, states), (problem.counts.edges, edges)):
        np.testing.assert_allclose(table.matrix(), expected, rtol=1e-5)
        assert len(table) == np.count_nonzero(expected) > 0
    np.testing.assert_allclose(problem.counts.transitions.matrix()[:-1, :-1], before.T @ weighted, rtol=1e-5)


def learned(problem):
    optimizer = new_optimizer(problem, 0, 1)
    while (
        optimizer.iterations < problem.hyperparameters.max_iterations and optimizer.iterate(lambda _: None) is not None
    ):
        pass
    return optimizer.vector()


@pytest.mark.parametrize("adagrad_from", [1, 200])
@pytest.mark.parametrize("c1", [0.0, 0.3])
@pytest.mark.parametrize("case", ["plain", "parts", "everything"])
def test_lbfgs_meets_the_conditions_of_an_optimum(case, c1, adagrad_from, monkeypatch):
    monkeypatch.setattr(optimizers, "MIN_ADAGRAD_SENTENCES", adagrad_from)
    problem = random_problem(case, c1=c1, tolerance=1e-9)
    vector = learned(problem)
    gradient = np.empty_like(vector)
    NegativeLogLikelihood(problem, 1)(vector, gradient)
    gradient += 2 * problem.hyperparameters.c2 * vector
    free = vector != 0
    np.testing.assert_allclose(gradient[free], -c1 * np.sign(vector[free]), atol=2e-3)
    assert (np.abs(gradient[~free]) <= c1 + 2e-3).all()
    assert free.any() and (not c1 or not free.all())


@pytest.mark.parametrize(("algorithm", "c1"), [("adagrad", 0.0), ("adagrad", 0.2), ("l2sgd", 0.0)])
@pytest.mark.parametrize("case", ["plain", "parts"])
def test_online_optimizers_approach_the_same_optimum(case, algorithm, c1):
    def reached(**settings):
        problem = random_problem(case, c1=c1, c2=0.5, tolerance=0.0, **settings)
        vector = learned(problem)
        return enumerated_loss(problem, vector) + c1 * np.abs(vector).sum() + 0.5 * vector @ vector

    rate = {"learning_rate": 0.2} if algorithm == "adagrad" else {}
    assert reached(algorithm=algorithm, max_iterations=150, **rate) == pytest.approx(reached(), rel=0.01)


def test_perceptron_averages_the_weights_after_every_sentence():
    """Against a plain perceptron, whose step is the gradient of the loss at a temperature near zero."""
    problem = random_problem("everything", algorithm="ap", max_iterations=1)
    problem.start = vector = random_vector(problem)
    problem.magnitudes = lambda: np.zeros_like(vector)  # no feature's steps are scaled down
    optimizer = new_optimizer(problem, 0, 1)
    history = []
    for sentence in optimizer._shuffled():
        alone = random_problem("everything")
        gradient = np.empty_like(vector)
        alone.examples.weights[np.arange(4) != sentence] = 0
        NegativeLogLikelihood(alone, 1)(1000 * vector, gradient)
        history.append(vector := vector - gradient)
    assert not np.allclose(history[0], history[-1])
    np.testing.assert_allclose(learned(problem), np.mean(history, axis=0), atol=2e-3)


def best_path_gradient(case, sentence, vector):
    """The best path's counts less gold's, which is the gradient of the loss at a temperature near zero."""
    alone = random_problem(case)
    alone.examples.weights[:] = np.arange(len(alone.examples)) == sentence
    gradient = np.empty_like(vector)
    NegativeLogLikelihood(alone, 1)(1e4 * vector, gradient)
    return gradient


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "pa", "pa_type": 0, "pa_averaging": False},
        {"algorithm": "pa", "pa_c": 0.2, "pa_error_sensitive": False},
        {"algorithm": "pa", "pa_type": 2, "pa_c": 0.3},
        {"algorithm": "arow", "arow_variance": 0.5, "arow_gamma": 2.0},
    ],
)
@pytest.mark.parametrize("case", ["values", "parts"])
def test_margin_steps_follow_their_definitions(case, settings):
    problem = random_problem(case, max_iterations=1, **settings)
    chosen = problem.hyperparameters
    examples = problem.examples
    examples.weights[:] = 1
    problem.start = vector = random_vector(problem)
    problem.magnitudes = lambda: np.zeros_like(vector)  # no feature's steps are scaled down
    variances = np.full(len(vector), chosen.variance)
    history = []
    for sentence in new_optimizer(problem, 0, 1)._shuffled():
        scorer = Scorer(problem.labels, problem.parts, problem.counts.with_vector(vector))
        wrong = scorer.lattice(examples.encoded).best_path() != examples.gold.labels
        errors = wrong[slice(*examples.starts[sentence : sentence + 2])].sum()
        difference = best_path_gradient(case, sentence, vector)
        if errors and chosen.algorithm == "arow":
            size = (difference @ vector + errors) / (variances @ difference**2 + chosen.gamma)
            vector = (vector - size * variances * difference).astype(np.float32)
            variances = 1 / (1 / variances + difference**2 / chosen.gamma)
        elif errors:
            loss = difference @ vector + (errors**0.5 if chosen.error_sensitive else 1)
            norm = difference @ difference
            size = [loss / norm, min(chosen.c, loss / norm), loss / (norm + 0.5 / chosen.c)][chosen.pa_type]
            vector = (vector - size * difference).astype(np.float32)
        history.append(vector)
    assert not np.allclose(history[0], history[-1])
    averaged = chosen.algorithm == "pa" and chosen.averaging
    np.testing.assert_allclose(learned(problem), np.mean(history, axis=0) if averaged else vector, atol=5e-3)
