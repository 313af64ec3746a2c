import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import Sentence, SparseTask, Tagger
from crfkit.data.retokenizer import Retokenizer
from crfkit.data.tokenizer import split_text
from crfkit.features import word
from crfkit.testing import check_task

CORPORA = {
    "plain": ["Mr. Lee met Dr. Wu in St. Louis", "A well-known man left , too ."],
    "spaces": ["12 Oak St., Salem, OR", "7 Elm Ave. #4, Leeds", "P.O. Box 3, Rome"],
    "commas apart": ["Lee , A. Trees. Oxford Press.", "Wu , B. Rivers. Bath Books.", "Ito , C. Hills. Kyoto House."],
    "treebank": ["Ann 's firm , Acme Corp. , does n't sell in the U.S. now .", "It is well-known ."],
    "hyphens apart": ["a New - York man", "a well - known one", "an old - style car"],
    "characters": ["c a t s", "d o g 1"],
    "chinese words": ["北京 大学 很 大 。"],
}


def learn(name):
    return Retokenizer.learn([Sentence(line.split()) for line in CORPORA[name]], split_text, " ")


@pytest.mark.parametrize(
    ("corpus", "text", "expected"),
    [
        ("plain", "Mr. Kay's ill-lit flat is in Oslo. Go, now", "Mr. Kay's ill-lit flat is in Oslo . | Go , now"),
        ("spaces", "90 N.W. Fir Blvd., Apt. #2B, (rear) A&B", "90 N.W. Fir Blvd., Apt. #2B, (rear) A&B"),
        ("commas apart", "Kay, D. Lakes. York Ltd.", "Kay , D. Lakes. York Ltd."),
        ("treebank", "Bo's Corp. Board isn't in the U.S., is it?", "Bo 's Corp. Board is n't in the U.S. , is it ?"),
        ("hyphens apart", "an ill-lit flat", "an ill - lit flat"),
        ("characters", "bird 42", "b i r d 4 2"),
        ("chinese words", "去北京大学。很好", "去 北京 大学 。 | 很 好"),
    ],
)
def test_raw_text_is_cut_as_the_corpus_was(corpus, text, expected):
    sentences = learn(corpus).apply(split_text(text))
    assert " | ".join(" ".join(sentence.tokens) for sentence in sentences) == expected


def test_a_corpus_that_the_tokenizer_cut_changes_nothing():
    text = "Mr. Lee's well-known firm - a big one - has 1,200 staff. They don't - as a rule - leave. Go - now - home."
    assert Retokenizer.learn(split_text(text), split_text, " ") == Retokenizer()


@given(st.sampled_from(sorted(CORPORA)), st.text("aBn't.,-# \n1北京", max_size=25))
def test_no_character_is_lost_or_repeated(corpus, text):
    retokenizer = Retokenizer.from_json(learn(corpus).to_json())
    sentences = retokenizer.apply(split_text(text))
    pieces = [text[start:end] for sentence in sentences for start, end in sentence.offsets]
    assert pieces == [token for sentence in sentences for token in sentence.tokens]
    assert all(pieces)
    assert "".join(pieces) == "".join(text.split())


ADDRESSES = [(line.split(), ["NUMBER", *["REST"] * (len(line.split()) - 1)]) for line in CORPORA["spaces"]]


def test_a_generic_model_keeps_its_cut_when_saved(tmp_path):
    check_task("generic", ADDRESSES).save(tmp_path)
    assert Tagger.load(tmp_path).tag("5 Fir Rd., Bath").tokens == ["5", "Fir", "Rd.,", "Bath"]


def test_check_task_reports_a_task_that_cuts_otherwise():
    class Plain(SparseTask):
        name = "plain"

        def features(self):
            return [word()]

    with pytest.raises(AssertionError, match=r"'tokenization'.*'St\.,'.*learns_tokenization"):
        check_task(Plain, ADDRESSES)
