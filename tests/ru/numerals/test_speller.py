import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crfkit_ru.numerals.grammar.forms import FORMS, Form
from crfkit_ru.numerals.grammar.speller import Number, compound_stem, spell

# A reader that shares nothing with the speller: the value of each root, the longest roots first.
ROOTS = {"квадриллион": 10**15, "триллион": 10**12, "миллиард": 10**9, "миллион": 10**6, "тысяч": 1000}
ONES = ["од[ин]|перв", "дв|втор", "тр", "четы?[рв]", "пят", "шест", "се[мд]", "вос[еь]м", "девят"]
TEENS = ["один", "две", "три", "четыр", "пят", "шест", "сем", "восем", "девят"]
ROOTS |= {f"{root}надцат": 11 + index for index, root in enumerate(TEENS)}
ROOTS |= {"двадцат": 20, "тридцат": 30, "сорок": 40, "девяност": 90}
ROOTS |= {f"(?:{ONES[digit - 1]})(?:ь|и|ью)десят": 10 * digit for digit in range(5, 9)}
ROOTS |= {
    f"(?:{ONES[digit - 1]})(?:[еиь]|[уёе]?х|[уёе]?м|[уеь]?мя|ью)(?:сот|ст)": 100 * digit for digit in range(2, 10)
}
ROOTS |= {"десят": 10, "ст[оа]|сот": 100, "н[оу]л": 0}
ROOTS |= {root: index + 1 for index, root in enumerate(ONES)}
ROOT = re.compile("|".join(f"({root})" for root in ROOTS))
GLUED = re.compile(r"(?<=.)(?=тысяч|миллион|миллиард|триллион|квадриллион)")


def value_of(words):
    total = group = 0
    for word in " ".join(GLUED.split(words)).split():
        position = 0
        while position < len(word) and (found := ROOT.search(word, position)):
            value = list(ROOTS.values())[found.lastindex - 1]
            total, group = (total + (group or 1) * value, 0) if value >= 1000 else (total, group + value)
            position = found.end() + 1 - word[: found.end()].endswith(("сот", "сто"))
            position = len(word) if len(word) - found.end() <= 2 else position
    return total + group


ROUND = st.builds(lambda count, power: count * 1000**power, st.integers(1, 999), st.integers(1, 4))


@given(st.integers(0, 10**15) | st.integers(0, 3000) | ROUND)
@example(10**15)
@example(1_002_000)
def test_every_form_reads_back_to_the_same_value(value):
    for form in FORMS:
        words = spell(Number(str(value)), form)
        assert value_of(words) == value, (form, words)


@given(st.integers(0, 10**6), st.text("0123456789", min_size=1, max_size=6))
def test_every_form_of_a_decimal_reads_back(whole, decimals):
    for form in FORMS[:26] if (whole, decimals) != (1, "5") else ():
        before, after = re.split(r" цел\w+ ", spell(Number(str(whole), decimals), form))
        numerator, _, denominator = after.rpartition(" ")
        assert (value_of(before), value_of(numerator)) == (whole, int(decimals))
        assert value_of(denominator) == 10 ** len(decimals)


@pytest.mark.parametrize(
    ("written", "form", "words"),
    [
        ("2468", "Card Ins Fem", "двумя тысячами четырьмястами шестьюдесятью восемью"),
        ("21001", "Card Acc Fem", "двадцать одну тысячу одну"),
        ("1001000", "Card Nom Masc", "один миллион одна тысяча"),
        ("1000", "Card Dat Masc", "тысяче"),
        ("590", "Card Loc Masc", "пятистах девяноста"),
        ("3", "Card Acc Masc anim", "трёх"),
        ("23", "Card Acc Masc anim", "двадцать три"),
        ("21", "Card Acc Masc anim", "двадцать одного"),
        ("21", "Card Acc Fem anim", "двадцать одну"),
        ("5", "Card Acc Masc anim", "пять"),
        ("31", "Card Nom Plur", "тридцать одни"),
        ("22", "Coll Nom Plur", "двадцать двое"),
        ("4", "Coll Ins Plur", "четверыми"),
        ("3", "Ord Acc Fem", "третью"),
        ("43", "Ord Gen Plur", "сорок третьих"),
        ("40", "Ord Nom Masc", "сороковой"),
        ("8", "Ord Acc Masc anim", "восьмого"),
        ("1900", "Ord Loc Masc", "тысяча девятисотом"),
        ("2000", "Ord Dat Masc", "двухтысячному"),
        ("150000", "Ord Nom Neut", "стопятидесятитысячное"),
        ("1,5", "Card Nom Fem", "полторы"),
        ("1,5", "Card Ins Masc", "полутора"),
        ("21,01", "Card Acc Masc", "двадцать одну целую одну сотую"),
        ("2,25", "Card Ins Masc", "двумя целыми двадцатью пятью сотыми"),
        ("0,002", "Card Dat Masc", "нулю целых двум тысячным"),
        ("007", "Card Nom Masc", "ноль ноль семь"),
    ],
)
def test_words(written, form, words):
    type, case, gender, *animate = form.split()
    assert spell(Number(*written.split(",")), Form(type, case, gender, bool(animate))) == words


@pytest.mark.parametrize(
    ("written", "stem"),
    [("1", "одно"), ("41", "сорокаодно"), ("90", "девяносто"), ("125", "стодвадцатипяти"), ("2000", "двухтысяче")],
)
def test_stems_of_compounds(written, stem):
    assert compound_stem(Number(written)) == stem
