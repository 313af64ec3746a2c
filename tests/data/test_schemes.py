from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit.data.labels import complete_labels
from crfkit.data.schemes import (
    SCHEMES,
    Chunk,
    convert_labels,
    detect_scheme,
    find_chunks,
    may_follow,
    spell_chunks,
    standard_spellings,
)


@st.composite
def chunked(draw):
    chunks, position = [], 0
    for size, kind in draw(st.lists(st.tuples(st.integers(1, 4), st.sampled_from([None, "A", "B-C"])), max_size=6)):
        chunks += [Chunk(position, position + size, kind)] if kind else []
        position += size
    return chunks, position


@pytest.mark.parametrize("scheme", SCHEMES)
@given(chunked())
def test_spelled_chunks_read_back(scheme, case):
    chunks, length = case
    assert find_chunks(spell_chunks(chunks, length, scheme)) == chunks


@pytest.mark.parametrize("scheme", ["BIO", "BIOES", "BMES", "BILOU"])
def test_legal_paths_are_exactly_the_well_formed_ones(scheme):
    for labels in product(complete_labels(["O", "B-X", "B-Y"], scheme), repeat=3):
        legal = all(may_follow(before, after, scheme) for before, after in pairwise(["O", *labels, "O"]))
        assert legal == (convert_labels(labels, scheme) == list(labels)), labels


@pytest.mark.parametrize(
    ("labels", "scheme"),
    [
        ("O B-X I-X", "BIO"),
        ("O I-X", "BIO"),
        ("B-X E-X S-X I-X", "BIOES"),
        ("B-X M-X E-X", "BMES"),
        ("B M E S", "BMES"),
        ("B-X L-X U-X", "BILOU"),
        ("NOUN VERB", None),
        ("S I O", None),
        ("B-X NOUN", None),
        ("-LRB- NN", None),
    ],
)
def test_detect_scheme(labels, scheme):
    assert detect_scheme(labels.split()) == scheme


@pytest.mark.parametrize(
    ("broken", "repaired"),
    [("M-X E-X", "B-X E-X"), ("B-X M-X O", "B-X E-X O"), ("B-X E-Y", "S-X S-Y"), ("O E-X", "O S-X")],
)
def test_repair_keeps_the_span(broken, repaired):
    assert convert_labels(broken.split(), "BMES") == repaired.split()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("O B_PER I_PER", "O B-PER I-PER"),
        ("O WORK_OF_ART-B WORK_OF_ART-I", "O B-WORK_OF_ART I-WORK_OF_ART"),
        ("O B-PLAN-B I-PLAN-B", "O B-PLAN-B I-PLAN-B"),
        ("o b-per", "O B-per"),
        ("N-S V-M", "N-S V-M"),
        ("O NOUN VERB ADJ_S", "O NOUN VERB ADJ_S"),
    ],
)
def test_standard_spellings(labels, expected):
    spellings = standard_spellings(labels.split())
    assert [spellings.get(label, label) for label in labels.split()] == expected.split()
