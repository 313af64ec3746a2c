import pytest

from crfkit_ru.language.common_words import common_analysis, stored_near_tags
from crfkit_ru.language.frequencies import declension, level
from crfkit_ru.language.readings import analysis_of
from crfkit_ru.language.text import fold, is_hyphenated
from crfkit_ru.language.variants import near_tags
from crfkit_ru.starter import span_sentences


def test_the_stored_analyses_are_what_the_code_gives():
    """If this fails after a change to the analysis, run `python -m crfkit_ru.rebuild words`."""
    words = {fold(token).lower() for sentence in span_sentences("[]", "NP") for token in sentence.tokens}
    stored = {word: analysis for word in words if word.isalpha() and (analysis := common_analysis(word))}
    assert len(stored) > 0.8 * len(words)
    assert stored == {word: analysis_of(word, "lower", word) for word in stored}
    tags = {tag for ambiguity, _, _ in stored.values() for tags, _ in ambiguity.options for tag in tags}
    assert all(stored_near_tags(tag, capital) == near_tags(tag, capital) for tag in tags for capital in (False, True))


def test_a_rare_word_is_not_stored():
    assert common_analysis("бокренками") is None


def test_frequencies_show_how_a_name_declines():
    assert level("невада") > level("невад")
    assert declension("неваде") == ("е", "а", "ой")
    assert declension("щщщщ") == ("", "unseen", "")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [("пере", "нос", False), ("кто", "то", True), ("научно", "технический", True), ("куз", "дра", None)],
)
def test_a_hyphen_at_a_lines_end(before, after, expected):
    assert is_hyphenated(before, after) is expected
