"""The ready model, as a new user meets it."""

import pytest

from crfkit import Tagger
from crfkit_zh import rebuild
from crfkit_zh.task import ZhSoftLexicon


@pytest.fixture(scope="module")
def ready():
    return Tagger.load("zh_softlexicon")


def names(tagger, text):
    return [f"{span.text}/{span.label}" for span in tagger.tag(text).spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("王小明毕业于北京大学。", "王小明/PER 北京大学/ORG"),
        ("張偉畢業於復旦大學。", "張偉/PER 復旦大學/ORG"),
        ("北京 上海 广州 深圳", "北京/LOC 上海/LOC 广州/LOC 深圳/LOC"),
        ("王芳😀在成都👍", "王芳/PER 成都/LOC"),
        ("他 毕业 于 北京 大学 。", "北京 大学/ORG"),
        ("今天天气很好。", ""),
    ],
)
def test_text_as_people_write_it(ready, text, expected):
    assert " ".join(names(ready, text)) == expected


def test_it_is_small_and_has_the_settings_of_its_recipe(ready):
    assert sum(file.stat().st_size for file in ZhSoftLexicon.ready_model.iterdir()) < 25e6
    assert ready.task == ZhSoftLexicon(**rebuild.READY)


def test_an_added_name_is_not_found_inside_a_longer_name_or_word():
    tagger = Tagger.load("zh_softlexicon")
    tagger.add_words(["北京 LOC", "Valor Capital Group nt", "Port ORG", "360 ORG"])
    found = names(tagger, "他从北京大学去了Valor Capital Group。")
    assert found == ["北京大学/ORG", "Valor Capital Group/ORG"]
    assert names(tagger, "请先import这个包，一共有512个文件。") == []


def test_the_teacher_is_given_distinct_simplified_sentences_of_a_middling_length(tmp_path):
    plain, long = "我們今天都覺得天氣很好。", "很" * 101
    (tmp_path / "text.txt").write_text(f"{plain}短句。{plain}\n{long}\n", "utf-8")
    assert rebuild.unlabelled_sentences([tmp_path / "text.txt"]) == [list("我们今天都觉得天气很好。")]
