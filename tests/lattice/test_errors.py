"""Kernels check no bounds, so the lattice must refuse whatever would break them or give nonsense."""

import numpy as np
import pytest

from crfkit.data.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.lattice import Lattice, Transitions
from lattice_cases import make_case

rows = Candidates.from_rows
QUESTIONS = {
    "best_path": Lattice.best_path,
    "marginals": Lattice.marginals,
    "n_best": lambda lattice: lattice.n_best(2),
    "loss": lambda lattice: lattice.loss(rows([[0]] * 5)),
}


def small(emissions=None, lengths=(2, 3), transitions=None, **options):
    emissions = np.zeros((5, 3)) if emissions is None else emissions
    return Lattice(emissions, Transitions(np.zeros((3, 3)) if transitions is None else transitions), lengths, **options)


@pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)
@pytest.mark.parametrize("candidates", [None, rows([[0, 2]] * 5)])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_nan_and_infinity_name_their_sentence(ask, candidates, bad):
    for token in (2, 3, 4):
        emissions = np.zeros((5, 3))
        edges = np.zeros((5, 3, 3))
        emissions[token, 2] = edges[max(token, 3), 2, 0] = bad
        for scores in ({"emissions": emissions}, {"edges": edges}):
            with pytest.raises(CrfkitError, match="sentence 1 of the batch hold NaN"):
                ask(small(candidates=candidates, **scores))


@pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)
def test_no_legal_path(ask):
    emissions = np.zeros((5, 3))
    emissions[3] = -np.inf
    stay = np.where(np.eye(3), 0, -np.inf)
    for lattice in (
        small(emissions),
        small(transitions=stay, candidates=rows([[], [], [0], [], [1, 2]])),
        small(lengths=[1, 4], transitions=np.full((3, 3), -np.inf)),
    ):
        with pytest.raises(CrfkitError, match="sentence 1 of the batch has no legal path"):
            ask(lattice)


def test_nan_where_no_path_goes_is_ignored():
    case = make_case(0, 3, [3], edges=True)
    case.rows = [[0, 1], [1], []]
    clean = case.lattice()
    case.emissions[0, 2] = case.edges[0] = case.edges[1, 0, 2] = case.edges[2, 0] = np.nan
    np.testing.assert_allclose(case.lattice().marginals(), clean.marginals(), atol=1e-6)
    assert case.lattice().best_path().tolist() == clean.best_path().tolist()


@pytest.mark.parametrize(
    ("message", "call"),
    [
        (r"shape \(5, 3\), but got \(4, 3\)", lambda: small(np.zeros((4, 3)))),
        (r"shape \(5, 3\), but got \(5, 2\)", lambda: small(np.zeros((5, 2)))),
        (r"shape \(5, 3\), but got \(15,\)", lambda: small(np.zeros(15))),
        (r"shape \(5,\), but got \(4,\)", lambda: small(np.zeros(4), candidates=rows([[0]] * 5))),
        (r"shape \(tokens, 3\), but got \(2, 5, 3\)", lambda: Lattice(np.zeros((2, 5, 3)), np.zeros((3, 3)))),
        (r"shape \(tokens, 3\), but got \(5, 4\)", lambda: Lattice(np.zeros((5, 4)), np.zeros((3, 3)))),
        ("give these to Transitions", lambda: small(start=np.zeros(3))),
        ("candidates of token 1 must be label numbers", lambda: small(candidates=[None, [], None, None, None])),
        ("gold labels of token 0 must be label numbers", lambda: small().loss(["O"] * 5)),
        ("gold labels of token 2 must be label numbers", lambda: small().loss([0, 0, -100, 0, 0])),
        ("lengths must be", lambda: small(lengths=[6, -1])),
        ("lengths must be", lambda: small(lengths=[[5]])),
        ("whole numbers", lambda: small(lengths=[2.5, 3.5])),
        ("edges must have", lambda: small(edges=np.zeros((4, 3, 3)))),
        ("candidates must have", lambda: small(candidates=rows([[0]]))),
        ("token 1 must ascend", lambda: small(candidates=rows([[0], [3], [], [], []]))),
        ("token 0 must ascend", lambda: small(candidates=rows([[-1], [], [], [], []]))),
        ("token 4 must ascend", lambda: small(candidates=rows([[], [], [], [], [1, 1]]))),
        ("token 0 must ascend", lambda: small(candidates=Candidates(np.array([0, 9, 1, 1, 1, 1]), np.array([0])))),
        ("bounds of the candidates", lambda: small(candidates=Candidates(np.arange(6), np.array([0])))),
        ("transition scores must", lambda: Transitions(np.zeros((2, 3)))),
        ("start scores must", lambda: Transitions(np.zeros((2, 2)), start=np.zeros(3))),
        ("transition scores hold NaN", lambda: Transitions(np.zeros((2, 2)), end=[0, np.nan])),
        ("gold labels of token 2", lambda: small().loss(Candidates.from_path(np.array([0, 0, -1, 0, 0])))),
        ("gold labels must have", lambda: small().loss(rows([[0]]))),
        ("weights must have", lambda: small().loss(rows([[0]] * 5), [1.0])),
        ("are illegal", lambda: small(candidates=rows([[0, 1]] * 5)).loss(rows([[2]] * 5))),
        ("are illegal", lambda: small(candidates=rows([[0, 1]] * 5)).loss(rows([[], [2], [], [], []]))),
        (
            "are illegal",
            lambda: small(transitions=np.where(np.eye(3), 0, -np.inf)).loss(rows([[0], [1, 2], [], [], []])),
        ),
        ("go from 0 to 2", lambda: small().path_marginals([0, 0, 0, 0, 3])),
        ("whole numbers", lambda: small().path_marginals([0, 0, 0, 0, 2**32])),
        ("the path must have", lambda: small().path_log_probability([0])),
        ("n must be", lambda: small().n_best(0)),
    ],
)
def test_bad_arguments(message, call):
    with pytest.raises(CrfkitError, match=message):
        call()


@pytest.mark.parametrize("segment", [(1, 3, -1), (2, 2, -1), (-1, 1, -1), (5, 6, -1), (4, 6, -1), (0, 1, 3)])
def test_a_segment_outside_one_sentence(segment):
    with pytest.raises(CrfkitError, match="segment 0"):
        small().segment_probabilities([0] * 5, *([value] for value in segment))


def test_read_only_strided_and_float64_arrays_are_taken():
    emissions = np.random.default_rng(0).normal(size=(3, 5)).T
    frozen = np.ascontiguousarray(emissions, np.float32)
    frozen.flags.writeable = False
    np.testing.assert_array_equal(small(frozen).marginals(), small(emissions).marginals())
