import json
import pickle
from datetime import UTC, date, datetime

import pytest
from click.testing import CliRunner
from dateutil.relativedelta import relativedelta

from crfkit import CrfkitError
from crfkit.cli import main
from crfkit_ru.time import TimeFinder, find_times

NOW = datetime(2025, 3, 12, 10)


def values(text, **options):
    return [(span.text, span.value) for span in find_times(text, now=NOW, **options)]


def times(*arguments, text=""):
    return CliRunner().invoke(main, ["times", "--now", "2025-03-12T10:00", *arguments], input=text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Мероприятие закончится до семи часов вечера завтра", ["../2025-03-13T19:00"]),
        ("Завтра у нас собрание в 15:00", ["2025-03-13", "2025-03-13T15:00"]),
        ("Вчера не успел, зайду в 15:00", ["2025-03-11", "2025-03-12T15:00"]),
        ("В мае соберёмся в 15:00", ["2025-05", None]),
        ("Ярмарка открыта по субботам с 9 до 18", ["FREQ=WEEKLY;BYDAY=SA", "2025-03-15T09:00/2025-03-15T18:00"]),
        ("Давай 5 или 6 мая", ["2025-05-05", "2025-05-06"]),
        ("Урок перенесли с 14 на 17 апреля", ["2025-04-14", "2025-04-17"]),
        ("Разбуди завтра в шесть", ["2025-03-13T06:00"]),
        ("Увидимся завтра в шесть", ["2025-03-13T18:00"]),
        ("Бегать можно через неделю после прививки", ["P1W"]),
        ("Спектакль 22 мая. Вход в 18:30", ["2025-05-22", "2025-05-22T18:30"]),
        ("Сними студию на 3 часа в 16:00", ["PT3H", "2025-03-12T16:00"]),
        ("Хор пн, чт, сб в 19:00", ["FREQ=WEEKLY;BYDAY=MO,TH,SA;BYHOUR=19;BYMINUTE=0"]),
        ("Продал часы за 7 тысяч, а 3 мая 2000 рублей вернул", ["2025-05-03"]),
        ("Штраф взимается по ст. 12.09 настоящих Правил", []),
        ("В 7 буду у тебя", ["2025-03-12T19:00"]),
        ("В 7 регионах объявлен карантин", []),
        ("Аптека на улице 8 Марта закрыта", []),
        ("Ему 25 лет, он обновился до версии 12.04", []),
        ("Как пишет «Россия сегодня», всё спокойно", []),
    ],
)
def test_the_sentence_decides(text, expected):
    assert [value for _, value in values(text)] == expected


@pytest.mark.parametrize("text", ["26.01", "21.40", "пятница", "на 24-е", " Полвосьмого. ", "2026", "ЗАВТРА"])
def test_a_phrase_that_is_the_whole_text_is_found(text):
    [(words, value)] = values(text)
    assert words == text.strip(" .") and value


@pytest.mark.parametrize("text", ["Сегодня это крупнейший завод", "уже сегодня", "Я сегодня-то никак", "№5 сегодня 7%"])
def test_today_is_never_skipped(text):
    assert "2025-03-12" in dict(values(text)).values()


def test_messy_text_keeps_its_offsets():
    text = "\ufeffЁлку\u00a0везём… зa\u00adвтра в\u00a010:30 😀\r\nили через 2\u00a0часа"
    spans = find_times(text, now=NOW)
    assert [span.value for span in spans] == ["2025-03-13T10:30", "2025-03-12T12:00"]
    assert [text[span.start : span.end] for span in spans] == ["зa\u00adвтра в\u00a010:30", "через 2\u00a0часа"]


