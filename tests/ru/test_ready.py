import re
import subprocess
import sys
import unicodedata

import pytest
from click.testing import CliRunner

from crfkit import Sentence
from crfkit.cli import main
from crfkit_ru import rebuild
from crfkit_ru.base import READY

MODELS = ["ru_morph", "ru_pos", "ru_chunks", "ru_time", "ru_time_typed"]
NEWS = "Вчера вечером новый министр Пётр Шмульцберг привёз в Новый Уренгой ёлку."


def marked(tagger, text):
    return [text[span.start : span.end] for span in tagger.tag(text).spans]


def test_the_slides_morphology(ready):
    """Nothing in the training data settles горе, so the model must at least doubt its choice."""
    tagged = ready("ru_morph").tag("Сорока жила на горе.")
    assert tagged.columns["compact"][:3] == ["СУЩ-ЕД-ЖЕН-ИМ-ОД", "ГЛ-НЕСОВ-ИЗЪЯВ-ПРОШ-ЕД-ЖЕН", "ПРЕДЛОГ"]
    assert ready("ru_morph").marginals(tagged.text)[3]["NOUN|Animacy=Inan|Case=Loc|Gender=Fem|Number=Sing"] > 0.2


def test_the_slides_chunks(ready):
    found = marked(ready("ru_chunks"), "Президент России Владимир Путин голыми руками поймал щуку")
    assert found == ["Президент России Владимир Путин", "голыми руками", "щуку"]


def test_the_slides_time(ready):
    found = marked(ready("ru_time"), "Мероприятие закончится до семи часов вечера завтра")
    assert found == ["до семи часов вечера завтра"]


def test_the_starter_holds_none_of_the_slides_words():
    folder = READY.parent / "starter"
    text = " ".join(file.read_text(encoding="utf-8").lower() for file in folder.glob("*.txt"))
    assert not re.search(r"(сорока(?! пяти)|жила|горе|путин|щуку|семи часов вечера)", text)


def test_rebuild_has_a_recipe_for_each_ready_model():
    assert set(rebuild.RECIPES) >= {*MODELS, "ru_numerals"}


def test_numbers_in_names_and_signs_are_no_times(ready):
    assert marked(ready("ru_time"), "В среду лечили COVID-19 😀 #выходные") == ["В среду"]


def test_a_list_of_tokens_may_be_changed_between_calls(ready):
    sentence = Sentence(["в", "тёмном", "лесу"])
    for name in ("ru_morph", "ru_chunks"):
        ready(name).tag(sentence)
        sentence.tokens[:] = ["Иван", "видит", "лес"]
        assert ready(name).marginals(sentence) == ready(name).marginals(["Иван", "видит", "лес"])
        sentence.tokens[:] = ["на", "новый", "стол"]


@pytest.mark.parametrize("name", MODELS)
def test_messy_text_gets_the_clean_labels(ready, name):
    messy = "\ufeff" + unicodedata.normalize("NFD", NEWS).replace(" ", "\u00a0").replace("мини", "ми\u00adни\u0301")
    assert ready(name).predict([messy, NEWS.replace("ё", "е")]) == ready(name).predict([NEWS]) * 2


@pytest.mark.parametrize(("name", "features"), [("ru_pos", "Old=Yes"), ("ru_morph", "Case=Nom|Number=Sing|Person=1")])
def test_conllu_keeps_what_is_not_predicted(file, name, features):
    lines = [
        "# sent_id = 7",
        "1-2\tЯсплю\t_\t_\t_\t_\t_\t_\t_\t_",
        "1\tЯ\t_\tX\tPRP\tOld=Yes\t2\tnsubj\t_\tNote=1",
        "2\tсплю\t_\t_\t_\t_\t0\troot\t_\t_",
    ]
    result = CliRunner().invoke(main, ["tag", name, str(file("in.conllu", "\n".join(lines))), "--format", "conllu"])
    written = result.stdout.splitlines()
    assert written[:3] == [*lines[:2], f"1\tЯ\tя\tPRON\tPRP\t{features}\t2\tnsubj\t_\tNote=1"]
    assert written[3].startswith("2\tсплю\tспать\tVERB\t")


def test_the_models_are_small_and_have_cards():
    assert sum(path.stat().st_size for path in READY.glob("*/*")) < 25e6
    assert all((READY / name / "README.md").is_file() for name in [*MODELS, "words"])


def test_no_task_imports_torch():
    code = f"import sys, crfkit; [crfkit.Tagger.load(name).tag('Да.') for name in {[*MODELS]}]; print(*sys.modules)"
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
