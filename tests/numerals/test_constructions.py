"""The ready model on each kind of construction, in sentences that it was not trained on: `[written|spoken]`."""

import json
import re

import pytest

from crfkit import Tagger
from crfkit_ru.numerals import normalize
from crfkit_ru.numerals.learning.marked import MARK
from crfkit_ru.numerals.learning.starter import FOLDER

KINDS = {
    "year": """
        Мост открыли в [1937|тысяча девятьсот тридцать седьмом] году.
        К [2030|две тысячи тридцатому] году пруд зарастёт.
        Урожай [2000|двухтысячного] года был скудным.
        Весной [1812|тысяча восемьсот двенадцатого] он женился.
        С [1961 г.|тысяча девятьсот шестьдесят первого года] здесь музей.
        Школу строили в [1974—1976|тысяча девятьсот семьдесят четвёртом—тысяча девятьсот семьдесят шестом] годах.
        Мода [70-х|семидесятых] вернулась.
    """,
    "date": """
        Каток откроют [3|третьего] декабря.
        Сдайте отчёт к [21|двадцать первому] августа.
        Ярмарка идёт с [7|седьмого] по [12|двенадцатое] апреля.
        Суд отложили на [30|тридцатое] июня.
        Акт подписан [09.11.2016|девятого ноября две тысячи шестнадцатого года] в Твери.
    """,
    "case from a preposition": """
        Письма пришли от [46|сорока шести] читателей.
        Он вернулся с [3|тремя] корзинами.
        Свет горел в [12|двенадцати] окнах.
        Очередь выросла до [250|двухсот пятидесяти] человек.
        Детям раздали по [1|одному] яблоку.
    """,
    "case from a verb or a noun": """
        Фонд помог [31|тридцати одной] школе.
        Глубина озера достигает [90|девяноста] метров.
        Завершена покраска [8|восьми] мостов.
        Завод купил [8|восемь] станков.
        Она управляет [2|двумя] гостиницами.
    """,
    "gender and animacy": """
        На полке стояли [2|две] вазы и [1|одно] блюдо.
        Подождите [21|двадцать одну] минуту.
        Полиция задержала [3|трёх] студентов.
        Клуб пригласил [23|двадцать три] футболиста.
    """,
    "ordinal without a suffix": """
        Наша команда заняла [3|третье] место.
        Они живут на [9|девятом] этаже.
        Вчера сняли [4|четвёртую] серию.
        Ученики [6|шестого] класса уехали в лагерь.
    """,
    "suffix and compound": """
        Это его [5-я|пятая] книга.
        Не хватило [10-ти|десяти] минут.
        Приз достался [19-летней|девятнадцатилетней] скрипачке.
    """,
    "money, percent and units": """
        Долг вырос до [$3 млрд|трёх миллиардов долларов].
        Ремонт стоил [2 тыс. руб.|две тысячи рублей] за метр.
        Спрос упал на [4%|четыре процента].
        Дача стоит в [15 км|пятнадцати километрах] от станции.
        Мороз усилится до [−21 °C|минус двадцати одного градуса Цельсия].
    """,
    "decimal and fraction": """
        Щенок весит [2,3 кг|две целых три десятых килограмма].
        Мы ждали около [1,5|полутора] часов.
        До отпуска осталось [1,5|полторы] недели.
        Нужно согласие более [2/3|двух третей] жильцов.
    """,
    "large": """
        В хранилище лежит [4 021 000|четыре миллиона двадцать одна тысяча] книг.
        Речь идёт о [1500|тысяче пятистах] заявках.
    """,
    "roman": """
        Стены сложены в [XIV|четырнадцатом] веке.
        Указ подписан Екатериной [II|второй].
        Он выступил на [XX|двадцатом] съезде.
    """,
    "time, score and range": """
        Сеанс начнётся в [18:45|восемнадцать сорок пять].
        Гости выиграли [4:2|четыре два].
        Доставка займёт от [2|двух] до [5|пяти] дней.
        Варите около [10–15|десяти–пятнадцати] минут.
    """,
    "name": """
        Он учился в школе [№ 57|номер пятьдесят семь].
        Экипаж Ту-[134|сто тридцать четыре] не пострадал.
        Дело возбудили по статье [158|сто пятьдесят восемь].
    """,
    "collective": """
        Поезд шёл [2|двое] суток.
    """,
}
CASES = [(kind, line.strip()) for kind, lines in KINDS.items() for line in lines.strip().splitlines()]
PAIR = re.compile(r"\[(.*?)\|(.*?)]")


@pytest.mark.parametrize(("kind", "line"), CASES, ids=[f"{kind} {number}" for number, (kind, _) in enumerate(CASES)])
def test_construction(kind, line):
    assert normalize(PAIR.sub(r"\1", line)) == PAIR.sub(r"\2", line)


def test_these_sentences_are_not_in_the_starter():
    starter = MARK.sub("", "\n".join(path.read_text(encoding="utf-8") for path in FOLDER.glob("*.txt")))
    assert [line for _, line in CASES if PAIR.sub(r"\1", line) in starter] == []


def test_the_shared_cases_are_all_right_and_none_is_in_the_starter(shared):
    path = shared / "cases" / "numerals.jsonl"
    assert Tagger.load("ru_numerals").evaluate(path)["spoken"] == 1
    starter = MARK.sub("", "\n".join(each.read_text(encoding="utf-8") for each in FOLDER.glob("*.txt")))
    texts = [json.loads(line)["text"] for line in path.read_text(encoding="utf-8").splitlines()]
    assert [text for text in texts if text in starter] == []
