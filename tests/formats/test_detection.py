import pytest

from crfkit import Source, formats


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anna left.\nShe is in Oslo.\n", "text"),
        ("Hello there\nGood morning\nThank you\n", "text"),
        ("高勇，男，中国国籍。\n现任董事长。\n", "text"),
        ("北京 大学\n上海 交通\n南京 市长\n", "text"),
        ("blood type O\n", "text"),
        ("Глава 1\nГлава 2\nГлава 3\n", "text"),
        ("I love NY\nWe love LA\nVisit the USA\n", "text"),
        ("ROME FALLS\nOSLO WINS\nLIMA VOTES\n", "text"),
        ("Austin TX\nDallas TX\nReno NV\n", "text"),
        ("1\t高勇，男，中国国籍，无境外居留权。\n", "csv"),
        ("витамин B-12\nтрасса M-4\n", "text"),
        ("a U-turn\n", "text"),
        ("O find\nO me\nB-GENRE comedies\n", "conll"),
        ("# Notes\nIt rained all day.\n", "text"),
        ("{name} will come\n", "text"),
        ("text\nis what this is\n", "text"),
        ("1\tAnna left for Oslo\n2\tShe came back\n", "csv"),
        ("1 2 3 4 5 6 7 8 9 10\n", "text"),
        ("Anna B-PER\n", "conll"),
        ("高 B\n勇 E\n是 S\n", "conll"),
        ("The DT\ndog NN\nran VBD\n. .\n", "conll"),
        ("dog\tnoun\nran\tverb\n", "conll"),
        ("# text = a\n1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n", "conllu"),
        ('\n{"text": "a"}\n', "jsonl"),
        ("sentence;word;tag\n1;a;O\n", "csv"),
    ],
)
def test_a_file_without_a_telling_name(tmp_path, text, expected):
    (tmp_path / "a.txt").write_text(text)
    assert formats.detect_format(Source(tmp_path / "a.txt")) == expected
    assert formats.detect_format(Source(tmp_path / "a.txt", columns="label=tag")) == expected
