"""Each check must catch the fault that it is there for."""

import random
import threading
from dataclasses import replace
from itertools import count

import pytest

from crfkit import CrfkitError, Sentence, SparseTask, Splits
from crfkit.features import bias, per_sentence, word
from crfkit.testing import CHECKS, check_task

DATA = [
    (["Ann", "saw", "Bob"], ["B-PER", "O", "B-PER"]),
    (["we", "met", "Ann", "Lee", "there"], ["O", "O", "B-PER", "I-PER", "O"]),
    (["it", "is", "late"], ["O", "O", None]),
] * 3


class Sound(SparseTask):
    name = "sound"

    def features(self):
        return [word(), word(str.istitle).window(-1, 1)]


class Blind(Sound):
    c2 = 100.0

    def features(self):
        return [bias]


class StripsText(Sound):
    def split(self, text):
        return [replace(sentence, text=text) for sentence in super().split(text.strip())]


class TrustsDigits(Sound):
    def features(self):
        return [word(), word(lambda token: int(token) > 9 if token.isdigit() else None, "large")]

    def fold(self, token):
        return token


class ChangesText(Sound):
    def render(self, tagged):
        return replace(tagged, text=tagged.text.lower())


class RemembersTheLastSentence(Sound):
    def features(self):
        sizes = [0]

        def last_size(sentence):
            sizes.append(len(sentence))
            return [f"{sizes[-2]} {position}" for position in range(len(sentence))]

        return [per_sentence(last_size)]


class NeedsTheMainThread(Sound):
    def features(self):
        return [lambda sentence, at: threading.current_thread() is threading.main_thread() and sentence.tokens[at]]


class LearnsInItsFeatures(Sound):
    def features(self):
        ids = {}
        return [lambda sentence, at: str(ids.setdefault(sentence.tokens[at], len(ids)))]


class DrawsAtRandom(Sound):
    def features(self):
        scale = 1 + random.Random(next(seeds)).random()
        return [word(), lambda sentence, at: scale * sentence.tokens[at].istitle()]


seeds = count()


def test_a_sound_task_passes_and_its_tagger_is_returned():
    assert check_task(Sound, DATA, texts=["Ann left. Bob too."]).tag("Bob").labels == ["B-PER"]


@pytest.mark.parametrize(
    ("task", "check", "message"),
    [
        (Blind, "learns", "always saying 'O'"),
        (StripsText, "offsets", "offsets of another part"),
        (ChangesText, "offsets", "keep the user's own text"),
        (TrustsDigits, "odd_input", "ValueError.*in the feature large"),
        (RemembersTheLastSentence, "batches", "keep no state"),
        (NeedsTheMainThread, "threads", "other scores"),
        (DrawsAtRandom, "saving", "scores differently"),
        (DrawsAtRandom, "same_seed", "different models"),
    ],
)
def test_a_fault_is_caught(task, check, message):
    with pytest.raises(AssertionError, match=f"fails the check '{check}': .*{message}"):
        check_task(task, DATA, skip=CHECKS.keys() - {check})


def test_a_vocabulary_that_is_not_saved_is_caught():
    with pytest.raises(AssertionError, match="'saving'"):
        check_task(LearnsInItsFeatures, DATA)


def test_the_starter_corpus_is_the_default():
    class WithStarter(Sound):
        def starter(self):
            return Splits([Sentence(*pair) for pair in DATA])

    assert check_task(WithStarter).labels == check_task(Sound, DATA).labels
    with pytest.raises(CrfkitError, match="no starter corpus"):
        check_task(Sound)


def test_an_unknown_check_is_refused():
    with pytest.raises(CrfkitError, match="unknown check 'thread'"):
        check_task(Sound, DATA, skip=["thread"])
