from itertools import chain

import pytest

from crfkit import CrfkitError, Sentence, Tagger
from toy_neural import Small

PEOPLE = [["Ann", "Lee"], ["Wei"], ["Bo", "Ek"], ["Ida"]]


def spelled(name):
    return ["B-PER"] + ["I-PER"] * (len(name) - 1)


CORPUS = [Sentence(["see", *name, "now"], ["O", *spelled(name), "O"]) for name in PEOPLE] * 25


def sentences_trained_on(corpus):
    seen = []

    class Watching(Small):
        def encoder(self):
            encoder = super().encoder()
            prepare = encoder.prepare
            encoder.prepare = lambda sentences: seen.extend(sentences) or prepare(sentences)
            return encoder

    Tagger.train(Watching(span_lists="PER", epochs=1), corpus, threads=1)
    return seen


def test_lists_teach_a_model_to_separate_names_that_never_met():
    names = [PEOPLE[index] for index in (1, 3, 3, 0, 2, 1, 0, 3, 2, 2, 1)]
    tokens, labels = ["see", *chain(*names), "now"], ["O", *chain(*map(spelled, names)), "O"]
    with_lists, without = (Tagger.train(Small(span_lists=types), CORPUS, threads=1) for types in ("PER", ()))
    assert with_lists.predict([tokens]) == [labels]
    assert without.predict([tokens]) != [labels]


def test_lists_take_nothing_from_weightless_or_partly_labelled_sentences():
    unused = [Sentence(["Zed"], ["B-PER"], weight=0), Sentence(["Yan", "now", "x"], ["B-PER", "O", None])] * 20
    lists = sentences_trained_on(CORPUS + unused)[len(CORPUS + unused) :]
    assert len(lists) == 4
    assert {token for sentence in lists for token in sentence.tokens} == {
        token for sentence in CORPUS for token in sentence.tokens
    }


@pytest.mark.parametrize(("corpus", "message"), [(CORPUS, "PER"), ([(["a"], ["NOUN"])], "span labels")])
def test_a_type_that_the_corpus_lacks_is_refused(corpus, message):
    with pytest.raises(CrfkitError, match=message):
        Tagger.train(Small(span_lists="PERSON"), corpus, threads=1)
