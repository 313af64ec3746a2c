"""The value of a phrase by itself, on Wednesday 12 March 2025 at 10:00."""

import re
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit_ru.language.text import fold
from crfkit_ru.time import generated, tokens
from crfkit_ru.time.grammar import phrases
from crfkit_ru.time.grammar.chart import GRAMMAR, LONGEST_PHRASE
from crfkit_ru.time.values import value_of

NOW = datetime(2025, 3, 12, 10)

FUTURE = """
послезавтра: 2025-03-14
после завтра: 2025-03-14
в среду: 2025-03-19
в среду в 18:00: 2025-03-12T18:00
в эту пятницу: 2025-03-14
в следующую пятницу: 2025-03-21
во вт. на следующей неделе: 2025-03-18
через неделю в пятницу: 2025-03-21
12 марта: 2025-03-12
11 марта: 2026-03-11
29 февраля: 2028-02-29
26.01: 2026-01-26
15.03.25: 2025-03-15
2025-03-14T19:30: 2025-03-14T19:30
на 30-е: 2025-03-30
10го: 2025-04-10
«05» фев. 2026 г.: 2026-02-05
двадцать первого марта две тысячи двадцать шестого года: 2026-03-21
в четверг, 13 марта: 2025-03-13
завтра, 13 марта: 2025-03-13
первого числа следующего месяца: 2025-04-01
в первый понедельник апреля: 2025-04-07
в последнюю пятницу месяца: 2025-03-28
на Старый Новый год: 2026-01-14
в канун Рождества: 2026-01-06
в пятницу 13-го: 2025-06-13
на следующий день после Рождества: 2026-01-08
в апреле, числа 20-го: 2025-04-20
на Пасху: 2025-04-20
за два дня до 1 мая: 2025-04-29
утром: 2025-03-13
вечером: 2025-03-12
на следующей неделе: 2025-W12
в конце апреля: 2025-04
в марте 24-го: 2024-03
во II кв. 2026 г.: 2026-Q2
через год: 2026
через полтора месяца: 2025-04-27
в 21.40: 2025-03-12T21:40
в 9:05: 2025-03-13T09:05
в 19-00: 2025-03-12T19:00
в 5: 2025-03-12T17:00
в 8: 2025-03-12T20:00
сегодня в семь: 2025-03-12T19:00
завтра в 8: 2025-03-13T08:00
полвосьмого утра: 2025-03-13T07:30
в полпервого ночи: 2025-03-13T00:30
без четверти час: 2025-03-12T12:45
без десяти двенадцать ночи: 2025-03-12T23:50
десять минут восьмого вечера: 2025-03-12T19:10
в двадцать один тридцать: 2025-03-12T21:30
в среду вечером, часов в 8: 2025-03-12T20:00
сегодня в 2 ночи: 2025-03-13T02:00
завтра в полночь: 2025-03-14T00:00
через 2ч30м: 2025-03-12T12:30
минут через десять: 2025-03-12T10:10
через 45 секунд: 2025-03-12T10:00:45
до семи часов вечера завтра: ../2025-03-13T19:00
до пятницы: ../2025-03-14
до конца года: ../2025-12-31
в чт после семи: 2025-03-13T19:00/..
с 9 до 6: 2025-03-12T09:00/2025-03-12T18:00
с 7 до 9 вечера: 2025-03-12T19:00/2025-03-12T21:00
с 22:00 до 06:00: 2025-03-12T22:00/2025-03-13T06:00
с 9 до 12 завтра: 2025-03-13T09:00/2025-03-13T12:00
с 10 по 15 марта: 2025-03-10/2025-03-15
с 28 декабря по 8 января: 2025-12-28/2026-01-08
с 28 по 3 апреля: 2025-03-28/2025-04-03
с 1 марта до конца года: 2025-03-01/2025-12-31
со вторника по четверг: 2025-03-18/2025-03-20
в 1941–45 гг.: 1941/1945
на выходных: 2025-03-15/2025-03-16
зимой 2024 года: 2023-12/2024-02
во втором полугодии: 2025-07/2025-12
в 70-х годах XIX века: 1870/1879
в XX веке: 1901/2000
в течение 10 (десяти) календарных дней: P10D
2 недели и 3 дня: P17D
полтора года: P1Y6M
три четверти часа: PT45M
в трёхдневный срок: P3D
по вторникам и четвергам в 18:30: FREQ=WEEKLY;BYDAY=TU,TH;BYHOUR=18;BYMINUTE=30
каждый вечер в девять: FREQ=DAILY;BYHOUR=21;BYMINUTE=0
каждый день в 9 утра и в 9 вечера: FREQ=DAILY;BYHOUR=9,21;BYMINUTE=0
ежедневно, кроме выходных: FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
раз в две недели по средам: FREQ=WEEKLY;INTERVAL=2;BYDAY=WE
каждые полтора часа: FREQ=MINUTELY;INTERVAL=90
не реже одного раза в квартал: FREQ=MONTHLY;INTERVAL=3
5 и 20 числа каждого месяца: FREQ=MONTHLY;BYMONTHDAY=5,20
каждый второй вторник месяца: FREQ=MONTHLY;BYDAY=2TU
в последний день каждого месяца: FREQ=MONTHLY;BYMONTHDAY=-1
ежегодно 1 июня: FREQ=YEARLY;BYMONTH=6;BYMONTHDAY=1
"""
PAST = """
в среду: 2025-03-12
в пятницу: 2025-03-07
в минувший понедельник: 2025-03-10
в прошлый понедельник: 2025-03-03
13 марта: 2024-03-13
в 23:00: 2025-03-11T23:00
накануне: 2025-03-11
в ночь на вторник: 2025-03-11
с ноября по февраль: 2024-11/2025-02
в 98 году: 1998
прошлым летом: 2024-06/2024-08
"""
WITHOUT_VALUE = [
    "30 февраля",
    "31.04.2025",
    "29 февраля 2025 года",
    "в 25:70",
    "в пятницу, 13 марта 2025 года",
    "с 5 мая 2026 года по 1 мая 2025 года",
    "через несколько дней",
    "через 2-3 дня",
    "через 3 рабочих дня",
    "через 9000 лет",
    "10 (двадцати) дней",
    "в мае того же года",
    "спустя год",
    "в выходные в 12:00",
    "дважды в день",
    "каждый день в 9:00 и в 18:30",
    "каждый год 30 февраля",
]


