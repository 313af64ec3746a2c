import json
import sys

import pytest

import toy
from crfkit import formats
from crfkit.cli import main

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
        (BIO, ["out.parquet"], "writes only text"),
        (BIO, ["out.tsv", "--keep-columns", "pos"], "unknown column 'pos'"),
    ],
    ids=range(11),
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
    assert [(found["kind"], found["origin"]) for found in train["findings"] + test["findings"]] == [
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


OWN_READER = """
from crfkit import Sentence, SparseTask, features

class Mine(SparseTask):
    name = "mine"

    def read(self, source):
        return [Sentence(line.split(), ["B-X"] * len(line.split())) for _, line in source.lines()]

    def features(self):
        return [features.word(str.lower)]
"""


def test_each_command_says_what_it_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("sentence,word,pos,ne\n1,Al,NNP,B-PER\n1,left,VBD,O\n2,Bo,NNP,B-PER\n")
    line = "a.csv: csv, tokens in 'word', labels in 'ne'; BIO, 2 sentences, 2 spans\n"
    for command in ("convert", "check", "train --task generic --output m --threads 1 --train", "evaluate m"):
        result = toy.run(*command.split(), "a.csv")
        assert (result.exit_code, result.stderr.count(line)) == (0, 1)


def test_what_was_read_by_a_task_with_its_own_reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(OWN_READER)
    (tmp_path / "a.txt").write_text("Anna and Bo\n")
    result = toy.run("convert", "a.txt", "--task", "mine.py:Mine")
    assert result.stderr == "a.txt: text, as the task mine reads it; BIO, 1 sentence, 3 spans\n"


@pytest.mark.parametrize(
    ("train", "dev", "message"),
    [
        ("a ?\nb ?\n", "a O\n", "no labelled sentences"),
        ("a B-X\nb O\n", "a NOUN\n", "'NOUN' is no span label"),
        ("a DT B-X\nb NN O\n", "a B-X\n", "needs the column '1'"),
    ],
)
def test_check_with_a_task_refuses_what_training_would(tmp_path, train, dev, message):
    files = tmp_path / "train.conll", tmp_path / "dev.conll"
    for file, text in zip(files, (train, dev), strict=True):
        file.write_text(text)
    assert toy.run("check", *files).exit_code == 0
    result = toy.run("check", *files, "--task", "generic")
    assert result.exit_code == 1 and message in result.stderr


def test_span_types_filter_the_labels_of_tokens_and_may_be_given_twice():
    assert convert("-", "--span-types", "LOC").count("PER") == 0
    assert convert("-", "--span-types", "LOC", "--span-types", "PER") == BIO


@pytest.mark.parametrize("command", ["convert", "convert --to csv", "convert --to jsonl", "check", "check --json"])
def test_no_escape_of_a_corpus_reaches_a_terminal(tmp_path, monkeypatch, capsys, command):
    (tmp_path / "a.tsv").write_text("a\x1b[2J\tI-X\x1b[2J\x9b\nb\tB-Y\nc\tI-Z\n", encoding="utf-8")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main([*command.split(), str(tmp_path / "a.tsv")], standalone_mode=False)
    shown = "".join(capsys.readouterr())
    assert "[2J" in shown and "\x1b[2J" not in shown and "\x9b" not in shown


def test_a_flag_is_refused_only_if_it_has_an_effect_on_no_file(tmp_path):
    numbered, named = tmp_path / "numbered.jsonl", tmp_path / "named.conll"
    numbered.write_text('{"tokens": ["Eva", "sang"], "ner_tags": [1, 0]}\n')
    named.write_text(BIO)
    for files in ((numbered, named), (named, numbered)):
        result = toy.run("check", *files, "--label-names", "O,B-STAR")
        assert result.exit_code == 0, result.stderr
        assert "STAR" in result.stdout
    result = toy.run("check", named, named, "--label-names", "O,B-STAR")
    assert result.exit_code == 1
    assert "leave out --label-names" in result.stderr
