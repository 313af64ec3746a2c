import pytest

from crfkit import Tagger
from crfkit_generic.folding import fold


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("Пётр", "Петр"),
        ("Пе\u0308тр", "Петр"),
        ("Мо\u0301и\u0306", "Мой"),
        ("О\u0301МСК", "ОМСК"),
        ("Ｏｓ\u00adｌｏ", "Oslo"),
        ("cafe\u0301", "café"),
        ("г\u0301", "ѓ"),
        ("\u00ad", "\u00ad"),
    ],
)
def test_fold(typed, seen):
    assert fold(typed) == seen


def test_other_spellings_score_as_the_plain_one():
    tagger = Tagger.train("generic", [(["Петр", "любит", "Алтай"], ["B-PER", "O", "B-LOC"])])
    text = "Пётр\xa0лю\u0301бит Алтаи\u0306"
    assert tagger.marginals(text) == tagger.marginals("Петр любит Алтай")
    assert [text[span.start : span.end] for span in tagger.tag(text).spans] == ["Пётр", "Алтаи\u0306"]
