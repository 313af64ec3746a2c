"""A tagger gets every text of a file, as it stands."""

import json

import pytest

TEXTS = ["Anna left on Monday", "She came back, at last"]


@pytest.mark.parametrize(
    "text",
    [
        "\t张三在北京工作。\n\t李四住在上海。\n",
        "\t你好\n\t再见\n\t谢谢\n早安\n",
        "    It rained.\n    It stopped.\n",
        "张三\t你好\n李四\t再见\n",
        "Name:\tAnna Lee\nCity:\tOslo, Norway\n",
        "and/or maybe\nhe/she said\n",
        "12/05 13/05 14/05\n",
        "snake_case other_name third_one\n",
        "text, data and more\nWord, it seems, is out\n",
        "word, text\n",
        "[1] A footnote\n[2] Another\n",
        '["Quoted", she said]\n',
        "[\nan aside\n]\n",
        "# A heading\nSome text\n\n# Another one\n",
        "Plan A\nPlan B\nPlan C\n",
        "Vitamin B\nVitamin E\n",
        "apples,pears\nred,green\n",
        "Eva chante ?\nBo part ?\nTu viens ?\n",
        "Quoi ?\nVraiment ?\nComment ?\nEva chante ce soir.\n",
        "Some notes\n-DOCSTART- opens a document.\n",
    ],
)
def test_lines_of_prose(to_tag, text):
    assert to_tag(text) == text.splitlines()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "1\t{}\n2\t{}\n"),
        ("a.txt", "1\t{}\n2\t{}\n\n"),
        ("a.tsv", "doc-7\t2020-01-01\t{}\ndoc-9\t2020-01-02\t{}\n"),
        ("a.tsv", "{}\tpositive\n{}\tnegative\n"),
        ("a.tsv", "S-1\t{}\nS-2\t{}\n"),
        ("a.csv", 'id, review\n1, {}\n2, "{}"\n'),
        ("a.csv", 'id,blood,note\n1,O,{}\n2,O,"{}"\n'),
        ("a.tsv", "anna\t{}\nbob\t{}\n"),
        ("a.tsv", "id\treview\n1\t{}\n2\t{}\n"),
        ("a.txt", "id\ttext\n1\t{}\n2\t{}\n"),
        ("a.tsv", '"id"\t"text"\n"1"\t"{}"\n"2"\t"{}"\n'),
        ("a.tsv", "text\n{}\n{}\n"),
        ("a.tsv", "{}\n{}\n"),
        ("a.csv", 'text\n{}\n"{}"\n'),
        ("a.csv", '1,{}\n2,"{}"\n'),
        ("a.csv", 'id,text,tokens,label\n1,{},4,pos\n2,"{}",5,neg\n'),
        ("a.csv", 'text,word\n{},Monday\n"{}",back\n'),
        ("a.csv", 'data,review\n2020-01-01,{}\n2020-01-02,"{}"\n'),
        ("a.csv", 'title,content\nOn leaving,{}\nOn returning,"{}"\n'),
        ("a.csv", 'user_id,text,weight\n7,{},70 kg\n7,"{}",80 kg\n'),
        ("a.csv", "Nr;Bewertung\n1;{}\n2;{}\n"),
        ("a.csv", 'id,text,label\n1,{},O\n2,"{}",O\n'),
        ("a.jsonl", '{{"text": "{}", "tokens": 4}}\n{{"text": "{}", "tokens": 5}}\n'),
        ("a.jsonl", '{{"text": "{}", "tokens": [5, 6]}}\n{{"text": "{}", "tokens": [7]}}\n'),
        ("a.jsonl", '{{"text": "{}", "tokens": ["anna", "##x"]}}\n{{"text": "{}", "tokens": ["she"]}}\n'),
        ("a.jsonl", '{{"id": "x", "body": "{}"}}\n{{"id": "y", "body": "{}"}}\n'),
        ("a.jsonl", '{{"text": "{}", "answer": "reject"}}\n{{"text": "{}", "answer": "accept"}}\n'),
    ],
)
def test_the_text_of_a_table(to_tag, name, text):
    assert to_tag(text.format(*TEXTS), name) == TEXTS


@pytest.mark.parametrize(
    "text", ['"War" or "Peace"', '"Hello there"', '"An open quotation', 'A 5" nail', "  indented", "=1+1", "# one", ""]
)
def test_a_cell_between_tabs_is_as_written(to_tag, text):
    assert to_tag(f'id\ttext\n1\t{text}\n2\tShe said "no"\n', "a.tsv") == [text, 'She said "no"']


def test_cells_that_pandas_quoted_between_tabs(to_tag):
    text = 'id\ttext\n1\t"She said ""no"""\n2\t"Two\nlines"\n3\tPlain\n'
    assert to_tag(text, "a.tsv") == ['She said "no"', "Two\nlines", "Plain"]


def test_short_texts_with_ids(to_tag):
    assert to_tag("1\t明天下雨\n2\t周五\n", "a.tsv") == ["明天下雨", "周五"]


def test_csv_keeps_blanks_and_empty_texts(to_tag):
    assert to_tag("id,text\n1,  indented \n2,\n3,[1]\n", "a.csv") == ["  indented ", "", "[1]"]
    assert to_tag(json.dumps([{"text": "Hi"}, {"text": None}]), "a.json") == ["Hi", ""]


def test_lines_are_joined_into_paragraphs_on_request(to_tag):
    assert to_tag("It rained on\nMonday.\n\nNot so\n", model={"join_lines": True}) == [
        "It rained on\nMonday.",
        "",
        "Not so",
    ]


@pytest.mark.parametrize("header", ["", "0\n"])
def test_one_column_of_sentences_needs_no_name(to_tag, header):
    assert to_tag(f'{header}"Eva sang, Bo left."\nIt rained.\n', "a.csv") == ["Eva sang, Bo left.", "It rained."]
