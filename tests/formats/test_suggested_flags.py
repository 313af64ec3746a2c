"""What is ambiguous is refused, and each flag that the message suggests gives the reading that it stands for."""

import json
import re
import shlex

import pytest

import toy
from crfkit import CrfkitError

FLAG = re.compile(r"--[a-z-]+ (?:'[^']*'|[^\s;]+)")


def studio(start, end, annotator):
    region = {"value": {"start": start, "end": end, "labels": ["X"]}}
    return {"completed_by": annotator, "result": [region]}


def record(**fields):
    return json.dumps(fields)


WEBANNO = "#FORMAT=WebAnno TSV 3.2\n#T_SP=a.Name|value\n#T_SP=a.Act|kind\n\n1-1\t0-1\ta\tX\t_\n1-2\t2-3\tb\t_\tY\n"
CASES = {
    "two layers": ("a.tsv", "1\ta\tB-X\tO\n2\tb\tO\tO\n", ["a/B-X b/O", "a/O b/O"]),
    "gold and predicted": ("a.txt", "a NN B-X O\nb NN O B-Y\n", ["a/B-X b/O", "a/O b/B-Y"]),
    "labels before tags": ("a.txt", "a B-X NN\nb O VB\n", ["a/B-X b/O", "a/NN b/VB"]),
    "bare types before tags": ("a.tsv", "a\tPER\tNN\nb\tO\tVB\n", ["a/PER b/O", "a/NN b/VB"]),
    "two named layers": ("a.csv", "word,NER (outer),ner 2\na,B-X,O\nb,O,B-Y\n", ["a/B-X b/O", "a/O b/B-Y"]),
    "tags or chunks": ("a.csv", "word,tag,chunk\na,NN,B-NP\nb,VB,O\n", ["a/B-NP b/O", "a/NN b/VB"]),
    "tags or an unknown column": ("a.csv", "word,pos,Rolle\na,NN,AG\nb,VB,PR\n", ["a/NN b/VB", "a/AG b/PR"]),
    "labels that do not look it": ("a.csv", "word,Rolle\na,agent\nb,verb\n", ["a/agent b/verb"]),
    "two columns of words": ("a.csv", "Wort,Stamm,Klasse\nab,aa,B-X\nbc,bb,O\n", ["ab/B-X bc/O", "aa/B-X bb/O"]),
    "one name twice": ("a.csv", "word,label,label\na,B-X,O\n", ["a/B-X"]),
    "no header": ("a.csv", "dog,noun\nran,verb\n", ["ran/verb", "dog/noun ran/verb"]),
    "ids": ("a.tsv", "".join(f"{n}\tO\n" for n in range(5)), ["0/O 1/O 2/O 3/O 4/O"]),
    "ids with a fault": (
        "a.tsv",
        "n/a\ta\tO\n" + "1\ta\tO\n" * 9,
        [" ".join(["n/a/O"] + ["1/O"] * 9), " ".join(["a/O"] * 10)],
    ),
    "a document's name": (
        "a.tsv",
        "memo\ta\tB-X\nmemo\tb\tO\nmemo\tc\tO\n",
        ["memo/B-X memo/O memo/O", "a/B-X b/O c/O"],
    ),
    "named ids": ("a.csv", "token,label\n" + "7,O\n8,O\n" * 5, [" ".join(["7/O 8/O"] * 5)]),
    "words in two columns": ("a.txt", "dog noun\nran verb\n", ["dog/noun ran/verb"]),
    "long tags": ("a.txt", "dog/noun ran/verbal\n", ["dog/noun ran/verbal"]),
    "tags or spans in JSON": ("a.jsonl", record(tokens=["a"], tags=["NN"], foo=["B-X"]), ["a/B-X", "a/NN"]),
    "segmented": ("a.txt", "北京 大学\n上海 市\n", ["北/B 京/E 大/B 学/E 上/B 海/E 市/S"]),
    "two lists": ("a.jsonl", record(tokens=["a"], gold=["B-X"], ner_2=["B-Y"]), ["a/B-X", "a/B-Y"]),
    "a list of an unknown name": ("a.jsonl", record(tokens=["a", "b"], role=["agent", "verb"]), ["a/agent b/verb"]),
    "two lists of words": ("a.jsonl", record(mots=["a"], racines=["b"], labels=["O"]), ["a/O", "b/O"]),
    "two texts": ("a.jsonl", record(long="aa bb", short="c d", spans=[]), ["aa/O bb/O", "c/O d/O"]),
    "two sets of spans": (
        "a.jsonl",
        record(text="a b", gold=[[0, 1, "X"]], silver=[[2, 3, "Y"]]),
        ["a/B-X b/O", "a/O b/B-Y"],
    ),
    "labels against spans": (
        "a.jsonl",
        record(text="a b", tokens=["a", "b"], labels=["B-X", "O"], spans=[[2, 3, "Y"]]),
        ["a/B-X b/O", "a/O b/B-Y"],
    ),
    "a type under another key": ("a.jsonl", record(text="a", spans=[{"start": 0, "end": 1, "Art": "X"}]), ["a/B-X"]),
    "integers": ("a.jsonl", record(tokens=["a", "b"], ner_tags=[1, 2]), ["a/B-PER b/I-PER"]),
    "doccano's integers": (
        "a.jsonl",
        record(text="a", annotations=[{"label": 1, "start": 0, "end": 1}]),
        ["a/B-TYPE1"],
    ),
    "emoji": (
        "a.jsonl",
        record(text="😀王芳在", label=[[2, 3, "X"]]),
        ["😀/O 王/B-X 芳/O 在/O", "😀/O 王/O 芳/B-X 在/O"],
    ),
    "inclusive ends": ("a.jsonl", record(text="王芳", label=[[0, 0, "X"]]), ["王/B-X 芳/O"]),
    "annotators": (
        "a.json",
        record(data={"text": "a b"}, annotations=[studio(0, 1, 5), studio(2, 3, 6)]),
        ["a/O b/B-X", "a/B-X b/O", "a/O b/B-X"],
    ),
    "WebAnno's layers": ("a.tsv", WEBANNO, ["a/B-X b/O", "a/O b/B-Y"]),
}


