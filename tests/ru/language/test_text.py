import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit_ru.language.dictionary import analyse, analyzer
from crfkit_ru.language.text import fold, split


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("ёлка", "елка"),
        ("е\u0308лка", "елка"),
        ("мои\u0306", "мой"),
        ("за\u0301мок", "замок"),
        ("пере\u00adнос", "перенос"),
        ("Mосквa", "Москва"),
        ("Moscow", "Moscow"),
        ("№", "№"),
        ("\u0301", "\u0301"),
    ],
)
def test_fold(typed, plain):
    assert fold(typed) == plain


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("В 19:30, 2,5 часа спустя.", "В 19:30 , 2,5 часа спустя ."),
        ("37-летний кто-то из-за 90-х", "37-летний кто-то из-за 90-х"),
        ("делать-то два-три дня", "делать - то два - три дня"),
        ("А. С. Пушкин жил на ул. Мира", "А. С. Пушкин жил на ул. Мира"),
        ("(да) ура))", "( да ) ура ))"),
        ("см. https://example.org/a?b=1, #тег @ник", "см. https://example.org/a?b=1 , #тег @ник"),
        ("«Что?!» — и всё...", "« Что ?! » — и всё ..."),
    ],
)
def test_tokens(text, tokens):
    assert [token for sentence in split(text) for token in sentence.tokens] == tokens.split()


def test_sentences_end_at_stops_and_line_breaks():
    text = "Он ушёл в 1999 г. домой. Она нет\r\nи всё"
    assert [sentence.tokens[0] for sentence in split(text)] == ["Он", "Она", "и"]


@given(st.text("аЁй.-) \n\u00a0\u0301\u00ad1½aё😀…", max_size=30))
def test_tokens_are_the_texts_own_characters_in_order(text):
    pairs = [pair for sentence in split(text) for pair in zip(sentence.tokens, sentence.offsets, strict=True)]
    assert all(token and token == text[start:end] for token, (start, end) in pairs)
    edges = [edge for _, offsets in pairs for edge in offsets]
    assert edges == sorted(edges)
    assert [sign for token, _ in pairs for sign in token if sign.isalnum()] == list(filter(str.isalnum, text))


@pytest.mark.parametrize("word", ["стали", "ежика", "наилучшему", "людьми", "бокренка", "по-новому"])
def test_the_analysis_has_pymorphys_parses(word):
    theirs = {(parse.normal_form, frozenset(parse.tag.grammemes)) for parse in analyzer().parse(word)}
    assert {(parse.lemma, parse.grammemes) for parse in analyse(word)} == theirs


@pytest.mark.parametrize("word", ["а" * 500, "а\0б", "\ud800"], ids=["long", "null", "surrogate"])
def test_what_the_dictionary_cannot_read_is_unknown(word):
    assert [parse.pos for parse in analyse(word)] == ["UNKN"]
