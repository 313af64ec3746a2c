import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit.data.tokenizer import split_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He is in New York. Wei is too.", "He is in New York . | Wei is too ."),
        ("Dr. J. Lee paid $3.50, didn't he? Yes", "Dr . J . Lee paid $ 3.50 , didn't he ? | Yes"),
        ('"Go." He went', '" Go . " | He went'),
        ("на ул. Мира, и\u0306. Да", "на ул . Мира , и\u0306 . Да"),
        ("за\u0301мок\xa0стоит", "за\u0301мок стоит"),
        ("他用iPhone１２。好👍🏽！", "他 用 iPhone１２ 。 | 好 👍🏽 ！"),
        ("one\ntwo", "one | two"),
        (" \t", ""),
    ],
)
def test_cuts(text, expected):
    assert " | ".join(" ".join(sentence.tokens) for sentence in split_text(text)) == expected


@given(st.text())
def test_tokens_cover_all_but_spaces_and_keep_their_offsets(text):
    sentences = split_text(text)
    assert all(each.tokens == [text[start:end] for start, end in each.offsets] for each in sentences)
    kept = "".join(token for sentence in sentences for token in sentence.tokens)
    assert kept == "".join(text.replace("\u200b", "").replace("\ufeff", "").split())
