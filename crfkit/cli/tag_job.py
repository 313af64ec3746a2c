"""What `crfkit tag` does to a batch, in whichever process it lands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from crfkit.cli.forcing import Forced, Forcing
from crfkit.cli.least_sure import Candidate, least_sure
from crfkit.cli.printing import Answer, Printer
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.formats.standoff import Text

if TYPE_CHECKING:
    from crfkit.pipeline.tagger import Tagger

Item = Sentence | Text
_TOKEN_SIZE = 4  # a corpus's token costs about as much as this many characters of raw text


def item_size(item: Item) -> int:
    return len(item.text) if isinstance(item, Text) else _TOKEN_SIZE * len(item)


@dataclass(frozen=True, kw_only=True)
class Job:
    """The command's options, with the content of the files that they name. It pickles if `load_tagger` does."""

    load_tagger: Callable[[], "Tagger"]
    words: Sequence[str]
    forcing_rules: Sequence[str]
    forcing_lines: Sequence[tuple[str, str]]  # each after its origin
    join_lines: bool
    n_best: int | None
    marginals: bool
    format: str
    coloured: bool
    has_label_field: bool  # whether the user said where labels go in CoNLL-U

    def start_printing(self) -> Callable[[list[Item]], str]:
        """Load the model, and give the function from a batch to its output."""
        worker = _BatchTagger(self)
        return lambda batch: "".join(map(worker.printer.print, worker.answer(batch)))

    def start_ranking(self, count: int) -> Callable[[list[Item]], list[Candidate]]:
        """Load the model, and give the function from a batch to the output of its `count` least sure records."""
        worker = _BatchTagger(self)

        def rank(batch: list[Item]) -> list[Candidate]:
            answers = [answer for answer in worker.answer(batch) if answer.best[0].tokens]
            candidates = (
                Candidate(answer.best[0].probability, tuple(answer.best[0].tokens), worker.printer.print(answer))
                for answer in answers
            )
            return least_sure(candidates, count)

        return rank


class _BatchTagger:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._tagger = tagger = job.load_tagger()
        if job.words:
            tagger.add_words(job.words)
        self._forcing = Forcing(tagger, job.forcing_rules, job.forcing_lines)
        self.printer = Printer(job.format, tagger.labels, tagger.scheme, job.coloured, job.has_label_field)

    def answer(self, batch: list[Item]) -> list[Answer]:
        try:
            return self._answer(batch)
        except CrfkitError:
            # The tagger is not told where a raw text came from, so look for the one that fails.
            for item in batch:
                if isinstance(item, Text):
                    try:
                        self._answer([item])
                    except CrfkitError as error:
                        raise CrfkitError(f"{item.origin}: {error}") from None
            raise

    def _answer(self, batch: list[Item]) -> list[Answer]:
        items = [item if isinstance(item, Text) else self._tagger.task.prepare(item) for item in batch]
        inputs = [item.text if isinstance(item, Text) else item for item in items]
        # Which names may be forced depends on what the model finds unaided, so items that have any are tagged twice.
        tagged = list(self._tagger.tag_many(inputs, join_lines=self._job.join_lines))
        forced = list(map(self._forcing.labels_for, items, tagged))
        again = [index for index, labels in enumerate(forced) if labels]
        retagged = self._tagger.tag_many(
            [inputs[index] for index in again],
            forced=[forced[index] for index in again],
            join_lines=self._job.join_lines,
        )
        for index, result in zip(again, retagged, strict=True):
            tagged[index] = result
        answers = [Answer(item, [best]) for item, best in zip(items, tagged, strict=True)]
        return list(map(self._with_alternatives, answers, inputs, forced))

    def _with_alternatives(self, answer: Answer, given: str | Sentence, forced: Forced) -> Answer:
        job = self._job
        if job.n_best:
            best = self._tagger.n_best(given, job.n_best, forced=forced, join_lines=job.join_lines)
            answer = answer._replace(best=best, ranked=True)
        if job.marginals:
            answer = answer._replace(marginals=self._tagger.marginals(given, forced=forced, join_lines=job.join_lines))
        return answer
