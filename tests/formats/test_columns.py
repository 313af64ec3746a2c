import gzip
import re

import pytest

from crfkit import CrfkitError
from crfkit.limits import MAX_LINE_CHARACTERS

CLEAN = "Anna B-PER\nLee I-PER\nleft O\n\nHi O\nOslo B-LOC\n"
EXPECTED = ["Anna/B-PER Lee/I-PER left/O", "Hi/O Oslo/B-LOC"]
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(" ", "\t"),
    "several tabs": CLEAN.replace(" ", "\t\t"),
    "aligned": CLEAN.replace(" ", "    "),
    "tabs and spaces": CLEAN.replace(" ", "\t", 2),
    "padded tabs": CLEAN.replace(" ", " \t "),
    "trailing blanks": CLEAN.replace("\n", " \t\n"),
    "indented": "".join(f"  {line}" for line in CLEAN.splitlines(keepends=True)),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": f"\ufeff{CLEAN}",
    "joined files with BOMs": CLEAN.replace("Hi", "\ufeffHi"),
    "no final newline": CLEAN.rstrip(),
    "blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n") + "\n\n",
    "documents": "-DOCSTART- -X- -X- O\n\n" + CLEAN.replace("\n\n", "\n-DOCSTART-\n"),
    "comments": "# made by hand\n# note\n#\n"
    + CLEAN.replace("Hi", "# id = 2\n#x=1 y\nHi").replace("left", "# sic\nleft"),
    "header": f"Word Tag\n{CLEAN}",
    "header, label first": "label\ttoken\nB-PER\tAnna\nI-PER\tLee\nO\tleft\n\nO\tHi\nB-LOC\tOslo\n",
    "numbered": "1 Anna B-PER\n2 Lee I-PER\n3 left O\n\n1 Hi O\n2 Oslo B-LOC\n",
    "label first": "B-PER Anna\nI-PER Lee\nO left\n\nO Hi\nB-LOC Oslo\n",
    "all quoted": re.sub(r"(\S+) (\S+)", r'"\1"\t"\2"', CLEAN),
    "a space and a tab": CLEAN.replace(" ", " NN\t"),
    "extra column": CLEAN.replace(" ", " NN "),
}


@pytest.mark.parametrize("name", ["corpus.txt", "corpus.conll"])
@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(pairs, text, name):
    assert pairs(text, name) == EXPECTED


def test_gzip(pairs):
    assert pairs(gzip.compress(CLEAN.encode()), "corpus.txt.gz") == EXPECTED


@pytest.mark.parametrize("separator", " \t")
@pytest.mark.parametrize("token", ["#", "#tag", " ", "\u3000", "\xa0", '"', "?", "_", "\u2028"])
@pytest.mark.parametrize("label", ["O", "SYM"])
def test_odd_tokens_are_tokens_anywhere_in_a_sentence(read, token, separator, label):
    tokens = [token, "a", token, "b", token]
    (sentence,) = read("".join(f"{word}{separator}{label}\n" for word in tokens))
    assert (sentence.tokens, sentence.labels) == (tokens, [label] * 5)


def test_a_token_may_hold_a_space_between_tabs(pairs):
    assert pairs("New York\tB-LOC\nis\tO\n") == ["New York/B-LOC is/O"]


def test_numbers_that_are_tokens_stay_tokens(pairs):
    assert pairs("1 CD B-NP\n5 CD I-NP\n") == ["1/B-NP 5/I-NP"]


def test_columns_are_named_by_position_or_by_the_user(read):
    text = "Anna NNP B-PER x\nleft VBD O y\n"
    assert read("Anna NNP x B-PER\n")[0].columns == {"1": ["NNP"], "2": ["x"]}
    with pytest.raises(CrfkitError, match="column 3 looks like the labels, but is not the last"):
        read(text)
    (named,) = read(text, columns="word,pos,label,_")
    assert (named.tokens, named.labels, named.columns) == (["Anna", "left"], ["B-PER", "O"], {"pos": ["NNP", "VBD"]})


