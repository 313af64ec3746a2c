"""The Python calls and the command, with the ready model."""

import json
import pickle
import re
import subprocess
import sys
import tracemalloc
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from tempfile import TemporaryFile
from threading import Timer

import pytest
from click.testing import CliRunner
from hypothesis import assume, given
from hypothesis import strategies as st

from crfkit import CrfkitError, Tagger
from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals import Normalizer, normalize
from crfkit_ru.numerals.command import normalize as command
from crfkit_ru.numerals.grammar.words import analysed, word
from crfkit_ru.numerals.text.markup import find_markup


@pytest.fixture(scope="module")
def normalizer():
    return Normalizer()


def run(tmp_path, content, *flags):
    path = tmp_path / "in.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return CliRunner().invoke(command, [str(path), *map(str, flags)], catch_exceptions=False).stdout_bytes.decode()


@pytest.mark.parametrize("text", ["", " \t\n", "Без чисел,  ещё\xa0раз.\r\n", "emoji 🙂 \x00 \ud800"])
def test_text_without_numbers_is_unchanged(text):
    assert normalize(text) == text


def test_spacing_and_line_breaks_are_kept():
    assert normalize("  до 5\xa0часов\r\n\r\n\tк 2  домам ") == "  до пяти\xa0часов\r\n\r\n\tк двум  домам "


def test_decomposed_letters_give_the_same_forms():
    text = "Её 2-й фильм шёл в 3 районах."
    assert unicodedata.normalize("NFC", normalize(unicodedata.normalize("NFD", text))) == normalize(text)


PIECES = [*"0123456789" * 2, *" " * 9, *".,:-/%$№()\n٣５²½", "до", "к", "году", "мая", "млн", "рублей", "XI", "-го"]


@given(st.lists(st.one_of(st.sampled_from(PIECES), st.sampled_from(PIECES), st.characters()), max_size=30))
def test_no_digit_is_lost_and_the_spans_account_for_every_change(normalizer, pieces):
    result = normalizer.read("".join(pieces))
    assume(not find_markup(result.text))
    assert not re.search(r"\d", result.spoken) and result.spoken == normalizer.normalize(result.text)
    rebuilt, position = "", 0
    for span in result.spans:
        assert result.text[span.start : span.end] == span.text and span.reading.strip()
        rebuilt, position = rebuilt + result.text[position : span.start] + span.reading, span.end
    assert (rebuilt + result.text[position:]).replace(" ", "") == result.spoken.replace(" ", "")


def test_a_reading_has_its_form_and_runner_up(normalizer):
    place, code = normalizer.read("Ёж занял 2 место на Як-40.").spans
    assert (place.start, place.end, place.reading, place.form["TYPE"], place.form["GEN"]) == (
        9,
        10,
        "второе",
        "Ord",
        "Neut",
    )
    assert place.runner_up not in (None, place.reading)
    assert 0 < place.runner_up_confidence <= 1 - place.confidence + 1e-5 < 0.5
    assert (code.kind, code.form, code.confidence, code.runner_up) == ("code", {}, 1, None)


def test_many_texts_are_read_lazily_and_as_one_by_one(normalizer):
    endless = (f"Нет {number} страниц." for number in count())
    assert list(islice(normalizer.normalize_many(endless), 30)) == [normalize(f"Нет {n} страниц.") for n in range(30)]


def test_threads_can_share_a_normalizer(normalizer):
    texts = [f"В {1900 + number} году к {number} домам" for number in range(60)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(normalizer.normalize, texts)) == list(normalizer.normalize_many(texts))


def test_own_units_as_a_mapping_affect_only_that_normalizer():
    assert Normalizer(units={"ящ.": "ящик"}).normalize("Нет 2 ящ. яблок") == "Нет двух ящиков яблок"
    assert "ящ." in normalize("Нет 2 ящ. яблок")


def test_a_normalizer_pickles():
    copy = pickle.loads(pickle.dumps(Normalizer(units={"ящ.": "ящик"}, expand="acronyms", dictionary={"ЧП": "беда"})))
    assert copy.normalize("ЧП: у РФ нет 2 ящ. слив") == "беда: у эр-эф нет двух ящиков слив"


def test_a_long_line_is_read_as_its_sentences_are_and_in_as_little_memory(normalizer, monkeypatch):
    monkeypatch.setattr("crfkit_ru.numerals.text.pieces.PIECE", 400)
    monkeypatch.setattr("crfkit_ru.numerals.normalizer.BATCH_CHARACTERS", 1600)
    sentences = [f'К {n % 28 + 1} мая <a id="{n} и {n}">сдали</a> {n + 2} квартир в посёлке.' for n in range(120)]

    def with_peak(texts):
        tracemalloc.start()
        spoken = " ".join(normalizer.normalize_many(texts))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return spoken, peak

    in_lines, in_one = with_peak(sentences), with_peak([" ".join(sentences)])
    assert in_one[0] == in_lines[0] and in_one[1] < 2 * in_lines[1]
    last = normalizer.read(" ".join(sentences)).spans[-1]
    assert " ".join(sentences)[last.start : last.end] == last.text == "121"


