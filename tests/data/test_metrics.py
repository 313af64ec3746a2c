import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score, precision_score, recall_score

from crfkit import CrfkitError, Sentence
from crfkit.data.metrics import score


def scored(gold, predicted, scheme):
    sides = ([Sentence(["w"] * len(labels), labels)] for labels in (gold, predicted))
    return score(*sides, scheme)


def test_spans_count_only_when_both_ends_and_the_type_match():
    gold, predicted = ["B-X", "E-X", "O", "S-Y", "S-X"], ["B-X", "E-X", "S-X", "S-X", "S-X"]
    assert dict(scored(gold, predicted, "BMES")) == pytest.approx(
        {"accuracy": 3 / 5, "precision": 2 / 4, "recall": 2 / 3, "f1": 4 / 7}
    )


@pytest.mark.parametrize("kind", ["", "-micro avg", "-A-B"])
def test_any_type_name_is_scored(kind):
    gold, predicted = ([prefix + kind for prefix in side] for side in ("BMES", "BESS"))
    scores = scored(gold, predicted, "BMES")
    assert (scores["precision"], scores["recall"]) == pytest.approx((1 / 3, 1 / 2))


def test_plain_tags_have_only_accuracy():
    assert dict(scored(["NOUN", "VERB"], ["NOUN", "NOUN"], None)) == {"accuracy": 0.5}


def test_partial_gold_counts_what_is_known():
    assert scored([None, frozenset("ab"), frozenset("ab"), "c"], list("abcc"), None)["accuracy"] == 2 / 3


def test_nothing_to_score():
    with pytest.raises(CrfkitError, match="nothing to score"):
        scored([None], ["a"], None)


LABELS = st.sampled_from(["O", *(f"{prefix}-{kind}" for prefix in "BIES" for kind in "XY")])


@given(st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=12))
def test_span_scores_are_seqevals(pairs):
    gold, predicted = map(list, zip(*pairs, strict=True))
    scores = scored(gold, predicted, "BIOES")
    for name, oracle in (("precision", precision_score), ("recall", recall_score), ("f1", f1_score)):
        assert scores[name] == pytest.approx(oracle([gold], [predicted], zero_division=0))
