"""From users' sentences to the batches that models take."""

from collections.abc import Callable, Sequence

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.model import Batch
from crfkit.pipeline.codec import LabelCodec, Row, pack_rows, reconcile
from crfkit.plugin.task import Task

MOST_FOLDED_TOKENS = 200_000


class _Folded(dict[str, str]):
    """Folds each distinct token once."""

    def __init__(self, fold: Callable[[str], str]) -> None:
        self.fold = fold

    def __missing__(self, token: str) -> str:
        if not isinstance(token, str):
            raise CrfkitError(f"a token is a string, but got {token!r:.60}")
        if len(self) >= MOST_FOLDED_TOKENS:
            self.clear()
        folded = self[token] = self.fold(token)
        return folded


class Batcher:
    def __init__(self, task: Task, codec: LabelCodec, add_columns: Callable[[Sequence[Sentence]], Sequence[Sentence]]):
        self.task, self.codec, self.add_columns = task, codec, add_columns
        self._folded = _Folded(task.fold)

    def for_tagging(self, sentences: Sequence[Sentence], forced: bool = False) -> Batch:
        """With `forced`, the sentences' labels take the place of the candidates. Otherwise no model sees them."""
        seen = self._as_seen(sentences)
        if not forced and type(self.task).candidates is Task.candidates:
            return Batch(seen, None)
        rows = [self.codec.candidate_rows(self.task, sentence) for sentence in seen]
        if forced:
            rows = [self._forced_rows(own, sentence) for own, sentence in zip(rows, sentences, strict=True)]
        return Batch(seen, pack_rows(rows, seen))

    def for_training(self, sentences: Sequence[Sentence]) -> Batch:
        seen = self._as_seen(sentences)
        gold = [self.codec.annotated_rows(sentence) for sentence in sentences]
        candidates = [self.codec.candidate_rows(self.task, sentence) for sentence in seen]
        for index, rows in enumerate(candidates):
            if rows is not None:
                candidates[index], gold[index] = map(list, zip(*map(reconcile, rows, gold[index]), strict=True))
        return Batch(seen, pack_rows(candidates, seen), pack_rows(gold, seen))

    def _as_seen(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return list(map(self._blind, self.add_columns(sentences)))

    def _blind(self, sentence: Sentence) -> Sentence:
        """Folded, and without gold, so that no feature can read the answer."""
        tokens = self._fold(sentence)
        if sentence.labels is None and sentence.spans is None and not sentence.record and tokens == sentence.tokens:
            return sentence
        return sentence.without_gold(tokens)

    def _fold(self, sentence: Sentence) -> list[str]:
        try:
            return list(map(self._folded.__getitem__, sentence.tokens))
        except TypeError as error:
            if all(isinstance(token, str) for token in sentence.tokens):
                raise
            raise sentence.error("each token must be a string; for several sentences use tag_many") from error

    def _forced_rows(self, candidates: list[Row] | None, sentence: Sentence) -> list[Row]:
        forced = self.codec.annotated_rows(sentence)
        return forced if candidates is None else [own or rest for own, rest in zip(forced, candidates, strict=True)]
