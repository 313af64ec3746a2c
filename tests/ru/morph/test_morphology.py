import pytest

from crfkit import CrfkitWarning, Source, Tagger
from crfkit_ru.language.words import describe
from crfkit_ru.morph import compact_tag
from crfkit_ru.morph.compact import PARTS_OF_SPEECH
from crfkit_ru.morph.conventions import as_in_taiga, from_opencorpora
from crfkit_ru.morph.task import RuMorph, RuPos

STEEL = "NOUN|Animacy=Inan|Case=Gen|Gender=Fem|Number=Sing"
BECAME = "VERB|Aspect=Perf|Mood=Ind|Number=Plur|Tense=Past|VerbForm=Fin|Voice=Act"
HER_NAME = "PROPN|Animacy=Anim|Case=Dat|Gender=Fem|Number=Sing"


@pytest.mark.parametrize(
    ("word", "tag"),
    [
        ("стали", STEEL),
        ("стали", BECAME),
        ("куздры", STEEL),
        ("Шмульцберг", HER_NAME),
        ("что", "SCONJ"),
        ("iPhone", "X|Foreign=Yes"),
        ("1999", "ADJ|NumForm=Digit"),
        ("безконечно", "ADV|Degree=Pos"),
    ],
)
def test_candidates_hold_the_tag(word, tag):
    assert tag in describe(word).candidates


def test_candidates_leave_out_what_a_word_cannot_be():
    assert not {STEEL, BECAME} & describe("столом").candidates


def test_compact_tags():
    assert len(set(PARTS_OF_SPEECH.values())) == 11
    assert [compact_tag(tag) for tag in (STEEL, BECAME, "AUX|Mood=Cnd")] == [
        "СУЩ-ЕД-ЖЕН-РОД-НЕОД",
        "ГЛ-СОВ-ИЗЪЯВ-ПРОШ-МН",
        "ЧАСТ",
    ]


@pytest.mark.parametrize(
    ("task", "label"),
    [
        (RuMorph(), STEEL),
        (RuMorph(tagset="compact"), "СУЩ-ЕД-ЖЕН-РОД-НЕОД"),
        (RuPos(), "NOUN"),
        (RuPos(tagset="compact"), "СУЩ"),
    ],
)
def test_a_treebank_is_read_in_the_tasks_tag_set(treebank, task, label):
    path = treebank("стали NOUN Animacy=Inan|Case=Gen|Gender=Fem|NameType=Oth|Number=Sing 0 root")
    assert [sentence.labels for sentence in task.read(Source(path))] == [[label]]


def test_other_treebanks_are_brought_to_taigas_conventions():
    assert as_in_taiga("5", "NUM|Case=Nom|NumType=Card") == "NUM|NumForm=Digit"
    assert as_in_taiga("г.", "NOUN|Animacy=Inan|Case=Loc|Gender=Masc|Number=Sing") == "NOUN|Abbr=Yes"


def test_opencorporas_tags_become_sets_of_ud_tags():
    assert from_opencorpora("стали", STEEL) == {STEEL}
    assert from_opencorpora("стали", "X") is None


def test_a_gold_tag_outside_the_candidates_trains_and_counts_against_recall():
    data = [(["из", "столом"], ["ADP", STEEL]), *[(["из", "стали"], ["ADP", STEEL])] * 9]
    scores = Tagger.train(RuMorph, data).evaluate(data)
    assert scores["candidate_recall"] == scores["accuracy"] == 0.95


def test_a_tag_set_of_ones_own():
    data = [(["кот", "спит"], ["N", "V"]), (["спит", "пёс"], ["V", "N"])] * 5
    with pytest.warns(CrfkitWarning, match="--no-dictionary-candidates"):
        Tagger.train(RuPos, data)
    assert Tagger.train(RuPos(dictionary_candidates=False), data).tag("слон спит").labels == ["N", "V"]