def words_of(text):
    return [fold(token) for sentence in tokens.split(text) for token in sentence.tokens]


def value(text, future=True):
    words = words_of(text)
    found = value_of(phrases(words)[0, len(words)][0].meaning, NOW, future)
    return found and found.text


@pytest.mark.parametrize(("table", "future"), [(FUTURE, True), (PAST, False)], ids=["future", "past"])
def test_values(table, future):
    expected = dict(line.split(": ") for line in table.strip().splitlines())
    assert {text: value(text, future) for text in expected} == expected


def test_what_is_vague_or_impossible_has_no_value():
    assert {text: value(text) for text in WITHOUT_VALUE} == dict.fromkeys(WITHOUT_VALUE)


def test_the_grammar_reads_the_templates_spans_with_their_types():
    marks = (mark for text in generated.typed_texts(400) for mark in re.findall(r"\{(\w+) ([^}]+)\}", text))
    unread = []
    for kind, text in marks:
        words = words_of(text)
        readings = phrases(words).get((0, len(words)), ())
        # The first item of a list is a time only beside the others.
        if kind not in {reading.kind for reading in readings} and not re.fullmatch(r"(с )?[\d:]+", text, re.IGNORECASE):
            unread.append(text)
    assert not unread


WORDS = [*"0 1 5 12 24 31 60 2024 9999 1,5 10.11 23:59 3-го 90-х XIX первого мая зимой пятницу завтра".split()]  # noqa: SIM905
WORDS += [*"года часа дня недели прошлой конца вечера полночь каждый каждые с до по в на через назад и - ,".split()]  # noqa: SIM905


@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(sorted(GRAMMAR.literals)), max_size=40), st.booleans())
def test_any_run_of_words_gives_values_or_none(words, future):
    for (start, end), readings in phrases(words).items():
        assert 0 <= start < end <= len(words)
        for reading in readings:
            found = value_of(reading.meaning, NOW, future)
            assert found is None or re.fullmatch(r"[-\dTQW:./]+|P[\dTYMWDHS.]+|FREQ=.+", found.text)


def test_phrases_in_a_long_list_stay_short():
    found = phrases(["по", "пн", *[",", "5", "-", "пт"] * 100])
    assert max(end - start for start, end in found) <= LONGEST_PHRASE
