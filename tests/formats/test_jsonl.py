import json

import pytest

from crfkit import CrfkitError, CrfkitWarning, Span

TOKENS, LABELS, TEXT = ["Anna", "Lee", "left"], ["B-PER", "I-PER", "O"], "Anna Lee left"


def line(**fields):
    return json.dumps(fields) + "\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (line(tokens=TOKENS, labels=LABELS), {}),
        (line(id=1, words=TOKENS, tags=LABELS), {}),
        (line(tokens=TOKENS, pos_tags=[5, 5, 9], ner_tags=[1, 2, 0]), {"label_names": "O,B-PER,I-PER"}),
        (line(mots=TOKENS, labels=[1, 1, 1], gold=LABELS), {"columns": "token=mots,label=gold"}),
        (line(text=TEXT, label=[[0, 8, "PER"]]), {}),
        (line(text=TEXT, labels=[[0, 9, "PER"]]), {}),
        (line(text=TEXT, entities=[{"id": 4, "label": "PER", "start_offset": 0, "end_offset": 8}]), {}),
        (line(text=TEXT, label=[{"start": 0, "end": 8, "text": "Anna Lee", "labels": ["PER"]}]), {}),
        (line(text=TEXT, tokens=[{"text": token} for token in TOKENS], spans=[[0, 8, "PER"]]), {}),
        (line(text=TEXT, tokens=TOKENS, labels=LABELS, spans=[[0, 8, "PER"]]), {}),
        (line(text=TEXT, spans=[[0, 13, "EVENT"], [0, 8, "PER"]]), {"span_types": "PER"}),
        ("\ufeff\r\n" + line(tokens=TOKENS, labels=LABELS).replace("\n", "\r\n\r\n"), {}),
        (json.dumps([{"tokens": TOKENS, "labels": LABELS}], indent=2), {}),
    ],
    ids=range(13),
)
def test_the_usual_layouts(pairs, text, options):
    assert pairs(text, "a.json", **options) == ["Anna/B-PER Lee/I-PER left/O"]


def test_the_content_tells_the_format(pairs):
    assert pairs(line(text="Hi there", label=[]), "export") == ["Hi/O there/O"]


def test_partial_labels_weights_and_columns(read):
    text = line(tokens=TOKENS, labels=[None, ["B-PER", "O"], -100], weight=3, pos=["N", "N", "V"], again=LABELS)
    (sentence,) = read(text, columns="tag=pos")
    assert (sentence.labels, sentence.weight) == ([None, {"B-PER", "O"}, None], 3)
    assert sentence.columns == {"tag": ["N", "N", "V"]}
    assert read(line(text=TEXT, spans=[[0, 8, "PER"]], partial=True))[0].labels == ["B-PER", "I-PER", None]


def test_a_span_joins_the_sentences_it_runs_across(pairs):
    text = line(text="We saw Yes! Tomorrow twice. Bye", spans=[[7, 20, "FILM"]])
    assert pairs(text) == ["We/O saw/O Yes/B-FILM !/I-FILM Tomorrow/I-FILM twice/O ./O", "Bye/O"]


def test_spans_that_do_not_fit_are_counted_in_one_warning(read):
    spans = [[0, 14, "ORG"], [8, 14, "LOC"], [15, 19, "A"], [20, 24, "B"], [24, 25, "C"]]
    with pytest.warns(CrfkitWarning, match="1 inside or .* 1 off token .* 1 sharing .* 1 without a token") as warned:
        (sentence,) = read(line(text="Bank of Norway 1990-1991 ", spans=spans))
    assert len(warned) == 1
    assert sentence.labels == ["B-ORG", "I-ORG", "I-ORG", "B-A"]
    assert sentence.spans == [Span(0, 14, "ORG", "Bank of Norway"), Span(15, 19, "A", "1990")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"tokens": ["a"', "this is not JSON"),
        ("7", "expected a JSON object"),
        ('{"a":' + "[" * 100_000, "nesting too deep"),
        ('{"text": "\\ud83d", "spans": []}', "half of a character"),
        (line(phrase="a"), "the fields are 'phrase'"),
        (line(tokens=TOKENS), 'expected "labels"'),
        (line(text=TEXT, label=["positive"]), 'expected "labels"'),
        (line(tokens=TOKENS, labels=["O"]), "3 tokens but 1 labels"),
        (line(tokens=TOKENS, ner_tags=[1, 2, 0]), "--label-names"),
        (line(tokens=["a", 1], labels=["O", "O"]), "a token is a string"),
        (line(tokens=["a"], labels=[0.5]), "a label is a string"),
        (line(tokens=["a"], labels=["O"], weight="NaN"), "a weight is a number"),
        (line(text=TEXT, spans=[[5, 99, "X"]]), "outside the text"),
        (line(text=TEXT, spans=[[0, "X"]]), "a span is"),
        (line(text="Hi Al!", spans=[{"start": 4, "end": 6, "text": "Al", "label": "X"}]), "are 'l!', not 'Al'"),
        (line(text=TEXT, tokens=TOKENS, labels=LABELS, spans=[[0, 4, "PER"]]), "disagree"),
        (line(text=TEXT, tokens=TOKENS, labels=["O"] * 3, spans=[[0, 4, "PER"]]), "disagree"),
    ],
    ids=range(17),
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(CrfkitError, match=f"a.jsonl:2: .*{message}"):
        read(line(tokens=TOKENS, labels=LABELS) + text, "a.jsonl")


def test_integer_and_named_labels_may_share_a_file(pairs):
    text = '{"tokens": ["Eva"], "labels": ["B-PER"]}\n{"tokens": ["Riga"], "ner_tags": [1]}\n'
    assert pairs(text, "a.jsonl", label_names="O,B-LOC") == ["Eva/B-PER", "Riga/B-LOC"]
