import pytest

from crfkit import CrfkitError, Sentence, formats

CLEAN = 'sentence,token,label\n1,Anna,B-PER\n1,",",O\n1,"""",O\n2,NA,O\n'
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": 'sentence;token;label\n1;Anna;B-PER\n1;,;O\n1;"""";O\n2;NA;O\n',
    "tabs": 'sentence\ttoken\tlabel\n1\tAnna\tB-PER\n1\t,\tO\n1\t"\tO\n2\tNA\tO\n',
    "from Excel": "\ufeffsep=,\r\n" + CLEAN.replace("\n", ",,\r\n") + ",,,,\r\n",
    "title": f"Our corpus,,\nExported in May\n\n{CLEAN}",
    "empty rows": CLEAN.replace("B-PER\n", "B-PER\n,,\n\n"),
    "header again": CLEAN.replace("2,NA", "sentence,token,label\n2,NA"),
    "numbered once": 'Sentence #,Word,POS,Tag\nSentence: 1,Anna,N,B-PER\n,",",P,O\n,"""",P,O\nSentence: 2,NA,N,O',
    "other order": ',Label, Token ,sent_id\n0,B-PER, Anna ,a\n1,O, ",",a\n2,O,"""",a\n3,O,NA,b\n',
    "documents": 'doc_id,sentence_id,token,label\na,1,Anna,B-PER\na,1,",",O\na,1,"""",O\nb,1,NA,O\n',
    "no sentence column": 'token,label\nAnna,B-PER\n",",O\n"""",O\n,\nNA,O\n',
    "a sentence a row": 'text,labels\n"Anna , """,B-PER O O\nNA,O\n',
}
EXPECTED = ['Anna/B-PER ,/O "/O', "NA/O"]


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_as_people_save_it_reads_as_the_clean_one(pairs, text):
    assert pairs(text, "a.csv") == EXPECTED


@pytest.mark.parametrize("name", ["clean", "semicolons", "tabs"])
def test_the_header_tells_the_format(pairs, name):
    assert pairs(SAVED_AS[name], "a.txt") == EXPECTED


def test_columns_name_a_missing_or_foreign_header(pairs):
    rows = CLEAN.partition("\n")[2]
    assert pairs(rows, "a.csv", columns="sentence,token,label") == EXPECTED
    assert pairs(f"Satz,Wort,Klasse\n{rows}", "a.csv", columns="sentence=Satz,token=Wort,label=Klasse") == EXPECTED


def test_other_columns_and_weights(read):
    (sentence,) = read("sentence,token_id,word,POS,tag,weight\n1,0,a,DT,?,2\n1,1,b,NN,O,\n", "a.csv")
    assert (sentence.columns, sentence.labels, sentence.weight) == ({"pos": ["DT", "NN"]}, [None, "O"], 2)


def test_formulas_are_written_as_text_and_read_back(tmp_path):
    tokens = ["=1+1", "@home", "-", "'=x", " "]
    formats.write([Sentence(tokens, ["O"] * 5)], tmp_path / "a.csv", format="csv")
    assert "1,'=1+1,O\n1,'@home,O\n1,-,O\n" in (tmp_path / "a.csv").read_text()
    assert formats.read(tmp_path / "a.csv")[0].tokens == tokens


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence,token\n1,a\n", "no label column among 'sentence', 'token'"),
        ("sentence,token,label\n1,,,O\n", ":2: the row has 4 cells"),
        ("sentence,token,label\n1,a\n", ":2: the row has 2 cells"),
        ("sentence,token,label\n1,a,\n", ":2: a label is missing"),
        ("sentence,token,label\n1,,O\n", ":2: the token is missing"),
        ('sentence,token,label\n1,",O\n1,a,O\n', ":2: this is not CSV"),
        ('sentence,token,label\n1,",O\n1,a,O\n1,",O\n', ":2: a token runs over several lines"),
        ("sentence,token,label,weight\n1,a,O,1\n1,b,O,2\n", ":2: .* different weights"),
        ("text,labels\na b,O\n", ":2: 2 tokens but 1 labels"),
    ],
)
def test_faults(read, text, message):
    with pytest.raises(CrfkitError, match=message):
        read(text, "a.csv")


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize("text", ["0,1\nEva,B-PER\nsang,O\n", ",0,1\n0,Eva,B-PER\n1,sang,O\n"])
def test_the_numbers_that_pandas_writes_for_a_header(pairs, text, delimiter):
    assert pairs(text.replace(",", delimiter), "a.csv" if delimiter == "," else "a.tsv") == ["Eva/B-PER sang/O"]


@pytest.mark.parametrize(
    "text",
    [
        "file,sent,word,tag\na,1,Eva,B-PER\na,1,sang,O\nb,1,Hi,O\n",
        "origin,sent,token_id,word,tag\na,1,1,Eva,B-PER\na,1,2,sang,O\nb,1,1,Hi,O\n",
    ],
)
def test_sentences_whose_numbers_start_again_in_each_document(pairs, text):
    assert pairs(text, "a.csv") == ["Eva/B-PER sang/O", "Hi/O"]


def test_integer_labels_that_pandas_made_floats(pairs):
    assert pairs("word,label\nEva,1.0\nsang,0.0\n", "a.csv", label_names="O,B-PER") == ["Eva/B-PER sang/O"]


def test_a_span_a_row(pairs):
    text = "text,start,end,label\nEva saw Riga,0,3,PER\nIt rained,,,\nEva saw Riga,8,12,LOC\n"
    assert pairs(text, "a.csv") == ["Eva/B-PER saw/O Riga/B-LOC", "It/O rained/O"]
