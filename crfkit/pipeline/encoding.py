"""The encode step: from sentences to the batches that models take, folded and without their gold labels."""

from collections.abc import Callable, Sequence

from crfkit.data.schemes import CONTINUING, OUTSIDE, split_label
from crfkit.data.sentence import Annotation, Sentence
from crfkit.errors import CrfkitError
from crfkit.model import Batch
from crfkit.pipeline.codec import LabelCodec, Row, pack_rows, reconcile
from crfkit.pipeline.inputs import Query
from crfkit.plugin.task import Task

MAX_FOLDED_TOKENS = 200_000


class _FoldCache(dict[str, str]):
    """Folds each distinct token once."""

    def __init__(self, fold: Callable[[str], str]) -> None:
        self.fold = fold

    def __missing__(self, token: str) -> str:
        if not isinstance(token, str):
            raise CrfkitError(f"a token is a string, but got {token!r:.60}")
        if len(self) >= MAX_FOLDED_TOKENS:
            self.clear()
        folded = self[token] = self.fold(token)
        return folded


class BatchEncoder:
    """`add_upstream_column` gives sentences the labels of the model that tags before this one."""

    def __init__(
        self, task: Task, codec: LabelCodec, add_upstream_column: Callable[[list[Sentence]], list[Sentence]]
    ) -> None:
        self._task = task
        self._codec = codec
        self._add_upstream_column = add_upstream_column
        self._folded = _FoldCache(task.fold)
        names = codec.states.names
        self._non_continuing = tuple(
            state for state, name in enumerate(names) if split_label(name)[0] not in CONTINUING
        )
        self._outside = codec.rows.get(OUTSIDE, ())

    def for_tagging(self, queries: Sequence[Query]) -> Batch:
        """The task's candidates, its limits on spans and the user's forced labels all become candidates."""
        sentences = self._as_model_input([query.sentence for query in queries])
        rows = [self._tagging_rows(sentence, query.forced) for sentence, query in zip(sentences, queries, strict=True)]
        return Batch(sentences, pack_rows(rows, sentences))

    def for_training(self, gold: Sequence[Sentence]) -> Batch:
        sentences = self._as_model_input(list(gold))
        gold_rows = [self._codec.annotated_rows(sentence, sentence.labels) for sentence in gold]
        candidate_rows = [self._codec.candidate_rows(self._task, sentence) for sentence in sentences]
        for index, rows in enumerate(candidate_rows):
            if rows is not None:
                reconciled = list(map(reconcile, rows, gold_rows[index]))
                candidate_rows[index] = [candidates for candidates, _ in reconciled]
                gold_rows[index] = [labels for _, labels in reconciled]
        return Batch(sentences, pack_rows(candidate_rows, sentences), pack_rows(gold_rows, sentences))

    def _as_model_input(self, sentences: list[Sentence]) -> list[Sentence]:
        return list(map(self._without_gold, self._add_upstream_column(sentences)))

    def _without_gold(self, sentence: Sentence) -> Sentence:
        """Every sentence passes through here on its way to a feature or a hook, so none can read the answer."""
        tokens = self._fold(sentence)
        is_bare = type(sentence) is Sentence and not (sentence.labels or sentence.spans or sentence.record)
        return sentence if is_bare and tokens == sentence.tokens else sentence.without_gold(tokens)

    def _fold(self, sentence: Sentence) -> list[str]:
        try:
            return list(map(self._folded.__getitem__, sentence.tokens))
        except TypeError as error:
            if all(isinstance(token, str) for token in sentence.tokens):
                raise
            raise sentence.error("each token must be a string; for several sentences use tag_many") from error

    def _tagging_rows(self, sentence: Sentence, forced: Sequence[Annotation] | None) -> list[Row] | None:
        rows = self._codec.candidate_rows(self._task, sentence)
        limits = self._span_limits(sentence) if self._codec.scheme else None
        if not limits and not forced:
            return rows
        rows = rows or [()] * len(sentence)
        for position, limit in (limits or {}).items():
            # A limit beside a forced label could leave no legal path, and the user's word wins.
            if not forced or not any(forced[max(position - 1, 0) : position + 2]):
                rows[position] = tuple(state for state in rows[position] if state in limit) or limit
        if forced:
            forced_rows = self._codec.annotated_rows(sentence, forced)
            rows = [forced_row or row for forced_row, row in zip(forced_rows, rows, strict=True)]
        return rows

    def _span_limits(self, sentence: Sentence) -> dict[int, Row]:
        limits = dict.fromkeys(self._task.span_breaks(sentence), self._non_continuing)
        return limits | dict.fromkeys(self._task.outside_spans(sentence), self._outside or self._non_continuing)
