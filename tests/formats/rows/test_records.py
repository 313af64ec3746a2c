"""A whole record a row, as corpora and libraries lay it out."""

import json

import pytest

from crfkit import CrfkitError
from crfkit.limits import MAX_LINE_CHARACTERS

TEXT = "王芳在成都"
LABELS = ["B-PER", "I-PER", "O", "B-LOC", "I-LOC"]
TRIPLES = [[0, 2, "PER"], [3, 5, "LOC"]]
TOKENS = [{"orth": token, "tag": "X", "ner": label} for token, label in zip(TEXT, LABELS, strict=True)]


def objects(keys, inclusive=False):
    rows = [(start, end - inclusive, label, TEXT[start:end]) for start, end, label in TRIPLES]
    return [dict(zip(keys.split(), row, strict=False)) for row in rows]


RECORDS = {
    "doccano": {"id": 1, "text": TEXT, "label": TRIPLES, "Comments": []},
    "doccano 1.3": {"id": 1, "data": TEXT, "label": TRIPLES},
    "doccano 1.0": {"id": 1, "text": TEXT, "meta": {}, "annotation_approver": None, "labels": TRIPLES},
    "doccano with relations": {
        "text": TEXT,
        "entities": objects("start_offset end_offset label"),
        "relations": [{"id": 0, "from_id": 0, "to_id": 1, "type": "in"}],
    },
    "doccano with intents": {"text": TEXT, "cats": ["travel"], "entities": TRIPLES},
    "a class beside the spans": {"text": TEXT, "label": "news", "entities": TRIPLES},
    "spaCy": [TEXT, {"entities": TRIPLES}],
    "spaCy's Doc": {
        "text": TEXT,
        "ents": objects("start end label"),
        "sents": [{"start": 0, "end": 5}],
        "tokens": [{"id": index, "start": index, "end": index + 1, "pos": "X"} for index in range(5)],
    },
    "spaCy's span group": {"text": TEXT, "spans": {"sc": objects("start end label")}},
    "spaCy 2": {"id": 0, "paragraphs": [{"raw": None, "sentences": [{"tokens": TOKENS, "brackets": []}]}]},
    "NER Annotator": {"classes": ["PER", "LOC"], "annotations": [[TEXT, {"entities": TRIPLES}], None]},
    "CLUENER": {"text": TEXT, "label": {"PER": {"王芳": [[0, 1]]}, "LOC": {"成都": [[3, 4]]}}},
    "CMeEE": {"text": TEXT, "entities": objects("start_idx end_idx type entity", inclusive=True)},
    "CMeEE V2": {"text": TEXT, "entities": objects("start_idx end_idx type entity")},
    "CCKS 2019": {
        "originalText": TEXT,
        "entities": [span | {"overlap": 0} for span in objects("start_pos end_pos label_type")],
    },
    "Dataturks": {
        "content": TEXT,
        "annotation": [
            {"label": [span.pop("label")], "points": [span]} for span in objects("start end label text", True)
        ],
    },
    "Rasa": {"text": TEXT, "intent": "tell", "entities": objects("start end entity value")},
    "a pipeline of Transformers": {"text": TEXT, "entities": objects("start end entity_group word")},
    "nested offsets": {
        "text": TEXT,
        "entity_list": [{"entity_index": {"begin": a, "end": b}, "entity_type": label} for a, b, label in TRIPLES],
    },
    "a length": {"text": TEXT, "entities": [{"offset": a, "length": b - a, "category": c} for a, b, c in TRIPLES]},
    "a pair with a list": [TEXT, TRIPLES],
    "type first": {"text": TEXT, "labels": [["T0", label, a, b, TEXT[a:b]] for a, b, label in TRIPLES]},
    "an object of lists": {"text": TEXT, "entities": {"start": [0, 3], "end": [2, 5], "label": ["PER", "LOC"]}},
    "unknown names": {"uid": "a1", "body": TEXT, "marks": TRIPLES},
    "tokens of an unknown name": {"zi": list(TEXT), "biaoqian": LABELS},
    "tokens named text": {"text": list(TEXT), "label": LABELS},
    "a label for each character": {"text": TEXT, "labels": LABELS},
    "strings": {"words": " ".join(TEXT), "ner": " ".join(LABELS)},
    "other lists": {"tokens": list(TEXT), "pos_tags": ["N"] * 5, "chunk_tags": ["B-NP"] * 5, "bio_tags": LABELS},
    "tags that are parts of speech": {"tokens": list(TEXT), "tags": ["N"] * 5, "ner": LABELS},
    "labels twice": {"tokens": list(TEXT), "labels": [1, 2, 0, 3, 4], "ner_tags": LABELS},
    "WikiANN": {"tokens": list(TEXT), "ner_tags": LABELS, "langs": ["zh"] * 5, "spans": ["PER: 王 芳"]},
    "a wrapper": {"version": 2, "data": [{"text": TEXT, "spans": TRIPLES}]},
    "pandas by column": {"tokens": {"0": list(TEXT)}, "labels": {"0": LABELS}},
    "pandas split": {"columns": ["tokens", "labels"], "index": [0], "data": [[list(TEXT), LABELS]]},
}
SAVED_AS = {
    "a line": json.dumps,
    "indented": lambda record: json.dumps(record, indent=2),
    "an array": lambda record: json.dumps([record], ensure_ascii=False),
    "an indented array": lambda record: json.dumps([record], indent="\t"),
}


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_layouts_of_json(spans, record):
    for dump in SAVED_AS.values():
        for name in ("a.json", "a.txt"):
            assert spans(dump(record), name) == ["王芳/PER", "成都/LOC"]


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_a_tagger_gets_the_text_of_each_layout(to_tag, record):
    (given,) = to_tag(json.dumps(record), "a.json")
    assert "".join(given).replace(" ", "") == TEXT