def test_the_tagger_and_the_normalizer_say_the_same(normalizer):
    text = "С 5 по 7 мая, в 11.05, до 2 и 3 кг муки по 1.500 руб."
    said = Tagger.load("ru_numerals").tag(text).columns["spoken"]
    assert said == [span.reading for span in normalizer.read(text).spans]


def test_the_trace_names_the_rules_and_shows_no_escape_byte(tmp_path):
    day, ambiguous = run(tmp_path, "\x1b[2J к 5 мая в 11.05", "--format", "trace").splitlines()[1:]
    assert "rule=between_words\trole=day\tforms=day_of_month" in day and "rule=dotted_pair" in ambiguous
    assert "\x1b" not in run(tmp_path, "5\x1b км", "--format", "trace", "--expand", "all")


def test_the_command_expands_and_joins_lines(tmp_path):
    assert run(tmp_path, "к\n2 домам РФ ©\n", "--join-lines", "--expand", "acronyms,latin") == "к\nдвум домам эр-эф ©\n"


def test_frequent_words_are_as_the_dictionary_has_them():
    texts = [row[1].split()[0] for row in table("frequent")]
    assert len(texts) > 1000 and [text for text in texts if word(text) != analysed(text, capital=False)] == []


def test_wrong_arguments_are_named(normalizer):
    with pytest.raises(CrfkitError, match="normalize_many"):
        normalizer.normalize(["5"])
    with pytest.raises(CrfkitError, match="one string"):
        list(normalizer.normalize_many("5 домов"))
    with pytest.raises(CrfkitError, match="task 'generic'"):
        Normalizer(Tagger.train("generic", [(["a", "b"], ["X", "Y"])]))


def test_the_command_keeps_line_ends_and_drops_a_bom(tmp_path):
    assert run(tmp_path, "\ufeffдо 5 утра\r\n\nк 2 домам") == "до пяти утра\r\n\nк двум домам"


def test_the_command_reads_another_encoding(tmp_path):
    assert run(tmp_path, "до 5 утра\n".encode("cp1251"), "--encoding", "cp1251") == "до пяти утра\n"
    with pytest.raises(CrfkitError, match=r"in\.txt:1"):
        run(tmp_path, "до 5 утра\n".encode("cp1251"))


def test_jsonl_has_a_record_for_each_line(tmp_path):
    first, empty = map(json.loads, run(tmp_path, "Ещё до 5 утра\r\n\n", "--format", "jsonl").splitlines())
    assert empty == {"text": "", "spoken": "", "spans": []}
    assert (first["text"], first["spoken"]) == ("Ещё до 5 утра", "Ещё до пяти утра")
    (span,) = first["spans"]
    assert (span["start"], span["end"], span["reading"], span["form"]["CASE"]) == (7, 8, "пяти", "Gen")
    assert span["confidence"] > span["runner_up_confidence"] and span["runner_up"] != "пяти"


def test_the_command_takes_a_file_of_units(tmp_path):
    units = tmp_path / "units.txt"
    units.write_text("\ufeffбут. = стеклянная бутылка\r\n", encoding="utf-8")
    assert run(tmp_path, "Купи 2 бут. воды", "--units", units) == "Купи две стеклянные бутылки воды"
    units.write_text("бут.\n", encoding="utf-8")
    with pytest.raises(CrfkitError, match=r"units\.txt:1"):
        run(tmp_path, "2", "--units", units)


def test_each_line_is_answered_before_the_next_is_sent_and_torch_is_not_imported():
    arguments = [sys.executable, "-X", "importtime", "-m", "crfkit", "normalize"]
    with (
        TemporaryFile() as imports,
        subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=imports) as process,
    ):
        watchdog = Timer(300, process.kill)  # a held-back line fails the test, and does not hang it
        watchdog.start()
        try:
            for written, spoken in [("до 5 утра\n", "до пяти утра\n"), ("\n", "\n"), ("к 2 домам\n", "к двум домам\n")]:
                process.stdin.write(written.encode())
                process.stdin.flush()
                assert process.stdout.readline().decode() == spoken
            process.stdin.close()
            assert process.wait() == 0
        finally:
            watchdog.cancel()
        imports.seek(0)
        modules = {line.split("|")[-1].strip() for line in imports.read().decode().splitlines()}
    assert "pymorphy3" in modules and "torch" not in modules
