"""Any input gives sentences or our own error, and what is written is read back."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError, Sentence, Source, formats
from crfkit.data.schemes import convert_labels
from crfkit.formats.reading import read_for_tagging

pytestmark = pytest.mark.filterwarnings("ignore::crfkit.CrfkitWarning")

SAMPLES = {
    "conll": "-DOCSTART- O\n\n# weight = 2\nAnna N B-PER\nLee N ?\n\n# # O\n",
    "conllu": "# text = al\n1-2\tal" + "\t_" * 8 + "\n1\ta\t_\tADP" + "\t_" * 6 + "\n2\tel\t_\tDET" + "\t_" * 6 + "\n",
    "jsonl": '{"tokens": ["a"], "labels": ["O"]}\n{"text": "Al is. Go", "spans": [[0, 2, "X"]], "weight": 2}\n',
    "csv": 'sentence,token,pos,label,weight\n1,a,N,B-X,2\n1,",",P,O,\n2,b,N,O,1\n',
    "csv of lists": "id,tokens,tags\n1,\"['a', 'b']\",['B-X' 'O']\n2,['c'],['O']\n",
    "jsonl from Label Studio": '[{"data":{"text":"a"},"annotations":'
    '[{"result":[{"value":{"start":0,"end":1,"labels":["X"]}}]}]}]',
    "webanno": "#FORMAT=WebAnno TSV 3\n#T_SP=a.B|value\n#Text=ab c\n"
    "1-1\t0-2\tab\t_\n1-1.1\t1-2\tb\tX[1]\n1-2\t3-4\tc\tX[1]\n",
    "word-tag": "19980101-01-001-001/m [a/ns b/n]nt c/v\nd/n e/w\n",
    "brat": "T1\tX 0 2\tAl\nT2\tY 3 5;7 9\tis Go\nR1\tZ Arg1:T1 Arg2:T2\n",
}
PIECES = [*' \t\n\r#,;"|?-_{}[]:=019\ufeff\u3000\x0c²', "", "\n\n", "token", "label", "text", "null", "1-", "9" * 5000]
COLUMNS = [
    None,
    None,
    None,
    "token,label",
    "label,_,token",
    "sentence,token,label",
    "label=pos",
    "token=a,b=c",
    "=",
    ",",
    "text,label",
    "text=tokens,spans=labels",
    "span_type=a",
    "label=entity",
]
KEYS = ["tokens", "labels", "text", "spans", "weight", "columns", "start", "end", "label", "partial", "document"]
KEYS += ["data", "annotations", "result", "value", "answer", "annotator", "id", "entities", "word", "offsets", "length"]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 3, -1, 0.5, "", " ", "a b", "a", "O", "B-X", "?"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=12,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("properties")
    (path / "a.txt").write_text("Al is. Go")
    return path


def read_every_way(path, data, **options):
    path.write_bytes(data)
    with suppress(CrfkitError):
        list(read_for_tagging(Source(path, **options), columns=["1"], labels=["O"]))
    with suppress(CrfkitError):
        list(read_for_tagging(Source(path, **options), keep_labels=True))
    try:
        sentences = formats.read(Source(path, **options))
    except CrfkitError as error:
        assert "\n" not in str(error)
        return
    assert all(all(row.tokens) and len(row.labels) == len(row.tokens) > 0 for row in sentences)
    for format in ("conll", "conllu", "jsonl", "csv"):
        with suppress(CrfkitError):
            formats.write(sentences, path.with_name("out"), format=format)


@pytest.mark.parametrize("format", SAMPLES)
@given(
    edits=st.lists(st.tuples(st.integers(0, 110), st.integers(0, 12), st.sampled_from(PIECES)), max_size=4),
    columns=st.sampled_from(COLUMNS),
    named=st.booleans(),
)
def test_a_damaged_file(folder, format, edits, columns, named):
    text = SAMPLES[format]
    for position, removed, piece in edits:
        text = text[:position] + piece + text[position + removed :]
    path = folder / ("a.ann" if format == "brat" else "a")
    read_every_way(path, text.encode(), format=format.split()[0] if named else None, columns=columns)


@given(
    st.binary(max_size=40) | st.lists(st.sampled_from(PIECES)).map(lambda pieces: "".join(pieces).encode()),
    st.sampled_from(["a", "a.gz", "a.conll", "a.conllu", "a.jsonl", "a.csv", "a.ann"]),
    st.sampled_from(["utf-8", "utf-8", "utf-16", "gbk"]),
    st.sampled_from(COLUMNS),
)
def test_any_bytes(folder, data, name, encoding, columns):
    read_every_way(folder / name, data, encoding=encoding, columns=columns)


@given(
    st.sampled_from([*SAMPLES["jsonl"].splitlines(), SAMPLES["jsonl from Label Studio"][1:-1], "{}"]),
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3),
)
def test_any_json(folder, record, changes):
    read_every_way(folder / "a.jsonl", json.dumps(json.loads(record) | changes).encode())


TOKENS = ["a", "Я", "高", "#", "#x", ",", ";", '"', "'", "=1", "?", "_", "1", "2", "O", "{", "a b", "token"]


def content(sentence):
    return sentence.tokens, sentence.labels, sentence.weight


def corpora(labels):
    pairs = st.lists(st.tuples(st.sampled_from(TOKENS), st.sampled_from(labels)), min_size=1, max_size=3)
    return st.lists(st.tuples(pairs, st.sampled_from([1.0, 1.0, 0.25])), min_size=1, max_size=3)


@pytest.mark.parametrize("format", ["conll", "conllu", "jsonl", "csv"])
@given(
    corpus=corpora(["O", "B-X", "I-X", None, frozenset({"O", "B-Y"})])
    | corpora(["NOUN", "VERB", frozenset({"NOUN", "ADJ"})])
    | corpora(["NOUN|Case=Nom,Acc", "ADP"])
)
def test_tokens_labels_and_weights_come_back(folder, format, corpus):
    written = [Sentence(*map(list, zip(*pairs, strict=True)), weight=weight) for pairs, weight in corpus]
    formats.write(written, folder / f"b.{format}", format=format)
    full_tags = format == "conllu" and any("NOUN|Case=Nom,Acc" in row.labels for row in written)
    found = formats.read(Source(folder / f"b.{format}", columns="label=upos+feats" if full_tags else None))
    assert list(map(content, found)) == list(map(content, written))


@given(st.lists(st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y"]), min_size=1, max_size=5), min_size=1, max_size=3))
def test_spans_come_back_from_brat(folder, corpus):
    labels = [convert_labels(row, "BIO") for row in corpus]
    formats.write([Sentence(["word"] * len(row), row) for row in labels], folder / "brat", format="brat")
    found = formats.read(folder / "brat")
    shutil.rmtree(folder / "brat")
    assert [row.labels for row in found] == labels
