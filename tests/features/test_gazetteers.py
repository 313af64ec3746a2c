"""Lists of names matched against tokens."""

from pathlib import Path

import pytest

from crfkit import CrfkitError, Sentence, SparseTask, Tagger
from crfkit.features import bias, gazetteer
from crfkit.features.index import FeatureIndex


def marks(feature, tokens):
    """Each token's values, joined by +, or a dot for none."""
    index = FeatureIndex([feature])
    rows = index.grow([Sentence(tokens.split() if isinstance(tokens, str) else tokens)]).states
    names = [name.partition("=")[2] for name in index.state_names(rows.ids)]
    return " ".join("+".join(names[start:end]) or "." for start, end in zip(rows.bounds, rows.bounds[1:], strict=False))


@pytest.mark.parametrize(
    ("entries", "tokens", "expected"),
    [
        (["New York", "Rio de Janeiro", "Oslo"], "NEW york or Rio de Janeiro or Oslo , New", "B E . B I E . S . ."),
        (["New York", "New York Times", "York"], "New York Times", "B E+I+S E"),
        (["St. Louis"], "St . Louis St. Louis", "B I E B E"),
        (["St. Louis"], ["St. Louis", "", "x"], "S . ."),
        ([("O'Hare", "Airport")], "O ’ Hare Airport", "B I I E"),
        (["Indiana", "Route 166"], "in Diana Route 1 66", ". . . . ."),
        (["北京大学", "IBM"], "北京 大学 北 京 大 学 Ｉ Ｂ Ｍ", "B E B I I E B I E"),
        ("\ufeffNew  York\r\n\r\nOslo \r\n", "New York Oslo", "B E S"),
        ({"city": ["New York"], "state": "New York\nOhio"}, "New York Ohio", "B-city+B-state E-city+E-state S-state"),
        ([], "Oslo", "."),
    ],
)
def test_matches(entries, tokens, expected):
    assert marks(gazetteer(entries), tokens) == expected


def test_case_can_matter():
    assert marks(gazetteer(["US"], ignore_case=False), "us US") == ". S"


@pytest.mark.parametrize("entries", ["streets.txt", Path("streets"), [3], [["a", None]]])
def test_what_is_no_list_of_names_is_refused(entries):
    with pytest.raises(CrfkitError, match="a gazetteer"):
        gazetteer(entries)


def test_a_listed_name_that_training_never_saw_is_found():
    class Places(SparseTask):
        name = "places"

        def features(self):
            return [bias, gazetteer(["New York", "San Jose"])]

    tagger = Tagger.train(Places, [(["fly", "to", "New", "York", "today"], ["O", "O", "B-LOC", "I-LOC", "O"])])
    assert [span.text for span in tagger.tag("San Jose is a new town").spans] == ["San Jose"]