@pytest.mark.parametrize(("name", "text", "readings"), CASES.values(), ids=CASES)
def test_each_flag_for_a_corpus(save, name, text, readings):
    path = save(text, name).path
    refusal = toy.run("convert", path, "--to", "jsonl")
    assert (refusal.exit_code, refusal.stdout) == (1, "")
    found = []
    for flag in FLAG.findall(refusal.stderr):
        result = toy.run("convert", path, "--to", "jsonl", *shlex.split(flag))
        assert result.exit_code == 0, (flag, result.stderr)
        records = map(json.loads, result.stdout.splitlines())
        found.append(" ".join(pair for row in records for pair in map("{}/{}".format, row["tokens"], row["labels"])))
    assert found == readings


@pytest.mark.parametrize(
    ("name", "text", "readings"),
    [
        (
            "a.tsv",
            "Good day\tGuten Tag\nThank you\tDanke dir\n",
            [["Good day", "Thank you"], ["Guten Tag", "Danke dir"]],
        ),
        ("a.csv", "id,title,body\n1,A film,I liked it\n", [["I liked it"], ["A film"]]),
        ("a.csv", "Bewertung\nSehr gut\n", [["Sehr gut"], ["Bewertung", "Sehr gut"]]),
        (
            "a.csv",
            "Hello, how are you doing these days\nYes, I am well\n",
            [
                [" how are you doing these days", " I am well"],
                ["Hello, how are you doing these days", "Yes, I am well"],
            ],
        ),
        ("a.tsv", "".join(f"{n}\n" for n in range(5)), [[list("01234")]]),
    ],
)
def test_each_flag_for_a_file_to_tag(to_tag, name, text, readings):
    with pytest.raises(CrfkitError) as refusal:
        to_tag(text, name)
    flags = [shlex.split(flag) for flag in FLAG.findall(str(refusal.value))]
    found = [to_tag(text, name, **{flag[2:].removeprefix("input-"): value}) for flag, value in flags]
    assert found == readings


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("a.conll", "a B-X\n", "--label-names O,B-X"),
        ("a.conll", "a B-X\n", "--offsets utf-16"),
        ("a.conll", "a B-X\n", "--annotator 1"),
        ("a.conll", "a NOUN\n", "--span-types X"),
        ("a.conllu", "1\ta\t_\tX" + "\t_" * 6, "--offsets utf-16"),
        ("a.jsonl", record(tokens=["a"], labels=["O"]), "--offsets utf-16"),
        ("a.jsonl", record(text="a", spans=[[0, 1, "X"]]), "--label-names X"),
        ("a.jsonl", record(text="a", spans=[[0, 1, "X"]]), "--annotator 1"),
        ("a.txt", "a b", "--input-format segmented --columns label=x"),
        ("a.conll", "a B-X\n", "--to text --scheme BIOES"),
        ("a.conll", "a N B-X\n", "--to text --keep-columns 1"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(save, name, text, flags):
    result = toy.run("convert", save(text, name).path, *flags.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"leave out {flags.split()[-2]}" in result.stderr
