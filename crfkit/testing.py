"""A conformance check for the authors of tasks, sparse or neural. It needs no test framework."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import numpy as np

from crfkit.data.sentence import Sentence, text_and_offsets
from crfkit.errors import CrfkitError, unknown
from crfkit.pipeline import corpus
from crfkit.pipeline.tagger import Tagger
from crfkit.plugin.registry import TaskLike, find_task
from crfkit.plugin.task import Task

__all__ = ["check_task"]

STARTER_SENTENCES = 200
TRIED_SENTENCES = 24
MAX_MISCUT = 0.05  # of the tokens; no tokenizer agrees with a corpus on every one
BATCH_TOLERANCE = 0.03  # padding and the order of sums move a network's probabilities, most of all in bfloat16
ODD_TOKENS = (
    *("a", "7", "-", "%", "...", "0" * 40, "x" * 1000, "<b>&amp;", "_B-1", "\0", "\u0301", "\u200d", "\ufeff"),
    *("İß", "ﬁ", "½", "²", "１２Ａ", "и\u0306", "汉", "שלום", "٣", "👩\u200d🔬", "\U0010ffff"),
)
ODD_TEXTS = ("", " ", "\n", "\t a \u00a0 b\r\n\r\nc \u3000", " ".join(ODD_TOKENS), "".join(ODD_TOKENS), "1 a. " * 120)


def check_task(
    task: TaskLike, data: corpus.Data | None = None, *, texts: Iterable[str] = (), skip: Collection[str] = ()
) -> Tagger:
    """Train on a little data, check what users rely on, and return the tagger. A failure is an AssertionError.

    Args:
        task: A task, its class, its name or `"file.py:Class"`.
        data: As for `Tagger.train`; by default, a sample of the task's starter corpus.
        texts: Raw texts to try besides those of the data.
        skip: The checks to leave out: `learns`, `offsets`, `tokenization`, `odd_input`, `batches`, `threads`, `saving`
            or `same_seed`.
    """
    if misspelled := set(skip) - CHECKS.keys():
        raise unknown("check", min(misspelled), CHECKS)
    task = task if isinstance(task, Task) else find_task(task)()
    gold = corpus.read_labelled(task, _starter(task) if data is None else data, "training")
    tried = gold[:: max(1, len(gold) // TRIED_SENTENCES)][:TRIED_SENTENCES]
    data_texts = (text_and_offsets(sentence, task.token_separator)[0] for sentence in tried)
    case = _Case(_train(task, gold), gold, tried, list(dict.fromkeys([*texts, *data_texts])))
    for name, check in CHECKS.items():
        if name not in skip:
            try:
                check(case)
            except Exception as error:
                problem = str(error) if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
                notes = "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
                raise AssertionError(f"the task {task.name!r} fails the check {name!r}: {problem}{notes}") from error
    return case.tagger


@dataclass(frozen=True)
class _Case:
    tagger: Tagger
    gold: Sequence[Sentence]
    tried: Sequence[Sentence]
    texts: Sequence[str]


def _starter(task: Task) -> Sequence[Sentence]:
    splits = task.starter()
    if splits is None:
        raise CrfkitError(f"{task.name} has no starter corpus; give check_task some labelled sentences or a file")
    return splits.train[:: max(1, len(splits.train) // STARTER_SENTENCES)]


def _train(task: Task, gold: Sequence[Sentence]) -> Tagger:
    return Tagger.train(task, gold, seed=1, threads=1)


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)


def _require_same(tagger: Tagger, other: Tagger, case: _Case, problem: str) -> None:
    _require(tagger.labels == other.labels, problem)
    sentences = case.tried[::-1]  # in training order, a hook that learns as it goes would learn the same again
    _require(np.allclose(tagger.probabilities(sentences), other.probabilities(sentences), 0, 1e-5), problem)


def _learns(case: _Case) -> None:
    gold = corpus.in_scheme(case.gold, case.tagger.scheme, "training")
    pairs = [
        (label, {annotation} if isinstance(annotation, str) else annotation)
        for sentence, labels in zip(gold, case.tagger.predict(gold), strict=True)
        for label, annotation in zip(labels, sentence.labels or (), strict=True)
        if annotation is not None
    ]
    right = sum(label in allowed for label, allowed in pairs)
    commonest, count = Counter(label for _, allowed in pairs for label in allowed).most_common(1)[0]
    _require(
        right > count or right == len(pairs),
        f"on its own training data it does no better than always saying {commonest!r}; "
        "give it features that tell the labels apart, or more data or epochs",
    )


def _offsets(case: _Case) -> None:
    for text in case.texts:
        _check_text(case, text)
    if case.texts:  # what split() drops at the start, or loses count of between lines, shows here
        _check_text(case, f" \t{case.texts[0]}  \r\n{case.texts[-1]} ")


def _tokenization(case: _Case) -> None:
    if case.tagger.columns:  # a task that reads columns never sees raw text
        return
    missed = []
    for sentence in case.gold:
        text, offsets = text_and_offsets(sentence, case.tagger.task.token_separator)
        if sentence.text is None or sentence.spans is None:  # else the task cut it itself, from character spans
            cut = {pair for part in case.tagger.split(text) for pair in part.offsets or ()}
            missed += [text[start:end] for start, end in offsets if (start, end) not in cut and text[start:end].strip()]
    size = sum(map(len, case.gold))
    _require(
        len(missed) <= MAX_MISCUT * size,
        f"raw text is cut otherwise than the training data in {len(missed):,} of {size:,} tokens, such as "
        f"{', '.join(map(repr, list(dict.fromkeys(missed))[:3]))}; set learns_tokenization = True, or define split()",
    )


def _odd_input(case: _Case) -> None:
    for text in ODD_TEXTS:
        _check_text(case, text)
    _require(case.tagger.predict([[]]) == [[]], "an empty sentence must get no labels")
    for tokens in (ODD_TOKENS, *([token] for token in ODD_TOKENS)):
        columns = {name: [values[0]] * len(tokens) for name, values in case.gold[0].columns.items()}
        with suppress(CrfkitError):  # a task may refuse tokens that it did not cut itself, as long as it says so
            _check_tagging(case.tagger, Sentence(list(tokens), columns=columns))


def _check_text(case: _Case, text: str) -> None:
    shown = f"{text!r:.60}"
    end = 0
    for sentence in case.tagger.task.split(text):
        _require(sentence.text == text, f"split() must give each sentence the whole text, but did not for {shown}")
        _require(sentence.offsets is not None, f"split() gave no offsets for {shown}")
        for token, (start, next_end) in zip(sentence.tokens, sentence.offsets or (), strict=True):
            _require(end <= start < next_end <= len(text), f"split() gave the offsets {start}-{next_end} in {shown}")
            _require(
                text[start:next_end] == token, f"split() gave {token!r:.40} the offsets of another part of {shown}"
            )
            end = next_end
    try:
        _check_tagging(case.tagger, text)
    except CrfkitError:
        if not case.gold[0].columns:  # a task that reads columns rightly refuses raw text
            raise


def _check_tagging(tagger: Tagger, item: str | Sentence) -> None:
    tagged = tagger.tag(item)
    shown = f"{item if isinstance(item, str) else item.tokens!r:.60}"
    kept = tagged.text == item if isinstance(item, str) else list(tagged.tokens) == list(item.tokens)
    _require(kept, f"render() must keep the user's own text and tokens, but changed {shown}")
    _require(all(0 <= value <= 1 + 1e-4 for value in tagged.confidences), f"a confidence is not from 0 to 1 in {shown}")
    for span in tagged.spans or ():
        _require(tagged.text[span.start : span.end] == span.text, f"{span} is not at its offsets in {shown}")


def _batches(case: _Case) -> None:
    together = case.tagger.probabilities(case.tried)
    alone = [case.tagger.probabilities([sentence]) for sentence in reversed(case.tried)]
    _require(
        np.allclose(together, np.concatenate(alone[::-1]), 0, BATCH_TOLERANCE),
        "a sentence's scores depend on what was tagged before or beside it; hooks must keep no state, "
        "and an encoder must not look across sentences",
    )


def _threads(case: _Case) -> None:
    def scores(sentence: Sentence) -> np.ndarray:
        return case.tagger.probabilities([sentence])

    sentences = [*case.tried] * 3
    with ThreadPoolExecutor(4) as pool:
        shared = np.concatenate(list(pool.map(scores, sentences)))
    _require(
        np.allclose(shared, np.concatenate(list(map(scores, sentences))), 0, 1e-4),
        "threads that share the tagger get other scores than one thread does; hooks must keep no state",
    )


def _saving(case: _Case) -> None:
    with TemporaryDirectory() as folder:
        case.tagger.save(folder)
        loaded = Tagger.load(folder, task=type(case.tagger.task))
    _require(loaded.task == case.tagger.task, "the loaded task has other settings than the saved one")
    problem = "the loaded model scores differently; whatever is learned or drawn at random must be saved with it"
    _require_same(case.tagger, loaded, case, problem)


def _same_seed(case: _Case) -> None:
    problem = "two trainings with one seed gave different models; look for randomness that the seed does not set"
    _require_same(case.tagger, _train(case.tagger.task, case.gold), case, problem)


CHECKS: dict[str, Callable[[_Case], None]] = {
    check.__name__.lstrip("_"): check
    for check in (_learns, _offsets, _tokenization, _odd_input, _batches, _threads, _saving, _same_seed)
}
