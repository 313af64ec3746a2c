"""DataFrames, Arrow tables, Parquet and dict rows."""

import json
import sys
from itertools import count, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from crfkit import CrfkitError, Sentence, Source, formats

TOKENS = [["Anna", "left"], ["NA"]]
LABELS = [["B-PER", "O"], ["O"]]
BY_TOKEN = {"Sentence #": [1, None, 2], "Word": ["Anna", "left", "NA"], "Tag": ["B-PER", "O", "O"]}


def hugging_face_table(kind="Sequence"):
    """As the datasets library stores it, with the names of the classes in the schema."""
    names = {"pos_tags": ["NN", "VB"], "chunk_tags": ["O", "B-NP"], "ner_tags": ["O", "B-PER"]}
    features = {
        name: {"feature": {"names": tags, "_type": "ClassLabel"}, "_type": kind} for name, tags in names.items()
    }
    table = pa.table({"id": ["0", "1"], "tokens": TOKENS} | {name: [[1, 0], [0]] for name in names})
    return table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})


TABLES = {
    "lists": pd.DataFrame({"tokens": TOKENS, "labels": LABELS, "seen": pd.to_datetime(["2020-01-01", None])}),
    "arrays": pd.DataFrame({"tokens": map(np.array, TOKENS), "labels": map(np.array, LABELS)}),
    "lists read back from CSV": pd.DataFrame({"tokens": map(str, TOKENS), "labels": map(str, LABELS)}),
    "a token a row": pd.DataFrame(BY_TOKEN),
    "sentences in the index": pd.DataFrame(BY_TOKEN).ffill().set_index("Sentence #"),
    "no header": pd.DataFrame([[1, "Anna", "B-PER"], [1, "left", "O"], [2, "NA", "O"]]),
    "spans": pd.DataFrame({"text": ["Anna left", "NA"], "spans": [[(0, np.int64(4), "PER")], []]}),
    "dict rows": [{"tokens": tokens, "labels": labels} for tokens, labels in zip(TOKENS, LABELS, strict=True)],
    "dict of columns": {"tokens": TOKENS, "labels": LABELS},
    "Arrow": hugging_face_table(),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_tables(table):
    assert formats.is_table(table)
    for sentences in (formats.read(table), list(formats.read_rows(table, labelled=True))):
        assert [(row.tokens, row.labels) for row in sentences] == list(zip(TOKENS, LABELS, strict=True))
    assert [item.split() if isinstance(item, str) else item.tokens for item in formats.read_rows(table)] == TOKENS


@pytest.mark.parametrize(
    "data", ["a.csv", [], ["a b"], [(["a"], ["O"])], [Sentence(["a"])], np.array(["a"]), iter([{}])]
)
def test_what_is_no_table(data):
    assert not formats.is_table(data)


def test_each_row_gives_one_item_even_if_it_is_empty_or_long():
    table = pd.DataFrame({"text": ["Al left. He came back.", None, "42"]})
    assert list(formats.read_rows(table)) == ["Al left. He came back.", "", "42"]
    rows = [{"text": "Al left. He came back.", "spans": [[0, 2, "PER"]]}, {"text": "", "spans": []}]
    assert [len(sentence) for sentence in formats.read_rows(rows, labelled=True)] == [7, 0]


def test_an_endless_iterator_is_read_lazily():
    rows = ({"text": f"Row number {number}"} for number in count())
    assert list(islice(formats.read_rows(rows), 2)) == ["Row number 0", "Row number 1"]


def test_messages_name_the_arguments_of_source():
    table = pd.DataFrame({"tokens": [["a"]], "gold": [["B-X"]], "ner_2": [["B-Y"]]})
    with pytest.raises(CrfkitError, match=r'choose with Source\(table, columns="label=gold"\) or'):
        formats.read(table)
    assert formats.read(Source(table, columns="label=gold"))[0].labels == ["B-X"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame(BY_TOKEN | {"Word": ["Anna", "left", np.nan]}), "table:3: the token is missing.*keep_default_na"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "the same name"),
        ({"train": hugging_face_table()}, r"choose one, as data\['train'\]"),
        ({"text": "Anna left", "spans": []}, "put a single row in a list"),
        ([{"text": "a", "spans": []}, "b"], "row 2 is no dict"),
        (pd.DataFrame({"tokens": [], "labels": []}), "no sentences"),
    ],
)
def test_faults(table, message):
    with pytest.raises(CrfkitError, match=message):
        formats.read(table)


def test_parquet(tmp_path):
    pq.write_table(hugging_face_table("List"), path := tmp_path / "a.parquet")
    assert [sentence.labels for sentence in formats.read(path)] == LABELS
    assert formats.read(Source(path, columns="label=pos_tags"))[0].labels == ["VB", "NN"]
    assert formats.read(Source(path, label_names="O,B-NAME"))[0].labels == ["B-NAME", "O"]
    with pytest.raises(CrfkitError, match="--input-format parquet"):
        formats.read(path.rename(tmp_path / "a.bin"))
    assert len(formats.read(Source(tmp_path / "a.bin", format="parquet"))) == 2


def test_parquet_that_is_cut_or_has_no_reader(tmp_path, monkeypatch):
    (path := tmp_path / "a.parquet").write_bytes(b"PAR1 and then nothing")
    with pytest.raises(CrfkitError, match="not a whole Parquet file"):
        formats.read(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(CrfkitError, match=r"crfkit\[parquet\]"):
        formats.read(path)
