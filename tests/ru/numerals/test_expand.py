"""`expand`, the user's dictionary and hard-wrapped text."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError, Tagger
from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals import Normalizer
from crfkit_ru.numerals.expansion.abbreviations import noun_in
from crfkit_ru.numerals.grammar.units import Unit


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load("ru_numerals")


@pytest.fixture(scope="module")
def everything(tagger):
    return Normalizer(tagger, expand="all")


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Дошли до ул. Жукова.", "Дошли до улицы Жукова."),
        ("Он учится в г. Туле.", "Он учится в городе Туле."),
        ("Поход к вершине г. Казбек.", "Поход к вершине горы Казбек."),
        ("Спорил с доц. Лапиным.", "Спорил с доцентом Лапиным."),
        ("Судим по ч. 3 ст. 30.", "Судим по части третьей статьи тридцать."),
        ("Цветы, книги и т. д. Всё цело.", "Цветы, книги и так далее. Всё цело."),
        ("Жили в Курской обл. Потом уехали.", "Жили в Курской области. Потом уехали."),
        ("Письмо г-же Орловой из р-на Митино.", "Письмо госпоже Орловой из района Митино."),
        ("Без доп. платы.", "Без дополнительной платы."),
        ("Мы помогли им. Они рады.", "Мы помогли им. Они рады."),
        ("МВД, МГУ и НАТО. ВНИМАНИЕ!", "эм-вэ-дэ, эм-гэ-у и нато. ВНИМАНИЕ!"),
        ("Писал Л. Н. Толстой.", "Писал эл эн Толстой."),
        ("Google, USB и витамин D", "гугл, ю-эс-би и витамин дэ"),
        ("Пишите: anna_7@mail.ru.", "Пишите: анна подчёркивание семь собака мейл точка ру."),
        ("Цены в $ & €", "Цены в долларах и евро"),
        ("## Итог 🎉\n* **да**[2]", "Итог\nда"),
        ('<speak><b>Да</b><break time="1s"/> м+ама</speak>', '<speak>Да<break time="1s"/> м+ама</speak>'),
    ],
)
def test_all(everything, written, spoken):
    assert everything.normalize(written) == spoken


def test_each_kind_changes_only_its_own(tagger):
    parts = {"abbreviations": "напр.", "acronyms": "ФСБ", "symbols": "©", "latin": "Word", "markup": "🙂"}
    text = " и ".join(parts.values())
    for kind in parts:
        spoken = Normalizer(tagger, expand=[kind]).normalize(text)
        assert [other for other, part in parts.items() if part not in spoken] == [kind]
    assert Normalizer(tagger, expand="links").normalize("ya.ru и Word") == "я точка ру и Word"


PIECES = [*"0159" * 2, *" " * 12, *".,:-/%$№()[]*_#&@=+<>|\n²½°", "ул.", "г.", "т. е.", "МГУ", "ab", "X", "до", "дом"]


@given(st.lists(st.one_of(st.sampled_from(PIECES), st.sampled_from(PIECES), st.characters()), max_size=24))
def test_only_russian_words_and_punctuation_are_left(everything, pieces):
    result = everything.read("".join(pieces))
    unsayable = re.sub(r"[а-яёА-ЯЁ\s.,;:!?…—–()«»\"'„“”‘’-]|\+(?=[аеёиоуыэюяАЕЁИОУЫЭЮЯ])|\u0301", "", result.spoken)
    assert not unsayable and result.spoken.count("\n") == result.text.count("\n")
    assert all(result.text[span.start : span.end] == span.text for span in result.spans)


def test_every_abbreviated_noun_declines():
    nouns = [row[2].split("/")[0] for row in table("abbreviations") if row[1] not in ("phrase", "adjective")]
    assert {noun for noun in nouns if noun_in(noun, "Ins", False) == noun} == {"шоссе", "метро"}
    assert [row[1] for row in table("units") if Unit(row[1]).inflected("Ins") == row[1]] == ["промилле"]


def test_an_abbreviation_has_its_case_and_runner_up(everything):
    (span,) = everything.read("Выйдите на ул. Жукова").spans
    assert (span.text, span.kind, span.form, span.runner_up) == ("ул.", "abbreviation", {"CASE": "Acc"}, "улице")


def test_the_dictionary_overrides_everything(tagger, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text(
        "# mine\r\n1С = один эс\r\nsql\tсиквел\r\nЦРБ = районная больница = declines\r\nул. = улочка\r\n", "utf-8"
    )
    text = "У ЦРБ, ул. Мира: 1С, SQL, 21С"
    assert (
        Normalizer(tagger, dictionary=path).normalize(text)
        == "У районной больницы, улочка Мира: один эс, сиквел, двадцать один С"
    )
    assert Normalizer(tagger, expand="all", dictionary={"МГУ": "университет"}).normalize("МГУ") == "университет"
    path.write_text("1С\n", "utf-8")
    with pytest.raises(CrfkitError, match=r"words\.txt:1"):
        Normalizer(tagger, dictionary=path)


def test_an_unknown_kind_is_refused():
    with pytest.raises(CrfkitError, match="'emoji'; choose from"):
        Normalizer(expand="latin,emoji")


def test_wrapped_lines_are_read_together_and_keep_their_breaks(tagger):
    text = "Он шёл к\r\n5 до-\r\nмам около 3\r\nкм пути.\r\n\r\nДо\r\n\r\n2 дома\r\n"
    spoken = "Он шёл к\r\nпяти до-\r\nмам около трёх километров\r\n пути.\r\n\r\nДо\r\n\r\n"
    assert Normalizer(tagger, join_lines=True).normalize(text).startswith(spoken)


def test_expanded_output_is_training_data(everything, tagger, tmp_path):
    result = everything.read("В МГУ на ул. Мира, 5")
    spans = [{name: getattr(span, name) for name in ("start", "end", "reading", "kind")} for span in result.spans]
    path = tmp_path / "read.jsonl"
    path.write_text(json.dumps({"text": result.text, "spans": spans}), "utf-8")
    scores = tagger.evaluate(path)
    assert scores["spoken"] == 1 and [row[0] for row in scores.tables[1].rows] == ["integer", "abbreviation"]
