import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError, Sentence
from crfkit_zh.script import simplify
from crfkit_zh.text import emoji_positions, fold, key_of, positions_after_spaces, spell, split_text


def tokens(text):
    return [list(sentence.tokens) for sentence in split_text(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("你好。再见！", ["你 好 。", "再 见 ！"]),
        ("他说：“走吧。”好", ["他 说 ： “ 走 吧 。 ”", "好"]),
        ("真的？！是", ["真 的 ？ ！", "是"]),
        ("看《你好！》吧", ["看 《 你 好 ！ 》 吧"]),
        ("涨3.5%", ["涨 3 . 5 %"]),
        ("甲\r\n乙", ["甲", "乙"]),
        ("张伟\t李娜", ["张 伟", "李 娜"]),
        ("\ufeff在 New\u3000York\u200b", ["在 N e w Y o r k"]),
        ("👨‍👩‍👧在🇨🇳❤️👍🏽", ["👨‍👩‍👧 在 🇨🇳 ❤️ 👍🏽"]),
        ("e\u0301𠮷", ["e\u0301 𠮷"]),
        (" \n\u3000", []),
    ],
)
def test_split(text, expected):
    assert tokens(text) == [sentence.split() for sentence in expected]


@given(st.text(st.characters() | st.sampled_from("中。！” \u200d\u0301\ufe0f🇨👩")))
def test_offsets_point_at_the_tokens_and_lose_nothing_visible(text):
    sentences = split_text(text)
    offsets = [offset for sentence in sentences for offset in sentence.offsets]
    assert [text[start:end] for start, end in offsets] == [token for sentence in sentences for token in sentence.tokens]
    kept = [place for start, end in offsets for place in range(start, end)]
    assert kept == sorted(set(kept))
    dropped = [text[place] for place in set(range(len(text))) - set(kept)]
    assert all(sign.isspace() or unicodedata.category(sign) in ("Cf", "Cn") for sign in dropped)
    for sentence in sentences:
        assert len(spell(Sentence(list(map(fold, sentence.tokens))))) == len(sentence)


@pytest.mark.parametrize(
    ("token", "folded"),
    [("７", "7"), ("Ａ", "a"), ("，", ","), ("…", "…"), ("❤️", "❤"), ("e\u0301", "é"), ("⽇", "日")],
)
def test_fold(token, folded):
    assert fold(token) == folded


def test_keys_ignore_width_case_and_which_digit():
    assert key_of("２０14年İ卡拉ＯK") == "0000年i卡拉ok"


def test_a_token_of_several_latin_letters_or_digits_takes_one_place():
    assert spell(Sentence(["ibm", "2014", "年"])) == "i0年"


def test_a_list_of_words_to_tag_is_refused():
    with pytest.raises(CrfkitError, match=r"a\.txt:3: this task takes one character per token, but got '北京'"):
        spell(Sentence(["在", "北京"], origin="a.txt:3"))


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        ("北京 上海\u3000广州", [2, 4]),
        ("去 北京", [1]),
        ("北京 上海 。", [2]),
        ("他 考上 北京 大学 。", []),
        ("在 New York 住", []),
        ("北 京 大 学 2019 年", []),
        ("张\u3000伟 李小明", [2]),
        ("北\u200b京上海", []),
    ],
)
def test_only_a_space_between_han_words_separates_names(text, positions):
    assert positions_after_spaces(split_text(text)[0]) == positions


def test_emoji_are_told_from_the_signs_that_names_have():
    assert emoji_positions(split_text("😀👍🏽🇨🇳❤️⭐1️⃣™️王○·①&葛\U000e0100")[0]) == list(range(7))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("臺灣位於東亞", "台湾位于东亚"), ("乾隆與蘇軾\0\ud800", "乾隆与苏轼\0\ud800"), ("於潜的萧乾", "於潜的萧乾")],
    ids=["traditional", "odd signs", "simplified"],
)
def test_simplify(text, expected):
    assert simplify(text) == expected
