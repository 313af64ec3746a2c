import json

import pytest

import toy
from crfkit import formats

BIO = "Anna\tB-PER\nLee\tI-PER\nBo\tB-PER\nin\tO\nRio\tB-LOC\nDe\tI-LOC\nJaneiro\tI-LOC\n\n"
TREEBANK = "1\tAnna\tanna\tPROPN\t_\t_\t0\troot\t_\t_\n"


def convert(*arguments, input=BIO):
    result = toy.run("convert", *arguments, input=input)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("scheme", "prefixes"), [("IOB1", "IIBOIII"), ("bioes", "BESOBIE"), ("BMES", "BESOBME"), ("BILOU", "BLUOBIL")]
)
def test_schemes_there_and_back(scheme, prefixes):
    converted = convert("-", "--scheme", scheme)
    assert "".join(line.split()[1][0] for line in converted.splitlines() if line) == prefixes
    back = toy.run("convert", "-", "--scheme", "BIO", input=converted)
    assert back.stdout == BIO
    assert back.stderr.endswith(f"; {scheme.upper()}, 1 sentence, 3 spans\n")


@pytest.mark.parametrize("name", ["a.conllu", "a.jsonl", "a.csv", "a.tsv.gz", "brat"])
def test_formats_there_and_back(tmp_path, name):
    convert("-", tmp_path / name, *["--to", "brat"] * (name == "brat"))
    assert convert(tmp_path / name, "--format", "conll") == BIO


def test_jsonl_gets_text_and_spans_and_chinese_no_spaces():
    record = json.loads(convert("-", "--format", "jsonl", input="在 O\n北 B-LOC\n京 E-LOC\n"))
    assert (record["text"], record["spans"]) == ("在北京", [{"start": 1, "end": 3, "label": "LOC", "text": "北京"}])


def test_each_sentence_of_a_document_gets_its_own_text():
    document = json.dumps({"id": 3, "text": "Go now. Ask Al", "label": [[12, 14, "PER"]]})
    second = json.loads(convert("-", input=document).splitlines()[1])
    assert (second["id"], second["text"], second["spans"][0]["start"]) == (3, "Ask Al", 4)


def test_a_treebanks_other_fields_are_written_only_if_asked_for():
    assert convert("-", "--format", "conll", input=TREEBANK) == "Anna\tPROPN\n\n"
    assert convert("-", "--format", "conll", "--keep-columns", "lemma", input=TREEBANK) == "Anna\tanna\tPROPN\n\n"


def test_documents_and_comments_survive(tmp_path):
    text = "-DOCSTART-\tO\n\n# from the web\nAl\tB-PER\n\n" * 2
    assert convert("-", input=text) == text
    convert("-", tmp_path / "brat", "--format", "brat", input=text)
    assert len(list((tmp_path / "brat").glob("*.ann"))) == len(formats.read(tmp_path / "brat")) == 2


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("a NOUN\n", ["out.tsv", "--scheme", "BIO"], "plain tags"),
        ("a B-X\nb ?\n", ["out.tsv", "--scheme", "BMES"], "in.tsv:1: some labels are not known"),
        ("a B-X\nb ?\n", ["new", "--format", "brat"], "in.tsv:1: some labels are not known"),
        ("a O\nb\n", ["out.tsv"], "in.tsv:2"),
        (BIO, ["in.tsv"], "is also the input"),
        (BIO, ["out.xyz"], "give --format"),
        (BIO, ["out.tsv", "--format", "brat"], "already exists"),
        (BIO, ["--format", "brat"], "brat is a folder"),
        (BIO, ["absent/out.tsv"], "cannot write here"),
        (BIO, ["out.tsv", "--keep-columns", "pos"], "unknown column 'pos'"),
    ],
    ids=range(10),
)
def test_a_failure_changes_no_file(tmp_path, monkeypatch, text, arguments, message):
    monkeypatch.chdir(tmp_path)
    files = {tmp_path / "in.tsv": text, tmp_path / "out.tsv": "precious"}
    for path, content in files.items():
        path.write_text(content)
    result = toy.run("convert", "in.tsv", *arguments)
    assert result.exit_code == 1 and message in result.stderr
    assert {path: path.read_text() for path in tmp_path.iterdir()} == files


def test_check_counts_labels_and_finds_faults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.tsv").write_text(BIO + "Go\tO\nWei\tI-PER\n\nGo\tO\nWei\tO\n\nx\t?\n")
    lines = [{"text": "Go  Wei", "spans": []}, {"text": "In Oslo", "spans": [[3, 5, "CITY"]]}]
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, lines)))
    train, test = json.loads(toy.run("check", "train.tsv", "test.jsonl", "--json").stdout)["files"]
    assert (train["scheme"], train["spans"], train["labels"]["O"]) == ("BIO", {"PER": 3, "LOC": 1}, 4)
    assert (train["open_tokens"], test["overlap"]) == (1, {"train.tsv": 1})
    assert [(own["kind"], own["origin"]) for own in train["findings"] + test["findings"]] == [
        ("ill-formed spans", "train.tsv:9"),
        ("sentences repeated with other labels", "train.tsv:12"),
        ("spans off token boundaries (widened to whole tokens)", "test.jsonl:2"),
        ("sentences also in train.tsv", "test.jsonl:1"),
        ("span types not in train.tsv", "test.jsonl:2"),
    ]
    result = toy.run("check", "train.tsv", "test.jsonl", "--strict")
    assert result.exit_code == 1 and "Warning" not in result.stderr
    assert "test.jsonl: sentences also in train.tsv: 1 of 2\n" in result.stdout


def test_check_on_a_clean_file_and_on_a_stray_label():
    clean = toy.run("check", "-", "--strict", input=BIO)
    assert clean.exit_code == 0 and "No faults found" in clean.stdout
    assert "standard input:1: '0'" in toy.run("check", "-", input=BIO.replace("\tO", "\t0")).stdout
