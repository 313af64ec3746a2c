import pytest

from crfkit import CrfkitWarning, Source
from crfkit_ru.time.task import RuTime


@pytest.mark.filterwarnings("ignore::crfkit.CrfkitWarning")
def test_brat_gives_the_outermost_dates_and_times(file):
    file("a.txt", "Иван пришёл в 5 часов 1 мая.")
    marks = "T1\tPERSON 0 4\tИван\nT2\tTIME 12 27\tв 5 часов 1 мая\nT3\tDATE 22 27\t1 мая\n"
    [sentence] = RuTime().read(Source(file("a.ann", marks)))
    assert sentence.labels == ["O", "O", "B-TIME", *["I-TIME"] * 4, "O"]


def test_bio_files_lose_other_types(file):
    [sentence] = RuTime().read(Source(file("own.tsv", "Иван\tB-PER\n1\tB-DATE\nмая\tI-DATE\n")))
    assert sentence.labels == ["O", "B-TIME", "I-TIME"]


def test_a_file_with_only_other_types_is_warned_of(file):
    with pytest.warns(CrfkitWarning, match="--span-types"):
        RuTime().read(Source(file("names.tsv", "Иван\tB-PER\nспит\tO\n")))
