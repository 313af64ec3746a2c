"""Exports of annotation tools, in the shapes that the tools write."""

import csv
import io
import json

import pytest

from crfkit import CrfkitError, CrfkitWarning

ANNA = {"start": 0, "end": 4, "text": "Anna", "labels": ["PER"]}
LEFT = {"start": 5, "end": 9, "text": "left", "labels": ["ACT"]}


def annotation(*values, **details):
    results = [{"id": "x1", "from_name": "label", "to_name": "text", "value": value} for value in values]
    results.append({"from_id": "x1", "to_id": "x2", "type": "relation", "direction": "right"})
    return {"id": 9, "completed_by": 1, "result": results, "was_cancelled": False, "ground_truth": False} | details


def task(*annotations, text="Anna left", **details):
    return {
        "id": 1,
        "annotations": list(annotations),
        "drafts": [],
        "predictions": [],
        "data": {"text": text},
    } | details


def row(number, annotator, **fields):
    stamps = {"annotation_id": annotator and 10 * number + annotator, "created_at": None, "lead_time": 2.5}
    return {"text": "Anna left", "id": number, "annotator": annotator} | stamps | fields


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_label_studio_keeps_only_finished_annotations(pairs):
    comment = {"start": 0, "end": 4, "text": ["a name"]}
    tasks = [
        task(annotation(ANNA, comment, {"choices": ["neutral"]})),
        task(annotation(LEFT, was_cancelled=True)),
        task(predictions=[annotation(LEFT)], drafts=[annotation(LEFT)]),
        task(annotation(), text="Nothing"),
        task(annotation(LEFT, was_cancelled=True), annotation(ANNA)),
        task(annotation(ANNA), annotation(ANNA, completed_by=2)),
        task(annotation(ANNA, ground_truth=True), annotation(LEFT, completed_by=2)),
    ]
    with pytest.warns(CrfkitWarning, match="left out 2 of 7 records as cancelled or not annotated"):
        found = pairs(json.dumps(tasks, indent=1), "a.json")
    assert found == ["Anna/B-PER left/O", "Nothing/O", *["Anna/B-PER left/O"] * 3]


def test_label_studio_text_may_have_any_name(spans):
    data = {"ner": "Anna left", "source": "web", "meta": {"year": 2020}}
    assert spans(json.dumps([task(annotation(ANNA), data=data)]), "a.json") == ["Anna/PER"]


def test_a_region_without_a_label_is_reported(spans):
    with pytest.warns(CrfkitWarning, match="1 without a type"):
        assert spans(json.dumps([task(annotation(ANNA, LEFT | {"labels": []}))]), "a.json") == ["Anna/PER"]


