import pytest

from crfkit.testing import check_task
from crfkit_ru.chunks.task import RuChunks
from crfkit_ru.morph.task import RuMorph, RuPos
from crfkit_ru.time.task import RuTime, RuTimeTyped


@pytest.mark.parametrize(
    ("task", "least"),
    [
        (RuMorph(), 0.8),
        (RuMorph(tagset="compact"), 0.8),
        (RuPos(), 0.9),
        (RuChunks(), 0.8),
        (RuTime(), 0.6),
        (RuTimeTyped(), 0.8),
    ],
    ids=["morph", "compact", "pos", "chunks", "time", "typed"],
)
def test_the_task_conforms_and_learns_from_its_starter(task, least):
    tagger = check_task(task, texts=["Ёж\u00a0бежа\u0301л в 1999 г. домой :)"])
    scores = tagger.evaluate(task.starter().dev)
    assert scores[scores.main] >= least
