"""The lattice against the list of all paths, and against the textbook recursions where they are too many."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from crfkit.data.candidates import Candidates
from crfkit.lattice import Lattice, filled
from lattice_cases import cases, make_case

TINY = cases([3, 2, 4, 1], longest=4)
WIDE = cases([28, 7, 8, 9, 15, 16, 17, 33, 64, 115, 250], longest=9)  # around the vectors' and the tiles' widths


def probabilities(chain):
    paths = chain.paths()
    log_z = np.logaddexp.reduce(list(paths.values()))
    return {path: np.exp(score - log_z) for path, score in paths.items()}, log_z


@settings(max_examples=120)
@given(TINY)
def test_partition_marginals_and_best_path_equal_enumeration(case):
    lattice = case.lattice()
    for index, (chain, span) in enumerate(zip(case.chains(), case.spans, strict=True)):
        by_path, log_z = probabilities(chain)
        expected = np.zeros(chain.emissions.shape)
        for path, probability in by_path.items():
            expected[np.arange(len(path)), list(path)] += probability
        assert lattice.log_partition()[index] == pytest.approx(log_z, abs=1e-5)
        assert_allclose(lattice.marginals()[span], expected, atol=2e-6)
        assert chain.score(lattice.best_path()[span]) == max(chain.paths().values())


@given(TINY)
def test_n_best_lists_every_path_once_in_order(case):
    lattice = case.lattice()
    for chain, every, three in zip(case.chains(), lattice.n_best(10**9), lattice.n_best(3), strict=True):
        by_path, _ = probabilities(chain)
        assert sorted(tuple(path) for path, _ in every) == sorted(by_path)
        ranked = sorted(by_path.values(), reverse=True)
        assert_allclose([by_path[tuple(path)] for path, _ in every], ranked, atol=1e-9)
        assert_allclose(np.exp([value for _, value in every]), ranked, atol=1e-5)
        assert [value for _, value in three] == [value for _, value in every[:3]]


@settings(max_examples=80)
@given(TINY)
def test_any_path_and_its_segments_have_their_exact_probabilities(case):
    lattice = case.lattice()
    size = len(case.start)
    for labels in (lattice.best_path(), np.random.default_rng(0).integers(size, size=sum(case.lengths))):
        assert_array_equal(lattice.path_marginals(labels), lattice.marginals()[np.arange(len(labels)), labels])
        for index, (chain, span) in enumerate(zip(case.chains(), case.spans, strict=True)):
            by_path, _ = probabilities(chain)
            given = tuple(labels[span])
            assert np.exp(lattice.path_log_probability(labels)[index]) == pytest.approx(by_path.get(given, 0), abs=1e-5)
            segments = [(a, b, c) for b in range(len(given) + 1) for a in range(b) for c in (-1, size - 1)]
            expected = [
                sum(
                    probability
                    for path, probability in by_path.items()
                    if path[a:b] == given[a:b] and path[b : b + 1] != (c,)
                )
                for a, b, c in segments
            ]
            starts, ends, followers = np.array(segments, int).reshape(-1, 3).T
            found = lattice.segment_probabilities(labels, starts + span.start, ends + span.start, followers)
            assert_allclose(found, expected, atol=3e-6)


@settings(max_examples=100)
@given(WIDE)
def test_many_labels_equal_the_recursions(case):
    lattice = case.lattice()
    for index, (chain, span) in enumerate(zip(case.chains(), case.spans, strict=True)):
        assert lattice.log_partition()[index] == pytest.approx(chain.log_partition(), abs=2e-5)
        assert_allclose(lattice.marginals()[span], chain.posterior()[0], atol=5e-6)
        assert chain.score(lattice.best_path()[span]) == chain.best_score()


@given(WIDE)
def test_padded_rows_and_one_score_for_each_candidate_change_nothing(case):
    forms = [np.pad(case.emissions, ((0, 0), (0, 5)), constant_values=np.nan)]
    if case.rows is not None:
        spelled = filled(case.candidates, len(case.start))
        forms.append(case.emissions[np.repeat(np.arange(len(spelled)), np.diff(spelled.bounds)), spelled.labels])
    plain = case.lattice()
    gold = Candidates.from_rows(case.gold)
    for emissions in forms:
        other = case.lattice(emissions)
        assert_array_equal(other.best_path(), plain.best_path())
        assert_array_equal(other.marginals(), plain.marginals())
        assert_array_equal(other.loss(gold).values, plain.loss(gold).values)
        assert other.loss(gold).emissions.shape == emissions.shape
        assert [[v for _, v in paths] for paths in other.n_best(2)] == [
            [v for _, v in paths] for paths in plain.n_best(2)
        ]


def test_six_hundred_labels_with_candidates():
    case = make_case(0, 600, [7, 1, 5], candidates=True, partial=True)
    lattice = case.lattice()
    assert_allclose(lattice.marginals(), np.concatenate([chain.posterior()[0] for chain in case.chains()]), atol=2e-6)
    assert_allclose(lattice.loss(Candidates.from_rows(case.gold)).values, case.losses(), atol=2e-5)


def test_threads_change_no_bit():
    case = make_case(0, 28, [37] * 500)
    one = case.lattice()
    three = case.lattice(threads=3)
    gold = Candidates.from_rows(case.gold)
    assert len(three._shards()) > 3
    assert_array_equal(one.best_path(), three.best_path())
    assert_array_equal(one.marginals(), three.marginals())
    for a, b in zip(one.loss(gold), three.loss(gold), strict=True):
        assert_array_equal(a, b)
    last = replace(case, lengths=[37], emissions=case.emissions[-37:]).lattice()
    assert_array_equal(three.marginals()[-37:], last.marginals())


def test_plain_arrays_and_lists_stand_for_the_prepared_forms():
    case = make_case(0, 4, [5], candidates=True, partial=True)
    prepared = case.lattice()
    rows = [set(row) or None for row in case.rows]
    plain = Lattice(case.emissions.tolist(), case.transitions, start=case.start, end=case.end, candidates=rows)
    assert_array_equal(plain.marginals(), prepared.marginals())
    assert (
        plain.loss([row or None for row in case.gold]).values == prepared.loss(Candidates.from_rows(case.gold)).values
    )
    path = plain.best_path()
    assert plain.loss(path).values == pytest.approx(-plain.path_log_probability(path))


def test_ties_go_to_the_first_label():
    assert Lattice(np.zeros((3, 40)), np.zeros((40, 40))).best_path().tolist() == [0, 0, 0]


def test_a_batch_of_no_sentences():
    lattice = Lattice(np.zeros((0, 3)), np.zeros((3, 3)), [])
    assert lattice.best_path().shape == lattice.log_partition().shape == (0,)
    assert lattice.marginals().shape == (0, 3)
    assert not lattice.loss(Candidates.from_rows([])).transitions.any()
