"""What `crfkit tag` does to a batch, in whichever process it lands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from crfkit.cli.forcing import Forcing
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


@dataclass(frozen=True)
class Job:
    """The command's options. Calling it loads the model, and gives the function that tags a batch."""

    model: str
    task: str | None
    device: str
    words: Sequence[str]
    force: Sequence[str]
    format: str
    coloured: bool
    n_best: int | None
    marginals: bool
    has_label_field: bool  # whether the user said where labels go in CoNLL-U
    files: dict[str, bytes] = field(default_factory=dict)  # for another machine, the model's and its task's

    def __call__(self) -> Callable[[list[Item]], str]:
        tagger = self._load()
        if self.words:
            tagger.add_words(self.words)
        printer = Printer(self.format, tagger.labels, tagger.scheme, self.coloured, self.has_label_field)
        forcing = Forcing(tagger, self.force)
        return lambda batch: "".join(map(printer.print, self._answers(tagger, forcing, batch)))

    def packed(self) -> "Job":
        """The same job with its files inside, for workers that cannot see them."""
        from crfkit.plugin import registry
        from crfkit.storage import folder as storage

        folder = registry.find_model(self.model)
        storage.load(folder)  # a damaged model is reported under its own name
        names = [own.name for own in folder.iterdir() if own.name == storage.MANIFEST or own.suffix == ".safetensors"]
        files = {name: (folder / name).read_bytes() for name in names}
        stem, mark, class_name = (self.task or "").rpartition(".py:")
        if not mark:
            return replace(self, files=files)
        registry.find_task(f"{stem}.py:{class_name}")
        return replace(self, files=files | {"task.py": Path(f"{stem}.py").read_bytes()}, task=class_name)

    def _load(self) -> "Tagger":
        from crfkit.pipeline.tagger import Tagger

        if not self.files:
            return Tagger.load(self.model, task=self.task, device=self.device)
        with TemporaryDirectory() as folder:
            for name, data in self.files.items():
                Path(folder, name).write_bytes(data)
            task = f"{folder}/task.py:{self.task}" if "task.py" in self.files else self.task
            return Tagger.load(folder, task=task, device=self.device)

    def _answers(self, tagger: "Tagger", forcing: Forcing, batch: list[Item]) -> Iterator[Answer]:
        batch = [item if isinstance(item, Text) else tagger.task.prepare(item) for item in batch]
        inputs = [item.text if isinstance(item, Text) else item for item in batch]
        forced = list(map(forcing.positions, batch))
        free = tagger.tag_many(given for given, own in zip(inputs, forced, strict=True) if not (own or self.n_best))
        for item, given, own in zip(batch, inputs, forced, strict=True):
            if not (own or self.n_best or self.marginals):
                yield Answer(item, [next(free)])
                continue
            try:
                if self.n_best:
                    best = tagger.n_best(given, self.n_best, forced=own)
                else:
                    best = [tagger.tag(given, forced=own) if own else next(free)]
                marginals = tagger.marginals(given, forced=own) if self.marginals else None
            except CrfkitError as error:
                raise (CrfkitError(f"{item.origin}: {error}") if isinstance(item, Text) else error) from None
            yield Answer(item, best, bool(self.n_best), marginals)
