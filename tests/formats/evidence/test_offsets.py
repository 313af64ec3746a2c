import json

import pytest

from crfkit import CrfkitError, CrfkitWarning

TEXT = "😀😀 Anna met Zoë"


def lines(*records):
    return "".join(json.dumps({"text": text, "label": spans}) + "\n" for text, spans in records)


def quoted(*spans):
    return [dict(zip(("start", "end", "label", "text"), span, strict=True)) for span in spans]


@pytest.mark.parametrize(
    "marks",
    [
        [[3, 7, "PER"]],
        [[5, 9, "PER"]],
        quoted((3, 7, "PER", "Anna")),
        quoted((5, 9, "PER", "Anna")),
        quoted((3, 6, "PER", "Anna")),
        quoted((9, 13, "PER", "Anna")),
    ],
    ids=["characters", "UTF-16", "quoted characters", "quoted UTF-16", "inclusive", "bytes"],
)
def test_word_boundaries_or_quoted_text_tell_what_offsets_count(spans, marks):
    assert spans(lines((TEXT, marks))) == ["Anna/PER"]


def test_one_record_settles_the_whole_file(spans):
    unclear = ("😀王芳在成都工作", [[2, 4, "PER"]])
    assert spans(lines(unclear, ("😀去北京", [[3, 5, "LOC"]]))) == ["王芳/PER", "北京/LOC"]
    assert spans(lines(unclear, ("😀好", [[0, 1, "EMOJI"]]))) == ["芳在/PER", "😀/EMOJI"]


def test_quoted_spans_may_each_be_counted_in_their_own_way(spans):
    assert spans(lines((TEXT, quoted((3, 7, "PER", "Anna"), (14, 17, "PER", "Zoë"))))) == ["Anna/PER", "Zoë/PER"]


def test_a_browser_counts_a_line_break_as_one(spans):
    assert spans(lines(("Hi\r\nHi\r\nNew\r\nYork", quoted((6, 14, "LOC", "New\\nYork"))))) == ["NewYork/LOC"]


def test_ends_that_all_stop_short_of_a_word_are_inclusive(read):
    (sentence,) = read(lines(("Anna met Bob", [[0, 3, "PER"], [9, 11, "PER"]])))
    assert [span.text for span in sentence.spans] == ["Anna", "Bob"]
    assert "inclusive ends" in sentence.record.reading


def test_one_wrong_span_is_not_explained_away(read):
    right = ("肺炎可用药", quoted((0, 1, "dis", "肺炎")))
    with pytest.raises(CrfkitError, match=r":3: characters 0-2 are '肺炎可', not '肺炎'"):
        read(lines(right, right, ("肺炎可用药", quoted((0, 2, "dis", "肺炎")))))


def test_the_option_is_checked_against_quoted_text(read):
    with pytest.raises(CrfkitError, match="with UTF-16 offsets cuts a character in two"):
        read(lines((TEXT, quoted((3, 7, "PER", "Anna")))), offsets="utf-16")


@pytest.mark.parametrize(
    ("text", "marks", "names"),
    [
        ("Dear all,\r\n\r\nEvita sang in Riga today.", [[11, 16, "X"], [25, 29, "X"]], ["Evita/X", "Riga/X"]),
        ("Ева пела в Риге и потом ещё долго гуляла", [[0, 6, "X"], [19, 27, "X"]], ["Ева/X", "Риге/X"]),
        ("🇱🇻 ❤\ufe0f Evita sang in Riga today", [[4, 9, "X"], [18, 22, "X"]], ["Evita/X", "Riga/X"]),
    ],
    ids=["lf", "bytes", "graphemes"],
)
def test_word_boundaries_show_the_rarer_kinds(spans, text, marks, names):
    assert spans(lines((text, marks)), "a.jsonl") == names


@pytest.mark.parametrize(
    ("marks", "cause"),
    [([[1, 6, "X"], [7, 11, "X"], [15, 19, "X"]], "count from 1"), ([[0, 1, "X"], [1, 2, "X"], [3, 4, "X"]], "tokens")],
)
@pytest.mark.filterwarnings("ignore:.*do not fit")
def test_spans_that_nearly_all_cut_words_are_refused(spans, marks, cause):
    export = lines(("Evita sang in Riga today", marks))
    with pytest.raises(CrfkitError, match=f"{cause}.*--offsets characters"):
        spans(export, "a.jsonl")
    assert spans(export, "a.jsonl", offsets="characters")[0] == "Evita/X"


def test_names_may_all_end_inside_words(spans):
    with pytest.warns(CrfkitWarning, match="3 off token boundaries"):
        found = spans(lines(("Oslossa ja Turussa ja Porissa", [[0, 4, "X"], [11, 15, "X"], [22, 26, "X"]])), "a.jsonl")
    assert found == ["Oslossa/X", "Turussa/X", "Porissa/X"]


def test_one_faulty_record_does_not_decide_how_it_is_counted(spans):
    sound = ("Evita sang in Riga", [[0, 5, "X"], [14, 18, "X"]])
    faulty = ("Evita sang in Riga", [[0, 4, "X"], [14, 17, "X"]])
    with pytest.warns(CrfkitWarning, match="2 off token boundaries"):
        spans(lines(sound, sound, faulty), "a.jsonl")
