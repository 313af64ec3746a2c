import pytest

from crfkit import CrfkitError
from crfkit_zh.tags import types_of_tag
from crfkit_zh.word_lists import Entry, read_entries, read_word_list


def read_file(tmp_path, data):
    (tmp_path / "words.txt").write_bytes(data)
    return read_word_list(str(tmp_path / "words.txt"), simplified=True)


@pytest.mark.parametrize(
    "text",
    [
        "北京 30 ns\n卡拉OK\n华为 ORG\n",
        "\ufeff北京\t30\tns\r\n\r\n 卡拉ＯＫ \r\n华为\u3000ORG",
        '"北京",30.0,"ns"\n卡拉ok,,\n华为;;ORG\n',
        '词语,词频,词性\n北京， 30， ns\n"卡拉OK"\n,,\n華為,ORG\n',
        "北京 ns 30\n卡拉OK\n华为/ORG\n北京\n",
    ],
    ids=["jieba", "tabs", "csv", "csv with a heading", "HanLP and LAC"],
)
def test_word_lists_as_people_save_them(tmp_path, text):
    assert read_file(tmp_path, text.encode()) == {"北京": Entry(30, "ns"), "卡拉ok": Entry(), "华为": Entry(0, "org")}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Valor Capital Group nt", {"valorcapitalgroup": (0, "nt")}),
        ("Valor Capital Group 7 nt", {"valorcapitalgroup": (7, "nt")}),
        ("星河大学 nt 120", {"星河大学": (120, "nt")}),
        ("星河 nz 2 ntc 5 n 1", {"星河": (8, "ntc")}),
        ("蓝瓶子/nt", {"蓝瓶子": (0, "nt")}),
        ("Blue Bottle/ORG", {"bluebottle": (0, "org")}),
        ("花/n 开/v", {"花": (0, "n"), "开": (0, "v")}),
        ("春天/SEASON", {"春天": (0, "season")}),
        ("星河 大学", {"星河大学": (0, "")}),
        ("星河 公司", {"星河": (0, "公司")}),
        ("星河\t机构", {"星河": (0, "机构")}),
        ("New York", {"newyork": (0, "")}),
        ("New York\tcity", {"newyork": (0, "city")}),
        ("Acme 30 brand", {"acme": (30, "brand")}),
        ("AC/DC", {"ac/dc": (0, "")}),
        ("Apple, Inc. ORG", {"apple,inc.": (0, "org")}),
        ("Apple, ORG", {"apple": (0, "org")}),
        ("360 ORG", {"000": (0, "org")}),
        ("Web 2.0", {"web0.0": (0, "")}),
        (", 9 x", {",": (9, "x")}),
    ],
)
def test_one_line(line, expected):
    assert read_entries([(1, line)], "", simplified=True, model_tags=["公司"]) == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("北京\n".encode("gbk"), "not UTF-8"),
        ("北京\n".encode("utf-16"), "not UTF-8"),
        (b"\n", "no words"),
        ("北京\n北京,上海,广州\n".encode(), "words.txt:2: .* one word on each line"),
        ("北京 地名\n上海 地名\n广州 地名\n".encode(), "words.txt:3: .* put a tab before it"),
        ("北京 0.1 0.2\n".encode(), "--word-vectors"),
        ("京".encode() * 65, "limit of 64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_word_lists(tmp_path, data, message):
    with pytest.raises(CrfkitError, match=message):
        read_file(tmp_path, data)


@pytest.mark.parametrize(
    ("tag", "expected"),
    [("ntc", ["ORG"]), ("ns", ["LOC.NAM", "GPE.NAM"]), ("per", ["NAME"]), ("per.nom", ["PER.NOM"]), ("n", [])],
)
def test_a_tag_stands_for_the_models_types_of_its_kind(tag, expected):
    assert types_of_tag(tag, ["ORG", "LOC.NAM", "GPE.NAM", "NAME", "PER.NOM"]) == expected
