import json

import pytest
from click.testing import CliRunner

from crfkit import Source
from crfkit.cli import main
from crfkit_ru.chunks.task import RuChunks


@pytest.mark.parametrize(
    ("text", "phrase", "head", "normal_form"),
    [
        ("Это решено {}.", "Министерством науки", "Министерством", "Министерство науки"),
        ("Напишите {}.", "генеральному директору Анне Ивановой", "директору", "генеральный директор Анна Иванова"),
        ("Мы живём в {}.", "Нижнем Новгороде", "Новгороде", "Нижний Новгород"),
        ("Он мечтал о {}.", "высшем образовании", "образовании", "высшее образование"),
        ("Дом украсили {}.", "ёлочными игрушками", "игрушками", "ёлочные игрушки"),
        ("Она владеет {}.", "тремя новыми домами", "домами", "три новых дома"),
        ("Она помогла {}.", "пяти старым друзьям", "друзьям", "пять старых друзей"),
        ("Вернёмся к {}.", "5-му пункту закона", "пункту", "5-й пункт закона"),
        ("Он ушёл с {}.", "25 000 рублями", "рублями", "25 000 рублей"),
        ("Договор с {} подписан.", "ООО «Ромашка»", "ООО", "ООО «Ромашка»"),
        ("Он пишет для {}.", 'газеты "Вечерняя Москва"', "газеты", 'газета "Вечерняя Москва"'),
        ("Позвони {}.", "ему", "ему", "он"),
    ],
)
def test_a_phrase_has_a_head_and_a_normal_form(ready, text, phrase, head, normal_form):
    spans = {span.text: (span.head, span.normal_form) for span in ready("ru_chunks").tag(text.format(phrase)).spans}
    assert spans.get(phrase) == (head, normal_form), spans


def test_wrapped_phrases_are_whole_in_json():
    text = "Подписано Мини-\nстерством\nнауки и кем-\nто ещё."
    result = CliRunner().invoke(main, ["tag", "ru_chunks", "--join-lines", "--format", "jsonl"], input=text)
    first, second = json.loads(result.stdout)["spans"]
    assert text[first["start"] : first["end"]] == "Мини-\nстерством\nнауки"
    assert (first["normal_form"], second["head"]) == ("Министерство науки", "кем-то")


def test_a_tree_keeps_a_quoted_name_with_its_noun(treebank):
    path = treebank("газета NOUN _ 0 root", "« PUNCT _ 3 punct", "Труд PROPN _ 1 appos", "» PUNCT _ 3 punct")
    labels = {whole: next(iter(RuChunks(keep_whole=whole).read(Source(path)))).labels for whole in (True, False)}
    assert labels == {True: ["B-NP", "I-NP", "I-NP", "I-NP"], False: ["B-NP", "O", "B-NP", "O"]}
