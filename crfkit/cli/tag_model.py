"""How the model of `crfkit tag` reaches the processes that tag, and what the reader is told of it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from crfkit.formats.detection import detect_format
from crfkit.formats.source import Source

if TYPE_CHECKING:
    from crfkit.pipeline.tagger import Tagger


class OpenedModel(NamedTuple):
    load: Callable[[], "Tagger"]  # called once in each process that tags
    # By these the reader tells a corpus's labels from the columns that the model needs.
    columns: Sequence[str | int] = ()
    labels: Sequence[str] = ()


def for_this_process(model: str, task: str | None, device: str) -> OpenedModel:
    tagger = _load(model, task, device)
    return OpenedModel(lambda: tagger, tagger.columns, tagger.labels)


def for_local_workers(model: str, task: str | None, device: str, sources: Sequence[Source]) -> OpenedModel:
    load = partial(_load, model, task, device)
    if all(not source.is_stream and detect_format(source) == "text" for source in sources):
        return OpenedModel(load)  # raw text has no columns, so the workers need not wait for a load here
    tagger = _load(model, task, "cpu")
    return OpenedModel(load, tagger.columns, tagger.labels)


def for_cluster(model: str, task: str | None, device: str) -> OpenedModel:
    tagger = _load(model, task, "cpu")
    return OpenedModel(_PortableModel(tagger, device).load, tagger.columns, tagger.labels)


def _load(model: str, task: str | type | None, device: str) -> "Tagger":
    from crfkit.pipeline.tagger import Tagger

    return Tagger.load(model, task=task, device=device)


class _PortableModel:
    """A model with its task's code. Unlike a pickled `Tagger`, it opens on a device that the sender need not have."""

    def __init__(self, tagger: "Tagger", device: str) -> None:
        from crfkit.plugin.registry import pack_task_class

        self._task_class = pack_task_class(type(tagger.task))
        self._device = device
        with TemporaryDirectory() as folder:
            tagger.save(folder)
            self._files = {file.name: file.read_bytes() for file in Path(folder).iterdir()}

    def load(self) -> "Tagger":
        from crfkit.plugin.registry import unpack_task_class

        with TemporaryDirectory() as folder:
            for name, content in self._files.items():
                Path(folder, name).write_bytes(content)
            return _load(folder, unpack_task_class(self._task_class), self._device)