TABLES = {
    "pandas": "id,tokens,ner_tags\n0,\"['Al', \"\"'s\"\", ',']\",\"['B-PER', 'O', 'O']\"\n",
    "NumPy": "tokens,ner_tags\n\"['Al' \"\"'s\"\"\n ',']\",['B-PER' 'O' 'O']\n",
    "NumPy's scalars": "tokens,tags\n\"['Al', \"\"'s\"\", ',']\",\"[np.str_('B-PER'), np.str_('O'), np.str_('O')]\"\n",
    "tuples": "words;tags\n('Al', \"'s\", ',');('B-PER', 'O', 'O')\n",
    "JSON between tabs": 'tokens\tlabels\n["Al", "\'s", ","]\t["B-PER", "O", "O"]\n',
    "a text with a list": "Sentence,POS,Tag\n\"Al 's ,\",\"['N', 'P', ',']\",\"['B-PER', 'O', 'O']\"\n",
    "commas between labels": 'sentence,word_labels\n"Al \'s ,","B-PER,O,O"\n',
    "words in a cell": 'tokens,labels\n"Al \'s ,",B-PER O O\n',
    "no header": "Al 's ,\tB-PER O O\n",
    "lists and no header": "['Al', \"'s\", ',']\t['B-PER', 'O', 'O']\n",
    "PaddleNLP": "text_a\tlabel\nAl\x02's\x02,\tPER-B\x02O\x02O\n",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_a_sentence_a_row(pairs, text):
    assert pairs(text, "a.csv") == ["Al/B-PER 's/O ,/O"]
    assert pairs(text, "a.tsv" if "\t" in text else "a.txt") == ["Al/B-PER 's/O ,/O"]


@pytest.mark.parametrize(
    "cell", ["[(0, 2, 'PER')]", "{'entities': [(0, 2, 'PER')]}", "[{'start': 0, 'end': 2, 'label': 'PER'}]"]
)
def test_spans_in_a_cell(pairs, cell):
    assert pairs(f'text,annotations\nAl left,"{cell}"\nHi,[]\n', "a.csv") == ["Al/B-PER left/O", "Hi/O"]


def test_integers_as_hugging_face_writes_them(pairs):
    text = "id,tokens,pos_tags,ner_tags\n0,['Al' 'left'],[22 38],[1 0]\n"
    assert pairs(text, "a.csv", label_names="O,B-PER") == ["Al/B-PER left/O"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tokens,labels\n['a' 'b' ... 'z'],['O' 'O' ... 'O']\n", ":2: .*NumPy cut it short"),
        ('tokens,labels\n"[Anna, left]","[B-PER, O]"\n', ":2: .*need quotes"),
        ("tokens,labels\n['a'],['O']\n['a'],['O']\n['b',['O']\n", ":4: 'tokens' holds no whole list"),
        ("text,label\nA fine film,pos\nA dull one,neg\n", "a class for the whole text"),
        ("text,label\n好看,1\n难看,0\n", "a class for the whole text"),
        ("A fine film\t1\nA dull one\t0\n", "a class for the whole text"),
        ("text,spans\nAl left,\"[(0, 2, 'PER')]\"\nHi,\n", r":3: .*write \[\] in 'spans'"),
    ],
)
def test_faults_of_tables(read, text, message):
    with pytest.raises(CrfkitError, match=message):
        read(text, "a.csv")


@pytest.mark.parametrize("text", [{}, {"text": "Anna Lee left Oslo"}])
def test_spans_that_count_tokens_are_refused(read, text):
    with pytest.raises(CrfkitError, match="give positions of tokens as a label for each"):
        read(json.dumps(text | {"tokens": ["Anna", "Lee", "left", "Oslo"], "entities": [[0, 2, "A"], [3, 4, "B"]]}))


def test_token_ids_are_no_tokens(read):
    with pytest.raises(CrfkitError, match='expected "tokens"'):
        read(json.dumps({"tokens": [101, 2054], "labels": ["O", "O"]}))


def test_a_cell_may_be_as_long_as_a_line(to_tag):
    text = "word " * 100_000
    assert to_tag(f"id,text\n1,{text}\n", "a.csv") == [text]


@pytest.mark.parametrize("name", ["a.json", "a.txt"])
def test_an_array_may_be_longer_than_a_line_but_not_its_texts(to_tag, name):
    text = "a" * (MAX_LINE_CHARACTERS // 2)
    assert to_tag(json.dumps([{"text": text}] * 3), name) == [text] * 3
    with pytest.raises(CrfkitError, match=":2: the text is past the limit"):
        to_tag(json.dumps([{"text": text}, {"text": text * 3}]), name)


@pytest.mark.parametrize("depth", [150, 5000])
def test_deep_nesting_is_refused(to_tag, depth):
    with pytest.raises(CrfkitError, match=":2: the JSON has nesting too deep"):
        to_tag('{"text": "a"}\n{"text": "a", "x": ' + "[" * depth + "]" * depth + "}\n")