def test_values_as_objects():
    text = "Завтра в 9:30. Отпуск с 1 по 3 мая. Ехать полтора часа. Бассейн каждую пятницу в 19:00. Сдать до июня."
    time, interval, duration, rule, deadline = find_times(text, now=NOW)
    assert (time.resolved, time.grain) == (datetime(2025, 3, 13, 9, 30), "minute")
    assert (interval.resolved, interval.grain) == ((datetime(2025, 5, 1), datetime(2025, 5, 4)), "day")
    assert duration.resolved == relativedelta(hours=1, minutes=30)
    assert rule.resolved[:2] == [datetime(2025, 3, 14, 19), datetime(2025, 3, 21, 19)]
    assert deadline.resolved == (None, datetime(2025, 7, 1))
    assert pickle.loads(pickle.dumps(rule)) == rule


@pytest.mark.parametrize("now", [date(2025, 3, 12), datetime(2025, 3, 12, 23, tzinfo=UTC)])
def test_now_may_be_a_date_or_have_a_zone(now):
    assert find_times("завтра", now=now)[0].value == "2025-03-13"


def test_wrapped_lines_are_joined():
    text = "Сдать отчёт до 15 ап-\nреля 2025\nгода."
    assert values(text, join_lines=True) == [("до 15 ап-\nреля 2025\nгода", "../2025-04-15")]


def test_wrong_arguments_are_named(ready):
    finder = TimeFinder(ready("ru_time_typed"))
    with pytest.raises(CrfkitError, match="fromisoformat"):
        finder.find("завтра", now="2025-03-12")
    with pytest.raises(CrfkitError, match="'future' or 'past'"):
        finder.find("завтра", prefer="later")
    with pytest.raises(CrfkitError, match="one string"):
        finder.find_many("завтра")
    with pytest.raises(CrfkitError, match="ru_time_typed"):
        TimeFinder(ready("ru_time"))


def test_the_command_writes_a_line_for_each_line():
    result = times("--prefer", "past", text="Звонил в пн к 9 утра\r\n\n30 февраля")
    first, blank, impossible = map(json.loads, result.stdout.splitlines())
    assert 0.5 < first["spans"][0].pop("confidence") <= 1
    span = {"start": 7, "end": 20, "text": "в пн к 9 утра", "type": "time", "value": "2025-03-10T09:00"}
    assert first == {"text": "Звонил в пн к 9 утра", "spans": [span]}
    assert blank == {"text": "", "spans": []}
    assert [(span["type"], span["value"]) for span in impossible["spans"]] == [("date", None)]


def test_the_command_joins_lines_by_paragraph():
    records = map(json.loads, times("--join-lines", text="Ждём в пятни-\nцу в\n18:00\n\nПока\n").stdout.splitlines())
    assert [[span["value"] for span in record["spans"]] for record in records] == [["2025-03-14T18:00"], [], []]


def test_the_command_refuses_a_present_that_is_no_date():
    result = times("--now", "вчера")
    assert result.exit_code == 2 and "ISO 8601" in result.output


def test_the_command_refuses_a_table(file):
    result = times(str(file("chat.csv", "id,text\n1,завтра\n")))
    assert result.exit_code and "plain text" in result.output


def test_a_story_is_not_counted_from_now():
    assert values("Уехал 2 марта, а через два дня заболел", prefer="past")[1] == ("через два дня", None)


def test_the_development_set(shared):
    cases = list(map(json.loads, (shared / "cases" / "times.jsonl").read_text(encoding="utf-8").splitlines()))
    wrong = [
        case["text"]
        for case in cases
        if [
            span.value
            for span in find_times(case["text"], now=datetime.fromisoformat(case["now"]), prefer=case["prefer"])
        ]
        != [span["value"] for span in case["spans"]]
    ]
    assert len(wrong) <= 2, wrong


@pytest.mark.parametrize(
    ("text", "spans"), [("Внесите до 5 июня 2030 долларов", ["до 5 июня"]), ("Курс вырос до 12.05 руб.", [])]
)
def test_an_amount_is_not_taken_for_a_year_or_a_date(text, spans):
    assert [span.text for span in find_times(text)] == spans
