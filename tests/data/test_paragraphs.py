import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import paragraphs, unwrap
from crfkit.data.paragraphs import LONG_PARAGRAPH

TEXTS = st.text("aB1-\u00ad \n\r.汉", max_size=30)


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("one\ntwo  \r\n  three", "one two three"),
        ("one\n\ntwo\n", "one\n\ntwo\n"),
        ("hyphen-\nated, soft\u00ad\nly, LOUD-\nLY", "hyphenated, softly, LOUDLY"),
        ("Saint-\nDenis, 5-\nyear, e-\nmail, IT-\nfirm", "Saint-Denis, 5-year, e-mail, IT-firm"),
        ("a dash -\nhere", "a dash - here"),
        ("北京\n大学，\n清华 and\nmore", "北京大学，清华 and more"),
    ],
)
def test_lines_are_joined(text, joined):
    assert unwrap(text).text == joined


@given(TEXTS)
def test_every_character_is_found_again_in_the_original(text):
    unwrapped = unwrap(text)
    for offset, character in enumerate(unwrapped.text):
        if not character.isspace():
            assert text[slice(*unwrapped.original_offsets(offset, offset + 1))] == character


@given(st.lists(TEXTS))
def test_every_line_is_in_one_paragraph(lines):
    assert [line for group in paragraphs(lines) for line in group] == lines


def test_blank_lines_and_indents_end_paragraphs():
    lines = ["  One,", "two.", "  Three", "    four.", "", "five"]
    assert list(paragraphs(lines)) == [lines[:2], lines[2:4], [""], ["five"]]


def test_text_without_blank_lines_does_not_fill_the_memory():
    endless = iter(lambda: "no stop here", None)
    assert sum(map(len, next(paragraphs(endless)))) < 2.1 * LONG_PARAGRAPH
