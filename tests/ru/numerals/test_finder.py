"""What the rules find and how they spell it, with no model: the form is given."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar.forms import FORM_OF
from crfkit_ru.numerals.grammar.units import Units, read_units

FINDER = Finder(proposes_senses=False)


def said(text, form="Card Nom", finder=FINDER):
    """The text with each expression in the first of its forms that starts with `form`, or in its only form."""
    passage, wanted = finder.find(text), tuple(form.split())
    readings = []
    for expression in passage.expressions:
        labels = sorted(expression.labels, key=lambda label: list(FORM_OF).index(label))
        readings.append(expression.say(next((x for x in labels if FORM_OF[x][: len(wanted)] == wanted), labels[0])))
    return passage.spoken((*place, words) for place, words in zip(passage.offsets(), readings, strict=True))


def table(rows):
    cases = [[cell.strip() for cell in row.split(" | ")] for row in rows.strip().splitlines()]
    return pytest.mark.parametrize(("text", "form", "spoken"), cases, ids=[case[0] for case in cases])


@table("""
25 000 | Card Nom | двадцать пять тысяч
1.000.000 | Card Gen | одного миллиона
2,500,000 | Card Nom | два миллиона пятьсот тысяч
10.000 человек | Card Nom | десять тысяч человек
1 000 000 000 000 000 | Card Nom | один квадриллион
1,2,3 | Card Nom | один,два,три
от -3 до +4 | Card Gen | от минус трёх до плюс четырёх
- 5 штук, - сказал он | Card Nom | - пять штук, - сказал он
-15...-20° | Card Nom | минус пятнадцать – минус двадцать градусов
-2 стакана муки | Card Nom | -два стакана муки
-2 градуса | Card Nom | минус два градуса
на 90+3 минуте | Ord Loc | на девяносто плюс третьей минуте
±2° | Card Nom | плюс-минус два градуса
18+ | Card Gen | восемнадцать плюс
2+2=4 | Card Nom | два плюс два равно четыре
3×4 м | Card Nom | три на четыре метра
10^6 | Card Nom | десять в шестой степени
10² | Card Nom | десять во второй степени
3,5 года | Card Nom | три с половиной года
к 6,5 годам | Card Dat | к шести с половиной годам
2/3 | Card Gen | двух третей
1/16 | Card Acc | одну шестнадцатую
3¼ л | Card Nom | три целых одна четвёртая литра
1½ ч | Card Nom | полтора часа
""")
def test_numbers(text, form, spoken):
    assert said(text, form) == spoken


def test_a_number_past_the_quadrillions_is_read_digit_by_digit():
    assert said("1" + "0" * 18, "Card Gen") == "один" + " ноль" * 18


@table("""
€21 | Card Dat | двадцати одному евро
$3 млрд | Card Ins | тремя миллиардами долларов
$2 миллиона | Card Nom | два миллиона долларов
$5–$7 | Card Nom | пять – семь долларов
$4 млн долларов | Card Nom | четыре миллиона долларов
2-3 тыс. руб. в день | Card Nom | две – три тысячи рублей в день
1,5 тыс. т | Card Gen | полутора тысяч тонн
7 тысяч км | Card Nom | семь тысяч километров
12,01 руб. | Card Nom | двенадцать рублей одна копейка.
2,1% | Card Acc | две целых одну десятую процента
2 кв. м | Card Nom | два квадратных метра
2 м² | Card Loc | двух квадратных метрах
2 л.с. | Card Nom | две лошадиные силы.
3000 чел. | Card Dat | трём тысячам человек.
61 км/ч | Card Gen | шестидесяти одного километра в час
5 руб./кг | Card Nom | пять рублей за килограмм
5 кВт·ч | Card Nom | пять киловатт-часов
7 ст. ложек | Card Nom | семь столовых ложек
за 9,5 с и ушёл | Card Acc | за девять целых пять десятых секунды и ушёл
М., 1990. — 224 с. | Card Nom | М., тысяча девятьсот девяносто. — двести двадцать четыре страницы.
220 В | Card Nom | двести двадцать вольт
5 в день | Card Nom | пять в день
5, т. е. 5 т. е. пять | Card Nom | пять, т. е. пять т. е. пять
300 г | Card Gen | трёхсот граммов
""")
def test_money_and_units(text, form, spoken):
    assert said(text, form) == spoken


@table("""
в 1905 г. и позже | Ord Loc | в тысяча девятьсот пятом году и позже
о 1905 г. | Ord Loc | о тысяча девятьсот пятом годе.
Уехал в 1905 г. Потом вернулся | Ord Loc | Уехал в тысяча девятьсот пятом году. Потом вернулся
В 1905 г. Иванов уехал | Ord Loc | В тысяча девятьсот пятом году Иванов уехал
1941-45 гг., | Ord Gen | тысяча девятьсот сорок первого – сорок пятого годов,
(1990 г.р.) | Ord Gen | (тысяча девятьсот девяностого года рождения)
школа 5 г. Москвы | Card Nom | школа пять г. Москвы
31.12.2000 | Ord Dat | тридцать первому декабря двухтысячного года
2001-02-03 | Ord Gen | третьего февраля две тысячи первого года
03.02.2001 г., | Ord Gen | третьего февраля две тысячи первого года,
до 15.09 | Ord Gen | до пятнадцатого сентября
7 дек. прошлого года | Ord Gen | седьмого декабря прошлого года
28 мая-3 июня | Ord Gen | двадцать восьмого мая-третьего июня
2017/18 | Card Nom | две тысячи семнадцать – восемнадцать
в 9:05 | Card Acc | в девять ноль пять
до 21:00 | Card Gen | до двадцати одного часа
в 10.30 утра | Card Acc | в десять тридцать утра
с 9-00 | Card Gen | с девяти часов
в 20:00 часов | Card Acc | в двадцать часов
в 00:15 | Card Acc | в ноль часов пятнадцать минут
2:01:39 | Card Nom | два часа одна минута тридцать девять секунд
""")
def test_dates_and_times(text, form, spoken):
    assert said(text, form) == spoken


@table("""
3-я | Card Gen | третья
7-ый | Card Gen | седьмой
12-ти | Ord Gen | двенадцати
2-ух | Ord Gen | двух
в 9м классе | Ord Loc | в девятом классе
60 — 80-х | Ord Gen | шестидесятых — восьмидесятых
5го | Card Nom | пятого
2000-х гг. | Card Loc | двухтысячных годов.
41-летнюю | Card Nom | сорокаоднолетнюю
75-ти летний | Card Nom | семидесятипятилетний
63 летний | Card Nom | шестидесятитрёхлетний
2 летних месяца | Card Nom | два летних месяца
5 процентных пунктов | Card Nom | пять процентных пунктов
300-летие | Card Nom | трёхсотлетие
1,5-часовой | Card Nom | полуторачасовой
3- и 4-звёздочные | Card Nom | трёх- и четырёхзвёздочные
76-мм | Ord Acc Fem | семидесятишестимиллиметровую
5%-ного | Card Nom | пятипроцентного
в 10-ку | Card Nom | в десятку
""")
def test_suffixes_and_compounds(text, form, spoken):
    assert said(text, form) == spoken


@table("""
Ил-76МД | Card Gen | Ил-семьдесят шесть МД
H5N1 | Card Gen | H пять N один
4G | Card Gen | четыре G
счёт 21:19 | Card Gen | счёт двадцать один девятнадцать
0:2 | Card Gen | ноль два
масштаб 1:500 | Card Nom | масштаб один к пятистам
пункт 2.10 | Card Gen | пункт два точка десять
1.0.3 | Card Gen | один точка ноль точка три
дом 3/5 | Card Gen | дом три дробь пять
под № 4 | Card Ins | под номером четыре
ISBN 5-0201 | Card Gen | ISBN пять ноль два ноль один
код ОКАТО — 10200300 | Card Gen | код ОКАТО — один ноль два ноль ноль три ноль ноль
§ 2 | Card Loc | параграфе два
+7 (900) 100-02-30 | Card Gen | плюс семь девятьсот сто ноль два тридцать
89001000230 | Card Gen | восемь девятьсот сто ноль два тридцать
ИНН 5001002 | Card Gen | ИНН пять ноль ноль один ноль ноль два
""")
def test_codes(text, form, spoken):
    assert said(text, form) == spoken


@table("""
Павла I | Ord Gen | Павла первого
XIV съезда | Ord Gen | четырнадцатого съезда
ХХ века | Ord Gen | двадцатого века
X века | Ord Gen | десятого века
в IV—V вв. здесь | Ord Loc | в четвёртом — пятом веках здесь
XLII конференции | Ord Gen Fem | сорок второй конференции
Ⅻ век | Ord Nom | двенадцатый век
""")
def test_roman_numerals(text, form, spoken):
    assert said(text, form) == spoken


@pytest.mark.parametrize(
    "text",
    ["витамин C", "соцсеть X", "I love you", "V. I. Lenin", "диск CD", "размер XL", "X-лучи", "Малкольм X", "iPhone X"],
)
def test_latin_words_and_initials_are_left_alone(text):
    assert FINDER.find(text).expressions == []


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u2009"])
def test_any_space_may_part_thousands_and_units(space):
    assert said(f"12{space}000{space}км") == "двенадцать тысяч километров"


def test_other_ways_of_typing_give_the_same_words():
    assert said("５-й и ٣ и 37\u2011летний и 2\u200b5") == "пятый и три и тридцатисемилетний и двадцать пять"
    decomposed = unicodedata.normalize("NFD", "мой 5-й, ещё")
    assert unicodedata.normalize("NFC", said(decomposed)) == "мой пятый, ещё"


PIECES = [*"0123456789" * 3, *" " * 8, *".,:-–/+×%$№()^²½\n", "г", "млн", "км", "-й", "-летний", "XI", "в", "мая", "A"]


@pytest.mark.parametrize("length", [4, 10, 40])
@given(data=st.data())
def test_no_digit_is_left_and_all_else_is_kept(length, data):
    for pieces in data.draw(st.lists(st.lists(st.sampled_from(PIECES), max_size=length), min_size=8, max_size=8)):
        text = "".join(pieces)
        passage, position = FINDER.find(text), 0
        for (start, end), expression in zip(passage.offsets(), passage.expressions, strict=True):
            assert position <= start < end and not re.search(r"[\d²½]", text[position:start])
            assert "\n" not in text[start:end]
            for label in sorted(expression.labels)[::7]:
                assert re.fullmatch(r"[^\d²½]*[а-яё][^\d²½]*", expression.say(label))
            assert expression.labels
            position = end
        assert not re.search(r"[\d²½]", text[position:])


@pytest.mark.parametrize("unit", ["1", "1-", "1.", "1,", "1 ", "1:", "1+", "I", "5 км "])
def test_long_runs_are_read_whole(unit):
    assert not re.search(r"\d", said(unit * 1500))


def test_own_units_decline_and_override():
    lines = ["# mine", "", "бут.\tбутылка", "м = морская миля", "вт.ч.;ватт-час;"]
    finder = Finder(Units(list(read_units(lines, "units.tsv"))))
    assert said("с 2 бут. в 2 м и 2 вт.ч, ", "Card Ins", finder) == (
        "с двумя бутылками в двумя морскими милями и двумя ватт-часами, "
    )


@pytest.mark.parametrize("line", ["бут.", "= бутылка", "а = б = в = г", "уп = 10 штук"])
def test_a_bad_line_of_units_is_named(line):
    with pytest.raises(CrfkitError, match=r"^units\.tsv:2: "):
        list(read_units(["кор. = коробка", line], "units.tsv"))
