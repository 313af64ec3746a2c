"""A model for workers on other machines, which cannot see the user's files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from crfkit.pipeline.tagger import Tagger
from crfkit.plugin.registry import pack_task_class, unpack_task_class


class PortableModel:
    """Unlike a pickled `Tagger`, it opens on a device that the machine which sends it need not have."""

    def __init__(self, tagger: Tagger, device: str) -> None:
        self._task_class = pack_task_class(type(tagger.task))
        self._device = device
        with TemporaryDirectory() as folder:
            tagger.save(folder)
            self._files = {file.name: file.read_bytes() for file in Path(folder).iterdir()}

    def load(self) -> Tagger:
        with TemporaryDirectory() as folder:
            for name, content in self._files.items():
                Path(folder, name).write_bytes(content)
            return Tagger.load(folder, task=unpack_task_class(self._task_class), device=self._device)
