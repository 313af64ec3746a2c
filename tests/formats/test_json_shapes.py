"""JSON as programs dump it, other than an object for each record."""

import json

import pytest

from crfkit import CrfkitError

TOKENS = [["Eva", "sang"], ["In", "Riga", "."]]
LABELS = [["B-PER", "O"], ["O", "B-LOC", "O"]]
ROWS = [{"tokens": tokens, "tags": labels} for tokens, labels in zip(TOKENS, LABELS, strict=True)]
TUPLES = [list(zip(tokens, labels, strict=True)) for tokens, labels in zip(TOKENS, LABELS, strict=True)]
SHAPES = {
    "pandas by index": dict(enumerate(ROWS)),
    "a dict of columns": {"id": [1, 2], "tokens": TOKENS, "tags": LABELS},
    "a document of sentences": {"id": "d1", "text": "Eva sang In Riga.", "tokens": TOKENS, "tags": LABELS},
    "rows of the Hugging Face viewer": {"rows": [{"row_idx": 0, "row": row, "truncated_cells": []} for row in ROWS]},
    "wrappers of unusual names": {"version": 2, "nlu": {"common_examples": ROWS, "synonyms": []}},
    "tuples": TUPLES,
    "tuples in a field": [{"sentence": sentence} for sentence in TUPLES],
    "tokens and labels": list(zip(TOKENS, LABELS, strict=True)),
}


@pytest.mark.parametrize("value", SHAPES.values(), ids=SHAPES)
def test_each_shape_gives_the_same_sentences(pairs, to_tag, value):
    assert pairs(json.dumps(value), "a.json") == ["Eva/B-PER sang/O", "In/O Riga/B-LOC ./O"]
    assert to_tag(json.dumps(value), "a.json") == TOKENS


def test_tuples_in_a_cell_keep_their_middle_tags(read):
    (sentence,) = read("""sentence\n"[('Eva', 'NNP', 'B-PER'), ('sang', 'VBD', 'O')]"\n""", "a.csv")
    assert (sentence.tokens, sentence.labels) == (TOKENS[0], LABELS[0])
    assert sentence.columns == {"1": ["NNP", "VBD"]}


def test_texts_as_strings(to_tag):
    texts = ["Eva sang", "Riga"]
    assert to_tag(json.dumps(texts), "a.json") == texts
    assert to_tag("\n".join(map(json.dumps, texts)), "a.jsonl") == texts


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"train": ROWS, "test": ROWS}, "'train', 'test' each hold records"),
        ([["Eva sang", "POS"], ["It rained", "NEG"]], "expected a JSON object"),
        ({"text": "Eva sang", "entities": [["Eva", "PER"]]}, 'expected "labels"'),
        (["Eva", "sang"], "expected a JSON object"),
    ],
)
def test_what_only_looks_like_these_is_refused(read, value, message):
    with pytest.raises(CrfkitError, match=message):
        read(json.dumps(value), "a.json")


@pytest.mark.parametrize("name", ["text", "body"])
def test_a_text_is_not_passed_over_for_an_inner_object(to_tag, name):
    record = {name: "Eva sang", "data": {"lang": "en"}, "quoted": {"text": "Who sang?", "urls": []}}
    assert to_tag(json.dumps(record), "a.jsonl") == ["Eva sang"]
    del record["data"]
    assert to_tag(json.dumps(record), "a.jsonl") == ["Eva sang"]
