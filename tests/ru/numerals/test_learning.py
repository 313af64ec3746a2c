"""Each way of learning: what a file's lines are labelled with, and that a model follows them."""

import json
import re

import pytest

from crfkit import CrfkitError, CrfkitWarning, Source, Tagger, cross_validate, formats
from crfkit_ru.numerals import Normalizer
from crfkit_ru.numerals.learning.generator import generate
from crfkit_ru.numerals.learning.government import governed, table_lines
from crfkit_ru.numerals.learning.starter import written
from crfkit_ru.numerals.learning.treebank import tokens_of
from crfkit_ru.numerals.task import RuNumerals

TASK = RuNumerals()
PAIRS = [("Нет ", "7", "семи", " домов"), ("Вот ", "7", "семь", " домов"), ("Живу в ", "7", "седьмом", " корпусе")]


def save(tmp_path, name, content):
    path = tmp_path / name
    path.write_text(content, encoding="utf-8")
    return path


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def taught(path):
    """Each labelled expression, with the readings that its labels give."""
    return [
        (token, {context.expression.say(each) for each in ([label] if isinstance(label, str) else label)})
        for sentence in TASK.read(Source(path))
        for token, label, context in zip(sentence.tokens, sentence.labels, sentence.contexts, strict=True)
        if label
    ]


def conllu(*sentences):
    """A word is written as form/UPOS/features."""
    blocks = []
    for sentence in sentences:
        words = [[*each.split("/"), "_"][:3] for each in sentence.split()]
        rows = [f"{n}\t{form}\t_\t{pos}\t_\t{feats}\t_\t_\t_\t_\n" for n, (form, pos, feats) in enumerate(words, 1)]
        blocks.append("".join(rows) + "\n")
    return "".join(blocks)