@pytest.mark.parametrize(("annotator", "expected"), [("latest", "Anna/PER"), ("2", "left/ACT"), ("a@b.c", "left/ACT")])
def test_annotators_who_differ(spans, annotator, expected):
    earlier = annotation(LEFT, completed_by={"id": 2, "email": "a@b.c"}, updated_at="2024-01-01")
    export = json.dumps([task(annotation(ANNA, updated_at="2024-02-01"), earlier)])
    assert spans(export, "a.json", annotator=annotator) == [expected]


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.tsv"])
def test_label_studio_rows(pairs, name):
    rows = [row(1, 1, ner=[ANNA]), row(2, None), row(3, 1), row(1, 2, ner=[ANNA])]
    text = io.StringIO(json.dumps(rows) if name == "a.json" else "")
    if name != "a.json":
        delimiter = "," if name == "a.csv" else "\t"
        writer = csv.DictWriter(text, sorted(rows[0]), delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        writer.writerows(fields | ({"ner": json.dumps(fields["ner"])} if "ner" in fields else {}) for fields in rows)
    with pytest.warns(CrfkitWarning, match="left out 1 of 3"):
        assert pairs(text.getvalue(), name) == ["Anna/B-PER left/O", "Anna/O left/O"]


def test_an_export_without_annotations_is_refused_but_can_be_tagged(read, to_tag):
    export = json.dumps([task(), task(text="Bob came")])
    with pytest.raises(CrfkitError, match="every record is cancelled or not annotated"):
        read(export, "a.json")
    assert to_tag(export, "a.json") == ["Anna left", "Bob came"]


def prodigy(answer, **fields):
    words = [("Anna", 0, 4), ("left", 5, 9)]
    tokens = [{"text": word, "start": start, "end": end, "id": 0, "ws": True} for word, start, end in words]
    return {
        "text": "Anna left",
        "_input_hash": -5,
        "tokens": tokens,
        "_view_id": "ner_manual",
        "answer": answer,
    } | fields


def test_prodigy(pairs):
    anna = {"start": 0, "end": 4, "token_start": 0, "token_end": 0, "label": "PER", "source": "en_core_web_sm"}
    left = {"start": 5, "end": 9, "label": "PER"}
    export = jsonl(
        prodigy("accept"),
        prodigy("reject", spans=[left]),
        prodigy("ignore", spans=[]),
        prodigy("accept", spans=[anna, left | {"answer": "reject"}]),
        prodigy("accept", spans=[anna], _view_id="ner"),
        prodigy("accept", spans=[anna], tokens=[{"text": "[CLS]"}, {"text": "anna"}, {"text": "left"}]),
    )
    with pytest.warns(CrfkitWarning, match="left out 2 of 6 records as not accepted"):
        found = pairs(export, "a.jsonl")
    assert found == ["Anna/O left/O", "Anna/B-PER left/O", "Anna/B-PER left/None", "Anna/B-PER left/O"]


def test_the_answer_to_a_question_is_no_verdict(spans):
    assert spans(jsonl({"text": "Anna left", "spans": [[0, 4, "PER"]], "answer": "Anna"})) == ["Anna/PER"]


@pytest.mark.parametrize("other", ["text", "title"])
def test_of_several_texts_the_spans_quote_one(spans, other):
    data = {other: "What the papers wrote", "clean": "Anna left"}
    assert spans(json.dumps([task(annotation(ANNA), data=data)]), "a.json") == ["Anna/PER"]


def test_an_annotation_as_label_studio_writes_it_to_a_storage(spans):
    stored = annotation(ANNA, task={"id": 1, "data": {"text": "Anna left"}})
    assert spans(json.dumps(stored), "a.json") == ["Anna/PER"]


def test_label_studio_exports_that_cannot_be_read_in_one_way(read):
    unquoted = {"start": 0, "end": 4, "labels": ["PER"]}
    two_texts = annotation(unquoted, unquoted)
    two_texts["result"][1]["to_name"] = "reply"
    for record, message in [
        (task(annotation(unquoted), text="/data/upload/1/letter.txt"), "holds the address of the text"),
        (task(two_texts), "spans in several texts"),
        (row(1, 1, label=[ANNA], acts=[LEFT]), "--columns spans=label or --columns spans=acts"),
    ]:
        with pytest.raises(CrfkitError, match=message):
            read(json.dumps([record]), "a.json")


def test_label_studio_writes_labels_with_spaces_to_conll(spans):
    assert spans("-DOCSTART- -X- O\nAnna -X- _ B-First name\nleft -X- _ O\n", "a.conll") == ["Anna/First name"]


def test_a_text_that_prodigy_only_classified_is_no_text_without_names(pairs):
    named = {"text": "Anna left", "spans": [[0, 4, "PER"]], "answer": "accept", "_view_id": "ner_manual"}
    classified = {"text": "Bo came", "label": "NEWS", "answer": "accept", "_view_id": "classification"}
    with pytest.warns(CrfkitWarning, match="1 of 2 records as not accepted or only classified"):
        assert pairs(jsonl(named, classified), "a.jsonl") == ["Anna/B-PER left/O"]


def test_the_users_of_an_old_doccano_are_not_merged(spans):
    marks = [
        {"label": 4, "start_offset": 0, "end_offset": 4, "user": 1},
        {"label": 7, "start_offset": 5, "end_offset": 9, "user": 2},
    ]
    export = jsonl({"text": "Anna left", "annotations": marks})
    with pytest.raises(CrfkitError, match="--annotator 1 or --annotator 2"):
        spans(export, "a.jsonl")
    with pytest.raises(CrfkitError, match="--label-names 7=TYPE7"):
        spans(export, "a.jsonl", annotator=2)
    assert spans(export, "a.jsonl", annotator=2, label_names="4=PER,7=ACT") == ["left/ACT"]


def test_spans_typed_as_token_labels_are_joined(pairs):
    marks = [[0, 4, "B-PER"], [5, 8, "I-PER"], [9, 12, "O"], [13, 15, "B-PER"]]
    assert pairs(jsonl({"text": "Anna Lee met Bo", "label": marks}), "a.jsonl") == [
        "Anna/B-PER Lee/I-PER met/O Bo/B-PER"
    ]
    assert pairs(jsonl({"text": "a@b", "label": [[0, 1, "E-mail"]]}), "a.jsonl")[0].startswith("a/B-E-mail")