def test_partial_labels_and_weights(read):
    first, second = read("# weight = 2.5\na ?\nb B-X||B-Y\nc I-X|O\n? ?\n\nd O\n")
    assert first.labels == [None, {"B-X", "B-Y"}, {"I-X", "O"}, None]
    assert (first.weight, second.weight, second.origin.rpartition(":")[2]) == (2.5, 1, "7")


def test_plain_tags_keep_bars_and_a_question_mark_tagged_as_itself(read):
    assert read("a NOUN|Case=Nom\nb NOUN||VERB\nc ?\n? ?\n")[0].labels == ["NOUN|Case=Nom", {"NOUN", "VERB"}, None, "?"]


def test_integer_labels_get_their_names(pairs):
    assert pairs("a 1\nb 0\n", label_names="O,B-X") == ["a/B-X b/O"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "the file is empty"),
        ("\n\n", {}, "no labels"),
        ("a O\nb\nc O\n", {}, ":2: the line has 1 column where the others have 2"),
        ("a\nb O\nc O\n", {}, ":1: the line has 1 column"),
        ("a O\nNew York B-LOC\nc O\n", {}, ":2: the line has 3 columns"),
        ("a\tO\n0\t\nc\tO\n", {}, ":2: the line has 1 column"),
        ("a O\n#tag\nc O\n", {}, ":2: the line has 1 column"),
        ("a O\n b\nc O\n", {}, ":2: the line has 1 column"),
        ("a\tDT\tO\nNew York\tB-LOC\nc\tNN\tO\n", {}, ":2: the line has 2 columns"),
        ("a\nb\n", {}, "no labels"),
        ("It was a dark night.\nRain fell.\nThe end came at last, slowly.\n", {}, "plain text, without labels"),
        ("# weight = heavy\na O\n", {}, ":1: a weight is a number"),
        ("# weight = -1\na O\n", {}, ":1: a weight is a number"),
        ("a 7\n", {"label_names": "O,B-X"}, ":1: the label 7 has no name"),
        ("a O\n", {"columns": "token,pos,label"}, "has 2 columns, but --columns names 3"),
        ("a O\n", {"columns": "token,other"}, "must name a label column"),
        ("a O\n", {"columns": "label=ner"}, "list them"),
    ],
)
def test_faults_name_their_line_and_cause(read, text, options, message):
    with pytest.raises(CrfkitError, match=message):
        read(text, **options)


@pytest.mark.parametrize(("word", "encoding"), [("北京", "gbk"), ("Москва", "cp1251"), ("Oslo", "utf-16")])
def test_another_encoding_is_refused_until_it_is_named(read, word, encoding):
    data = f"in O\n{word} B-LOC\n".encode(encoding)
    with pytest.raises(CrfkitError, match="--encoding"):
        read(data)
    assert read(data, encoding=encoding)[0].tokens == ["in", word]


def test_a_cut_gzip_file_is_refused(read):
    with pytest.raises(CrfkitError, match="not a whole gzip file"):
        read(gzip.compress(CLEAN.encode())[:-9], "corpus.gz")


def test_an_archive_is_not_taken_for_another_encoding(read):
    with pytest.raises(CrfkitError, match="archive or a workbook"):
        read(gzip.compress(CLEAN.encode()))


def test_limits(read, monkeypatch):
    with pytest.raises(CrfkitError, match=":2: the line is past the limit"):
        read("a O\n" + "b" * MAX_LINE_CHARACTERS + " O\n")
    monkeypatch.setattr("crfkit.formats.rows.tokens.MAX_SENTENCE_TOKENS", 3)
    with pytest.raises(CrfkitError, match=":3: the sentence that starts here is past the limit of 3"):
        read("a O\n\n" + "b O\n" * 4)


def test_wikiann_loses_its_language_prefix_unless_the_columns_are_named(pairs):
    text = "de:Riga\tB-LOC\nde::\tO\nde:de:x\tO\n"
    assert pairs(text) == ["Riga/B-LOC :/O de:x/O"]
    assert pairs(text, columns="token,label") == ["de:Riga/B-LOC de::/O de:de:x/O"]


def test_the_labels_of_several_annotators_in_one_cell_are_no_type(read):
    with pytest.raises(CrfkitError, match=":61: 'B-X,B-Y' is several labels"):
        read("a\tO\n" * 60 + "b\tB-X,B-Y\n")
