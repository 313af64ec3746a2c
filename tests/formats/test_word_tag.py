import pytest

from crfkit import CrfkitError

PEOPLES_DAILY = "19980101-01-001-002/m  王/nr  芳/nr  在/p  [成都/ns  大学/n]nt  [/w  地{de5}/u  ]/w  北京/ns\n"


@pytest.mark.parametrize(
    "text",
    [
        "The/DT and\\/or/CC 1/2/CD ?/.\n",
        "\n\n\tThe/DT and/or/CC  1/2/CD ?/. \r\n",
        "The_DT and/or_CC 1/2_CD ?_.\n",
        "The/DT\nand/or/CC\n1/2/CD\n?/.\n",
    ],
)
def test_a_word_may_hold_a_slash(pairs, text):
    assert pairs(text) == ["The/DT and/or/CC 1/2/CD ?/."]


def test_the_brown_corpus_has_tags_in_lower_case(pairs):
    assert pairs("\tThe/at Fulton/np-tl jury's/nn$ ``/`` said/vbd ./.\n", "ca01")[0].startswith("The/at Fulton/np-tl")


def test_tags_before_the_last_are_columns(read):
    (sentence,) = read("Anna/NNP/B-PER left/VBD/O ././O\n")
    assert (sentence.labels, sentence.columns) == (["B-PER", "O", "O"], {"1": ["NNP", "VBD", "."]})


@pytest.mark.parametrize("text", [PEOPLES_DAILY, PEOPLES_DAILY.replace("]nt", "]/nt")])
def test_peoples_daily(pairs, spans, to_tag, text):
    assert pairs(text) == ["王/nr 芳/nr 在/p 成都/ns 大学/n [/w 地/u ]/w 北京/ns"]
    assert spans(text, columns="label=entity") == ["王芳/nr", "成都大学/nt", "北京/ns"]
    assert to_tag(text)[0][:2] == ["王", "芳"]


def test_a_word_without_its_tag(read):
    with pytest.raises(CrfkitError, match=":4: expected word/TAG, but got 'dog'"):
        read("The/DT cat/NN sat/VBD\n" * 3 + "A/DT dog ran/VBD\n")
