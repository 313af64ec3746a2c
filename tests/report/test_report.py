from html.parser import HTMLParser

import pytest

from crfkit import Scores, Sentence, Table, Tagged
from crfkit.data.sentence import text_and_offsets
from crfkit.formats.standoff import with_spans
from crfkit.report import render_html
from crfkit.report.chart import _ticks
from crfkit.report.evaluation import write_report
from crfkit.report.mistakes import NO_SPAN, OTHER_BOUNDS, Comparison

MARKUP = '"><img/src=x>&amp;'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def tagged(labels, tokens=None, confidences=None, spans=True):
    labels = labels.split()
    sentence = Sentence(tokens or [f"w{number}" for number in range(len(labels))], labels)
    text, offsets = text_and_offsets(sentence)
    found = with_spans(sentence).spans if spans else None
    confidences = confidences or [0.9] * len(labels)
    return Tagged(
        sentence.tokens, labels=labels, text=text, offsets=offsets, spans=found, confidences=confidences, origin=MARKUP
    )


@pytest.mark.parametrize("spans", [True, False])
def test_a_notebook_shows_text_and_labels_as_text(spans):
    page = Page(tagged(f"B-{MARKUP} O", [MARKUP, MARKUP], spans=spans)._repr_html_())
    assert "img" not in page.tags and page.text.count(MARKUP) == 3
    assert page.tags.count("mark") == (1 if spans else 2)


def test_a_doubtful_label_shows_its_confidence():
    html = render_html([tagged("A B", confidences=[0.99, 0.42], spans=False)])
    assert "<small>A</small>" in html and "<small>B 42%</small>" in html


def test_span_mistakes_are_grouped_and_named():
    gold = tagged("B-A O B-A O B-A I-A O O B-B")
    comparison = Comparison([gold], [tagged("B-A O B-B O B-A B-A O B-B O")], has_spans=True)
    kinds = ["wrong type", "wrong bounds", "not in the gold", "missed"]
    assert [mistake.kind for mistake in comparison.mistakes] == kinds
    once = [("A", "A"), ("A", "B"), ("A", OTHER_BOUNDS), (NO_SPAN, "B"), ("B", NO_SPAN)]
    assert comparison.pairs == {**dict.fromkeys(once, 1), (OTHER_BOUNDS, "A"): 2}


def test_a_label_within_a_partial_annotation_is_no_mistake():
    gold = Sentence(["a", "b", "c"], [None, frozenset("AB"), frozenset("AB")])
    assert Comparison([gold], [tagged("C B C", spans=False)], has_spans=False).pairs == {
        ("B", "B"): 1,
        ("A||B", "C"): 1,
    }


def test_full_tags_are_compared_by_what_differs():
    gold = tagged("N|Case=Acc|Number=Sing N|Case=Acc|Number=Plur N|Case=Acc", spans=False)
    predicted = tagged("N|Case=Nom|Number=Sing N|Case=Nom|Number=Plur V|Mood=Ind", spans=False)
    assert Comparison([gold], [predicted], has_spans=False).pairs == {("N Case=Acc", "N Case=Nom"): 2, ("N", "V"): 1}


@pytest.mark.parametrize("scheme", ["BIO", None])
@pytest.mark.parametrize("label", ["B-<img>", f"B-{MARKUP}"], ids=["matrix", "list"])
def test_the_report_has_its_parts_and_escapes_all_that_users_wrote(tmp_path, scheme, label):
    confidences = {"unsure": 0.6, "certain": 0.97}
    write_report(
        tmp_path / "report.html",
        title=MARKUP,
        scores=Scores({MARKUP: 0.5}, MARKUP, [Table(MARKUP, [MARKUP, "F1", "n"], [[MARKUP, 0.25, 1200]])]),
        gold=[Sentence([word, MARKUP], [label, "O"]) for word in confidences],
        predicted=[tagged("O O", [word, MARKUP], [value, 1], bool(scheme)) for word, value in confidences.items()],
        scheme=scheme,
        history=[{"epoch": 1, "loss": 9.0, "dev": 0.5}, {"epoch": 2, "loss": float("inf"), "dev": 0.25}],
    )
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "img" not in page.tags and page.tags.count("svg") == page.tags.count("table") == 2
    assert all(part in page.text for part in ("25.00%", "1,200", "50% at epoch 1", "97.0% sure"))
    assert page.text.index("certain") < page.text.index("unsure")


@pytest.mark.parametrize(("low", "high"), [(0, 0), (1, 1), (0.913, 0.956), (12, 250_000), (-3, 2)])
def test_ticks_cover_the_range(low, high):
    ticks = _ticks(low, high)
    assert 2 <= len(ticks) <= 7 and ticks[0] <= low <= high <= ticks[-1]
