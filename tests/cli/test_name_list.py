import re

import pytest

from crfkit import CrfkitError
from crfkit.cli.name_list import Entry, EntryParser, NameList

PARSER = EntryParser(["O", "B-LOC", "I-LOC", "NOUN|Case=Nom", "Nom"], ["LOC"])


@pytest.mark.parametrize(
    ("line", "name", "label"),
    [
        ("New York=LOC", "New York", "LOC"),
        (" New York \t LOC ", "New York", "LOC"),
        ("北京/LOC", "北京", "LOC"),
        ("北京，LOC", "北京", "LOC"),
        ("北京\u3000LOC", "北京", "LOC"),
        ('"Washington, D.C.","LOC",', "Washington, D.C.", "LOC"),
        ("E=mc2;O", "E=mc2", "O"),
        ("дом = NOUN|Case=Nom", "дом", "NOUN|Case=Nom"),
    ],
)
def test_a_line_as_people_write_it(line, name, label):
    assert PARSER.parse_line(line, "names:1") == (name, label)


@pytest.mark.parametrize(
    ("line", "message"), [("Oslo", "expected TEXT=LABEL"), ("=LOC", "expected"), ("New York CITY", "label 'CITY'")]
)
def test_a_faulty_line(line, message):
    with pytest.raises(CrfkitError, match=f"names:1: .*{message}"):
        PARSER.parse_line(line, "names:1")


@pytest.mark.parametrize(
    ("names", "text", "found"),
    [
        (["New", "New York", "York City", "Yor"], "New York City", ["New York", "New", "York City"]),
        (["Нато"], "На то и Нато", ["Нато"]),
        (["St. Louis"], "St . Louis, St.Louis", ["St . Louis", "St.Louis"]),
        (["北京", "京上"], "北京 上海 北\n京", ["北京", "北\n京"]),
        (["IBM"], "ＩＢＭ ibm", ["ＩＢＭ"]),
    ],
)
def test_names_are_whole_tokens_with_no_space_but_their_own(names, text, found):
    offsets = [match.span() for match in re.finditer(r"[一-鿿]|\w+|\S", text)]
    matches = NameList(Entry(name, "X") for name in names).find(text, [text[slice(*pair)] for pair in offsets], offsets)
    assert [text[offsets[match.start][0] : offsets[match.end - 1][1]] for match in matches] == found
