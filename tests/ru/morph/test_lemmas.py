import pytest

from crfkit import Sentence
from crfkit_ru.morph.lemmas import learning
from crfkit_ru.morph.lemmas.choice import lemmas_of

STEEL = "NOUN|Animacy=Inan|Case=Gen|Gender=Fem|Number=Sing"
BECAME = "VERB|Aspect=Perf|Mood=Ind|Number=Plur|Tense=Past|VerbForm=Fin|Voice=Act"
HER_NAME = "PROPN|Animacy=Anim|Case=Dat|Gender=Fem|Number=Sing"
STANDS = "VERB|Aspect=Imp|Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin|Voice=Act"


@pytest.mark.parametrize(
    ("word", "tag", "lemma"),
    [
        ("стали", STEEL, "сталь"),
        ("Стали", BECAME, "стать"),
        ("горе", "NOUN|Animacy=Inan|Case=Loc|Gender=Fem|Number=Sing", "гора"),
        ("горе", "NOUN|Animacy=Inan|Case=Loc|Gender=Neut|Number=Sing", "горе"),
        ("Ивановой", HER_NAME, "Иванова"),
        ("Петровне", HER_NAME, "Петровна"),
        ("людей", "NOUN|Animacy=Anim|Case=Gen|Gender=Masc|Number=Plur", "человек"),
        ("90-х", "ADJ|Case=Gen|Number=Plur", "90-й"),
        ("iPhone", "X|Foreign=Yes", "iPhone"),
        ("XIX", "ADJ", "XIX"),
        ("ВВП", "NOUN|Animacy=Inan|Case=Nom|Gender=Masc|Number=Sing", "ВВП"),
    ],
)
def test_the_lemma_follows_the_tag(word, tag, lemma):
    assert lemmas_of([word], [tag]) == [lemma]


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("нет ни денег, ни счастья", "нет ни деньги , ни счастье"),
        ("в самом центре большие дома основных улиц", "в самый центр большой дом основной улица"),
        ("Он стоит у окна", "он стоять у окно"),
        ("Билет стоит 100 рублей", "билет стоить 100 рубль"),
        ("письмо Ивана Юрьевича из Ростова-на-Дону", "письмо Иван Юрьевич из Ростов-на-Дону"),
        ("Он встретился в Неваде с Кирой Найтли", "он встретиться в Невада с Кира Найтли"),
        ("в 1999 г. на ул. Мира в г. Тверь и т. д.", "в 1999 год на улица мир в город Тверь и так далее"),
    ],
)
def test_lemmas_in_context(ready, text, lemmas):
    assert " ".join(ready("ru_morph").tag(text).columns["lemma"]).lower() == lemmas.lower()


def test_a_name_keeps_the_capitals_of_each_part():
    tag = "PROPN|Animacy=Inan|Case=Gen|Gender=Masc|Number=Sing"
    assert lemmas_of(["Ростова-на-Дону"], [tag]) == ["Ростов-на-Дону"]


def test_learning_weighs_the_context_and_remembers_what_no_rule_gives():
    def sentence(words, tags, lemmas):
        return Sentence(words.split(), tags, columns={"lemma": lemmas.split()})

    model = learning.train(
        [
            sentence("стоит там", [STANDS, "ADV"], "стоять там"),
            sentence("стоит дорого", [STANDS, "ADV"], "стоить дорого"),
            sentence("санок", ["NOUN|Case=Gen|Number=Plur"], "сани"),
        ]
    )
    assert model.context_weights["стоить"]["near дорого"] > 0 > model.context_weights["стоять"]["near дорого"]
    assert [dict(counts) for counts in model.remembered.values()] == [{"сани": 1}]
