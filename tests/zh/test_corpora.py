import zipfile

import pytest

from crfkit import CrfkitWarning, Sentence, Source
from crfkit_zh.task import ZhSoftLexicon

TASK = ZhSoftLexicon()


def read(tmp_path, text, task=TASK):
    (tmp_path / "corpus").write_text(text, "utf-8")
    return list(task.read(Source(tmp_path / "corpus")))


def test_weibos_position_digits_are_dropped(tmp_path):
    [sentence] = read(tmp_path, "#0\tO\n甲0\tB-PER.NAM\n310\tO\n\ufffd\ufffd0\tO\n")
    assert sentence.tokens == ["#", "甲", "3", "\ufffd"]


def test_numbers_in_another_corpus_are_kept(tmp_path):
    assert [sentence.tokens for sentence in read(tmp_path, "2014 O\n\n年 O\n")] == [["2014"], ["年"]]


@pytest.mark.parametrize(
    ("words", "characters"),
    [
        ("B-ORG I-ORG O B-LOC", "B-ORG I-ORG I-ORG I-ORG O B-LOC I-LOC I-LOC"),
        ("B-ORG E-ORG O S-LOC", "B-ORG I-ORG I-ORG E-ORG O B-LOC I-LOC E-LOC"),
        ("B-ORG M-ORG E-ORG S-LOC", "B-ORG M-ORG M-ORG M-ORG E-ORG B-LOC M-LOC E-LOC"),
        ("B-ORG L-ORG U-PER U-LOC", "B-ORG I-ORG I-ORG L-ORG U-PER B-LOC I-LOC L-LOC"),
    ],
)
def test_a_corpus_of_words_is_cut_into_characters(tmp_path, words, characters):
    rows = map("{} {}\n".format, ["星河", "大学", "在", "哈尔滨"], words.split())
    first, second = read(tmp_path, "".join(rows) + "\nin O\nOslo O\n")
    assert (first.tokens, first.labels) == (list("星河大学在哈尔滨"), characters.split())
    assert (second.tokens, second.text) == (list("inOslo"), "in Oslo")


def test_msras_other_type_names(tmp_path):
    text = "甲 S-NR\n乙 B-NS\n丙 E-NS\n丁 S-NT\n"
    with pytest.warns(CrfkitWarning, match="read as PER, LOC and ORG"):
        assert read(tmp_path, text)[0].labels == ["S-PER", "B-LOC", "E-LOC", "S-ORG"]
    assert read(tmp_path, text, ZhSoftLexicon(rename_msra_types=False))[0].labels[0] == "S-NR"


def test_named_and_nominal_mentions_are_scored_apart():
    gold = Sentence(list("甲乙丙丁"), ["B-PER.NAM", "B-GPE.NAM", "B-PER.NOM", "O"])
    guess = Sentence(list("甲乙丙丁"), ["B-PER.NAM", "B-PER.NOM", "B-PER.NOM", "B-ORG.NOM"])
    scores = TASK.score([gold], [guess], "BIO")
    assert [scores[name] for name in ("f1", "ne_f1", "nm_f1")] == pytest.approx([4 / 7, 2 / 3, 1 / 2])


@pytest.mark.filterwarnings("ignore:.*MSRA's types")
def test_msra_is_unpacked_and_its_dev_is_cut_from_train(tmp_path, monkeypatch):
    folder = tmp_path / "zh" / "msra"
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "MSRA.zip", "w") as archive:
        archive.writestr("msra_train_bio", "".join(f"{chr(0x4E00 + n)}\tB-PER\n\n" for n in range(3000)))
    (folder / "test.char.bmes").write_text("甲 S-NR\n", "utf-8")
    monkeypatch.setenv("CRFKIT_DATA", str(tmp_path))
    splits = TASK.datasets["msra"].load(TASK.read)
    assert (len(splits.train), len(splits.dev), splits.test[0].labels) == (2900, 100, ["S-PER"])
    assert len({sentence.tokens[0] for sentence in [*splits.train, *splits.dev]}) == 3000


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("resume", [124_099, 13_890, 15_100]), ("weibo", [73_778, 14_509, 14_842]), ("uner", [156_295, 20_000, 19_206])],
)
def test_the_real_corpora_are_read_whole(shared, monkeypatch, name, sizes):
    monkeypatch.setenv("CRFKIT_DATA", str(shared / "data"))
    splits = TASK.datasets[name].load(TASK.read)
    texts = [
        "".join(token for sentence in split for token in sentence.tokens)
        for split in (splits.train, splits.dev, splits.test)
    ]
    assert list(map(len, texts)) == sizes


def test_the_starter_is_varied_and_fully_filled_in():
    starter = TASK.starter().train
    texts = ["".join(sentence.tokens) for sentence in starter]
    assert len(set(texts)) > 0.9 * len(texts)
    assert not set("{}[]#") & set("".join(texts))
    assert {label[2:] for sentence in starter for label in sentence.labels} == {"", "PER", "LOC", "ORG"}
