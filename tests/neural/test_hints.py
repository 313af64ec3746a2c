"""Distillation from one network to another, where the student also learns the teacher's hidden vectors."""

import numpy as np
import pytest

from crfkit import CrfkitWarning, Sentence, Tagger
from crfkit.model import Batch
from crfkit.pipeline import hints
from crfkit.pipeline.distillation import teach
from toy import NAMES, Names
from toy_neural import Small, Words, weights_of

GOLD = NAMES[::3]
UNLABELLED = [tokens for tokens, _ in NAMES]


@pytest.fixture(scope="module")
def teacher():
    return Tagger.train(Small(ensemble=2, batch_tokens=16), NAMES, threads=1)


def student(teacher, task, **options):
    return Tagger.train(task, GOLD, teacher=teacher, unlabelled=UNLABELLED, threads=1, **options)


def hidden(tagger, token_lists):
    """Sentence by sentence, so that no mistake in batching is repeated here."""
    return np.concatenate([tagger._model.lattice_and_hidden(Batch([Sentence(row)]))[1] for row in token_lists])


def unexplained(targets, vectors):
    """The fraction of the targets' variance that no linear map of the vectors gives."""
    design = np.column_stack([vectors, np.ones(len(vectors))])
    fitted = design @ np.linalg.lstsq(design, targets)[0]
    return np.square(targets - fitted).sum() / np.square(targets - targets.mean(0)).sum()


def test_hints_keep_the_main_axes_halfway_whitened_however_the_vectors_come(monkeypatch):
    monkeypatch.setattr(hints, "HINT_SIZE", 2)
    monkeypatch.setattr(hints, "SAMPLE_TOKENS", 3000)
    vectors = (5 + np.random.default_rng(0).normal(size=(6000, 3)) * [1, 9, 0.1]).astype(np.float32)
    collector = hints.HintCollector()
    for block in np.array_split(vectors, 7):
        collector.add(block)
    found = collector.hints().astype(float)
    np.testing.assert_allclose(found.mean(0), 0, atol=0.05)
    np.testing.assert_allclose(found.var(0), [0.2, 1.8], rtol=0.05)
    assert unexplained(vectors[:, :2], found) < 1e-4


def test_vectors_that_are_all_alike_give_hints_of_zero():
    collector = hints.HintCollector()
    collector.add(np.ones((3, 4), np.float32))
    assert np.array_equal(collector.hints(), np.zeros((3, 4)))


def test_each_token_of_the_gold_and_the_taught_sentences_gets_its_hint(teacher):
    gold = [Sentence(*pair) for pair in GOLD]
    lesson = teach(teacher._pipeline, Small(), map(Sentence, UNLABELLED), gold, [], "BIO")
    token_lists = [sentence.tokens for sentence in gold + lesson.sentences]
    assert sorted(token_lists) == sorted(UNLABELLED)
    assert lesson.sentences == list(teacher.pseudo_label(token_lists[len(gold) :]))
    assert unexplained(lesson.hints.astype(float), hidden(teacher, token_lists)) < 1e-4


def test_a_token_that_the_teacher_only_reads_gets_no_hint(teacher, monkeypatch):
    with_comma = hidden(teacher, [["Anna", ",", "Wei"]])
    monkeypatch.setattr(Words, "unlabelled_tokens", lambda self, sentence: {1: ","})
    assert np.array_equal(hidden(teacher, [["Anna", "Wei"]]), with_comma[[0, 2]])


def test_hints_bring_the_students_vectors_nearer_the_teachers_and_leave_no_weights(teacher):
    hinted, plain = (student(teacher, Small(epochs=15, hidden_size=4, hint_weight=weight)) for weight in (5, 0))
    targets = hidden(teacher, UNLABELLED)
    assert unexplained(targets, hidden(hinted, UNLABELLED)) < 0.8 * unexplained(targets, hidden(plain, UNLABELLED))
    assert weights_of(hinted).keys() == weights_of(plain).keys()


def test_a_resumed_distillation_equals_an_unbroken_one(teacher, tmp_path):
    task = Small(epochs=3, average=1.0, ensemble=2, span_lists=["PER"])

    def interrupt(progress):
        if progress.epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        student(teacher, task, checkpoint=tmp_path, progress=interrupt)
    assert student(teacher, task, checkpoint=tmp_path, resume=True).history == student(teacher, task).history


def test_a_sparse_model_neither_gives_nor_takes_hints(teacher):
    assert student(teacher, Names).evaluate(NAMES)["f1"] == 1
    with pytest.warns(CrfkitWarning, match="hint_weight has no effect here; it needs a neural teacher"):
        student(Tagger.train(Names, NAMES), Small(epochs=1, hint_weight=2))
