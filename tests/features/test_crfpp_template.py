import gzip
import re
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crfkit import CrfkitError, Sentence
from crfkit.features import crfpp
from crfkit.features.index import FeatureIndex

SENTENCE = Sentence(["the", "cat"], columns={"pos": ["DT", "NN"]})


def expanded(template):
    """The names of each token's U features, and those of its B features."""
    index = FeatureIndex(crfpp(template))
    encoded = index.grow([SENTENCE])
    return [
        rows and [names(rows.ids[start:end]) for start, end in pairwise(rows.bounds)]
        for rows, names in ((encoded.states, index.state_names), (encoded.edges, index.edge_names))
    ]


def test_a_name_is_the_whole_expanded_line():
    states, edges = expanded("# words\nU05:%x[-1,0]/%x[0,0]\n\nU1:%x[2,1]!\nU\nB\nB2:%x[-1,1]>%x[0,1]")
    assert states == [["U05:_B-1/the", "U1:_B+1!", "U"], ["U05:the/cat", "U1:_B+2!", "U"]]
    assert edges == [[], ["B2:DT>NN"]]


def test_lines_without_distinct_identifiers_share_features():
    index = FeatureIndex(crfpp("U:%x[-1,0]\nU:%x[0,0]"))
    assert index.grow([SENTENCE]).states.ids.tolist() == [0, 1, 1, 2]


@pytest.mark.parametrize(
    "saved",
    ["\ufeffU0:%x[0,0]\r\nB\r\n", "U0:%x[0,0]\rB", "  U0:%x[0,0] \t\n\n\n  # note\nB ", "U0:%x[0,0]\u00a0\nB\n"],
)
def test_a_template_reads_the_same_however_it_was_saved(saved):
    assert expanded(saved) == expanded("U0:%x[0,0]\nB\n")


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("B\nu0:%x[0,0]", "line 2: a line starts with U, B or #"),
        ("U0:%x[0, 0]", r"line 1: a macro is %x\[row,column\]"),
        ("U0:%x[+1,0]", "without spaces or a plus sign"),
        ("U0:%x[0,-1]", "a macro is"),
        ("U0:%t[0,0,'a']", "a macro is"),
        ("U0:%x[101,0]", "from -100 to 100"),
        ("U" + "%x[0,0]" * 33, "past the limit of 32"),
        ("U0:%x[0,0]\n" * 10_001, "past the limit of 10,000"),
        ("# nothing\nB", "no macro"),
        ("Unigrams.txt", "not its path"),
        ("U0:%x[0,2]", r"%x\[_,2\] needs 2 column\(s\) besides token and label, but the input has pos"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_template_is_refused(template, message):
    with pytest.raises(CrfkitError, match=message):
        expanded(template)


fragments = st.sampled_from(
    ["\nU", "\nB", "\n#", "%x[0,0]", "%x[-2,1]", "%x[1,7]", "%x[", "%", "]", ",", "-", "9", "/"]
)


@settings(max_examples=100)
@given(st.lists(fragments | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_gives_crfpps_names_or_our_error(text):
    def value(macro):
        row = int(macro[1])
        cells = [SENTENCE.tokens, SENTENCE.columns["pos"]][int(macro[2])]
        return f"_B{row}" if row < 0 else cells[row] if row < 2 else f"_B+{row - 1}"

    template = f"U%x[1,0]{text}"
    lines = [line.strip() for line in re.split("[\r\n]", template)]
    with suppress(CrfkitError):
        first_token = expanded(template)[0][0]
        assert set(first_token) == {re.sub(r"%x\[(-?\d+),(\d+)]", value, line) for line in lines if line[:1] == "U"}


def test_the_chunking_template_gives_as_many_attributes_as_crfsuite_counts(shared):
    with gzip.open(shared / "data/en/conll2000/train.txt.gz", "rt") as file:
        tables = [[line.split() for line in block.splitlines()] for block in file.read().strip().split("\n\n")]
    corpus = [Sentence([row[0] for row in rows], columns={"pos": [row[1] for row in rows]}) for rows in tables]
    spans = [(0, 1, range(-2, 3)), (0, 2, (-1, 0)), *((1, size, range(-2, 4 - size)) for size in (1, 2, 3))]
    lines = [
        f"U{column}{size}{first}:" + "/".join(f"%x[{first + n},{column}]" for n in range(size))
        for column, size, firsts in spans
        for first in firsts
    ]
    index = FeatureIndex(crfpp("\n".join(lines)))
    index.grow(corpus)
    assert index.state_count == 338_551
