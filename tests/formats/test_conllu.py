import conllu
import pytest

from crfkit import CrfkitError, Sentence, formats

TREEBANK = """\
# newdoc id = d1
# text = Vamos al  mar.
1\tVamos\tir\tVERB\tv\tMood=Ind|Person=1\t0\troot\t_\t_
2-3\tal\t_\t_\t_\t_\t_\t_\t_\t_
2\ta\ta\tADP\ts\t_\t4\tcase\t_\t_
3\tel\tel\tDET\td\tNumber=Sing\t4\tdet\t_\t_
4\tmar\tmar\tNOUN\tn\t_\t1\tobl\t_\tNE=B-LOC|SpaceAfter=No
4.1\tva\tir\tVERB\t_\t_\t_\t_\t1:conj\t_
5\t.\t.\tPUNCT\tf\t_\t1\tpunct\t_\t_

1\t#\t#\tSYM\t_\t_\t0\troot\t_\tSpaceAfter=No
2\t10 000\t_\t_\t_\t_\t1\tnummod\t_\t_

"""


@pytest.mark.parametrize(
    ("columns", "labels"),
    [
        (None, ["VERB", "ADP", "DET", "NOUN", "PUNCT"]),
        ("label=XPOS", ["v", "s", "d", "n", "f"]),
        ("label=upos+feats", ["VERB|Mood=Ind|Person=1", "ADP", "DET|Number=Sing", "NOUN", "PUNCT"]),
        ("label=misc.NE", ["O", "O", "O", "B-LOC", "O"]),
    ],
)
def test_labels_come_from_the_chosen_field(read, columns, labels):
    assert read(TREEBANK, columns=columns)[0].labels == labels


def test_span_labels_that_fill_the_last_field_are_the_labels(pairs):
    assert pairs("1\tAl\t_\tPROPN" + "\t_" * 5 + "\tB-PER\n") == ["Al/B-PER"]


def test_only_the_fields_of_the_labels_are_gold_and_nothing_is_in_meta(read):
    first = read(TREEBANK, columns="label=upos+feats")[0]
    assert (first.gold_columns, first.meta) == ({"upos", "feats"}, {})


def test_text_and_offsets(read):
    first, second = read(TREEBANK)
    assert [first.text[start:end] for start, end in first.offsets] == ["Vamos", "al", "al", "mar", "."]
    assert (first.text, second.text, second.labels) == ("Vamos al  mar.", "#10 000", ["SYM", None])


@pytest.mark.parametrize("columns", [None, "label=upos+feats", "label=deprel"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_writing_gives_back_every_line(read, tmp_path, columns, line_end):
    formats.write(read(TREEBANK.replace("\n", line_end), columns=columns), tmp_path / "out", format="conllu")
    assert (tmp_path / "out").read_text() == TREEBANK


def test_the_text_is_spelled_from_tokens_that_were_rejoined(tmp_path):
    sentence = Sentence(["Friday", "!"], ["O", "O"], text="Fri-\nday!", offsets=[(0, 8), (8, 9)])
    formats.write([sentence], tmp_path / "out", format="conllu")
    assert (tmp_path / "out").read_text().startswith("# text = Friday!\n")


def test_another_parser_reads_what_is_written(tmp_path):
    sentence = Sentence(["Hi", ",", "Al"], ["O", "O", "B-PER"], text="Hi,\nAl", offsets=[(0, 2), (2, 3), (4, 6)])
    formats.write([sentence], tmp_path / "out", format="conllu")
    (parsed,) = conllu.parse((tmp_path / "out").read_text())
    assert parsed.metadata == {"text": "Hi, Al"}
    assert [word["misc"] for word in parsed] == [{"SpaceAfter": "No", "Label": "O"}, {"Label": "O"}, {"Label": "B-PER"}]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TREEBANK.replace("\n\n", "\n"), {}, ":10: expected the ID 6, not '1'"),
        (TREEBANK.replace("\tcase", ""), {}, ":5: CoNLL-U has 10 fields split by tabs, but the line has 9"),
        (TREEBANK.replace("\tcase", "\t"), {}, ":5: .* an empty one"),
        (TREEBANK, {"columns": "label=ner"}, "unknown CoNLL-U field 'ner'"),
    ],
    ids=range(4),
)
def test_faults(read, text, options, message):
    with pytest.raises(CrfkitError, match=message):
        read(text, "a.conllu", **options)