FILES = {
    "spans.jsonl": jsonl(
        {"text": a + digits + b, "spans": [{"start": len(a), "end": len(a) + 1, "readings": [words]}]}
        for a, digits, words, b in PAIRS
    ),
    "pairs.jsonl": jsonl({"written": a + digits + b, "spoken": a + words + b} for a, digits, words, b in PAIRS),
    "pairs.csv": "written;spoken\n" + "".join(f"{a}{digits}{b};{a}{words}{b}\n" for a, digits, words, b in PAIRS),
    "google.csv": '"sentence_id","token_id","class","before","after"\n'
    + "".join(
        f'{number},{place},"PLAIN","{token}","{words if token == digits else token}"\n'
        for number, (a, digits, words, b) in enumerate(PAIRS)
        for place, token in enumerate((a + digits + b).split())
    ),
    "book.txt": "".join(f"{a}{words}{b}\n" for a, _, words, b in PAIRS),
    "words.txt": "".join(f"{a}{digits}{{{words}}}{b}\n" for a, digits, words, b in PAIRS),
    "forms.txt": "Нет 7{gen} домов\nВот 7{nom} домов\nЖиву в 7{ord loc m} корпусе\n",
    "gold.conllu": conllu(
        "Нет/VERB 7/NUM/Case=Gen домов/NOUN",
        "Вот/PART 7/NUM/Case=Nom домов/NOUN",
        "Живу/VERB в/ADP 7/ADJ/Case=Loc|Gender=Masc|Number=Sing корпусе/NOUN",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_teaches_the_same(tmp_path, name):
    path = save(tmp_path, name, FILES[name])
    assert taught(path) == [(digits, {words}) for _, digits, words, _ in PAIRS]
    normalizer = Normalizer(Tagger.train(TASK, path))
    said = list(normalizer.normalize_many(["Нет 9 столов", "Вот 9 столов", "Живу в 9 подъезде"]))
    assert said == ["Нет девяти столов", "Вот девять столов", "Живу в девятом подъезде"]


def test_a_reading_stands_for_all_the_forms_that_give_it(tmp_path):
    (sentence,) = TASK.read(Source(save(tmp_path, "a.txt", "Ответ: 5{пяти}\n")))
    assert {label.split("|")[1] for label in sentence.labels[0]} == {"Gen", "Dat", "Loc"}


def test_a_book_gives_numbers_but_not_words_that_look_like_them(tmp_path):
    book = "Он остался один.\nОна любит семью.\nТам книг сорок.\nОн шёл с двумястами сорока тремя солдатами.\n"
    assert taught(save(tmp_path, "book.txt", book)) == [("243", {"двумястами сорока тремя"})]


def test_digits_label_themselves_only_where_one_reading_is_left(tmp_path):
    assert taught(save(tmp_path, "a.txt", "Дом с 5 окнами.\nРемонт 7 домов.\n")) == [("5", {"пятью"})]


def test_a_noun_phrase_gives_its_own_case_to_the_numeral_and_not_that_of_the_counted_noun(tmp_path):
    treebank = conllu("Вижу/VERB столы/NOUN/Animacy=Inan|Case=Acc|Number=Plur")
    (sentence,) = TASK.read(Source(save(tmp_path, "a.conllu", treebank)))
    assert re.fullmatch(r"Вижу \d+ столов", sentence.text)
    assert {label.split("|")[1] for label in sentence.labels[0]} == {"Acc"}


def test_the_generator_is_repeatable_and_makes_nouns_agree():
    lines = list(generate("Речь о <loc people>.", 20))
    assert lines == list(generate("Речь о <loc people>.", 20)) and len(set(lines)) > 15
    assert all(re.search(r"\{loc [mf]} .*(ах|ях|е|и|ых|их|ом|ой)\.$", line) for line in lines)


def test_every_mark_of_the_starter_is_a_form_that_its_number_can_take():
    checks = [(each.origin, check) for each in written(TASK.finder()) for check in each.checks]
    assert len(checks) > 3000
    assert [origin for origin, check in checks if not check.right_labels or not check.right_labels[0][1]] == []


def test_corrections_are_learned_and_do_no_harm_and_those_that_fail_are_named(tmp_path):
    ready = Tagger.load("ru_numerals")
    corrections = "".join(f"Смотрите передачу Пульс {n}{{ord nom m}}\n" for n in (3, 7, 12)) + "В 2001{nom} году\n"
    with pytest.warns(CrfkitWarning, match=r"fixed\.txt:4: not learned: '2001'"):
        tuned = Tagger.train("ru_numerals", save(tmp_path, "fixed.txt", corrections), start_from=ready)
    others = ["Откройте вагон 2", "К 5 мая сдали 2 школы.", "При Карле V", "Астма 2 степени", "Сбор в 11.05"]
    before, after = (
        list(Normalizer(model).normalize_many(["Смотрите передачу Пульс 5", *others])) for model in (ready, tuned)
    )
    assert (before[0].split()[-1], after[0].split()[-1]) == ("пять", "пятый") and before[1:] == after[1:]


def test_a_mark_may_name_a_sense_or_stand_after_an_abbreviation(tmp_path):
    path = save(tmp_path, "a.txt", "до 11.05{date gen}, до 11.05{decimal gen} и у ст.{station gen} Лось\n")
    assert [said for _, said in taught(path)] == [{"одиннадцатого мая"}, {"одиннадцати целых пяти сотых"}, {"станции"}]


def test_a_model_that_never_saw_a_sense_follows_the_rules(tmp_path):
    normalizer = Normalizer(Tagger.train(TASK, save(tmp_path, "a.txt", FILES["forms.txt"])))
    assert [span.kind for span in normalizer.read("в 19:30 счёт 3:1, до 15.09").spans] == ["time", "score", "date"]


def test_government_is_counted_from_the_phrase_after_each_word(tmp_path):
    treebank = conllu(*["Горжусь/VERB новым/ADJ/Case=Ins домом/NOUN/Case=Ins на/ADP горе/NOUN/Case=Loc"] * 5)
    sentences = formats.read(Source(save(tmp_path, "a.conllu", treebank)))
    lines = table_lines(pair for sentence in sentences for pair in governed(tokens_of(sentence)[1]))
    assert lines == ["000004\tгордиться+на дом+на\n", "000040\tгордиться\n"]


def test_a_saved_model_keeps_its_units(tmp_path):
    path = save(tmp_path, "a.txt", "Нет 2 ящ.{gen} груш\nВот 2 ящ.{nom} груш\n")
    Tagger.train(RuNumerals(units="ящ. = ящик"), path).save(tmp_path / "model")
    assert Normalizer(tmp_path / "model").normalize("Нет 5 ящ. слив") == "Нет пяти ящиков слив"


def test_scores_count_spoken_forms_and_parts(tmp_path):
    tagger = Tagger.train(TASK, save(tmp_path, "train.txt", FILES["forms.txt"]))
    # The first has another case that sounds the same, and the second is wrong.
    scores = tagger.evaluate(save(tmp_path, "test.txt", "Вот 7{acc} домов\nНет 7{nom} домов\nНет 7{gen} домов\n"))
    assert (scores["spoken"], scores["accuracy"]) == pytest.approx((2 / 3, 1 / 3))
    assert (scores["type_f1"], scores["case_f1"]) == pytest.approx((1, 1 / 3))
    parts, kinds = scores.tables
    assert list(parts.header[1:]) == ["TYPE", "CASE", "GEN", "SNGL", "ANIM"] and kinds.rows[0][:2] == ["integer", 3]
    assert [row[-1] for row in parts.rows] == ["n/a"] * 3


def test_cross_validation(tmp_path):
    lines = "".join(f"Нет {number}{{gen}} домов\nВот {number}{{nom}} домов\n" for number in range(5, 15))
    assert cross_validate(TASK, save(tmp_path, "a.txt", lines), 2)["spoken"] == 1


def test_a_reading_that_no_form_gives_is_warned_of_and_scored_as_wrong(tmp_path):
    path = save(tmp_path, "a.txt", "Нет 7{семи} домов\nНет 7{восьми} домов\n")
    with pytest.warns(CrfkitWarning, match=r"1 reading .*a\.txt:2"):
        assert Tagger.load("ru_numerals").evaluate(path)["spoken"] == 0.5


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Здесь чисел нет.\n", "no labelled numbers"),
        ("a.txt", "Нет 7{gen x} домов\n", r"a\.txt:1: .*not a form"),
        ("a.jsonl", '{"text": "7"}\n', r"a\.jsonl:1: a record needs"),
        ("a.jsonl", '{"text": "7", "spans": [{"start": 0, "end": 1}]}\n', r":1: a span needs"),
        ("a.jsonl", '{"text": "7", "spans": [{"start": 0, "end": 5, "reading": "семь"}]}\n', r":1: .*not within"),
        ("a.csv", "written,spoken\n7,5,семь\n", r"a\.csv:2: 3 cells"),
        ("a.csv", "sentence_id,before\n1,7\n", r"a\.csv:1: expected the columns"),
    ],
)
def test_bad_data_is_named(tmp_path, name, content, message):
    with pytest.raises(CrfkitError, match=message):
        TASK.read(Source(save(tmp_path, name, content)))
