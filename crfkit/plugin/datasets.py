"""Public corpora: found in the user's own folder, or downloaded once from a pinned commit and checked."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.formats.source import Source
from crfkit.storage.files import cache_folder

Reader = Callable[[Source], Sequence[Sentence]]


@dataclass(frozen=True)
class Splits:
    train: Sequence[Sentence]
    dev: Sequence[Sentence] = ()
    test: Sequence[Sentence] = ()


@dataclass(frozen=True)
class Download:
    """One file. `path` is its place under CRFKIT_DATA and in the cache."""

    path: str
    url: str
    sha256: str | None  # None only for an archive whose bytes vary; then check the files inside it

    def fetch(self) -> Path:
        if folder := os.environ.get("CRFKIT_DATA"):
            return self._find_in(Path(folder))
        return self._download()

    def _find_in(self, folder: Path) -> Path:
        for path in (folder / self.path, folder / f"{self.path}.gz"):
            if path.exists():
                return path
        raise CrfkitError(
            f"{folder / self.path} is missing; put {self.url} there, or unset CRFKIT_DATA to have it downloaded"
        )

    def _download(self) -> Path:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        target = cache_folder() / self.path
        try:
            return Path(pooch.retrieve(self.url, self.sha256 and f"sha256:{self.sha256}", target.name, target.parent))
        except OSError as error:  # the errors of requests are among these
            raise CrfkitError(
                f"could not download {self.url} ({type(error).__name__}); either connect to the network, "
                f"or set CRFKIT_DATA to a folder that holds {self.path}"
            ) from None
        except ValueError:
            raise CrfkitError(
                f"{self.url} does not have the expected sha256, so it was not kept; "
                f"try again, or set CRFKIT_DATA to a folder that holds {self.path}"
            ) from None


@dataclass(frozen=True)
class Dataset:
    """A corpus that `--dataset` can name."""

    terms: str  # who made it and what may be done with it; shown on each use
    train: Sequence[Download] = ()
    dev: Sequence[Download] = ()
    test: Sequence[Download] = ()
    # For a corpus that is not one file a split, such as an archive. It is given the task's reader.
    assemble: Callable[[Reader], Splits] | None = field(default=None, kw_only=True)

    def load(self, read: Reader) -> Splits:
        if self.assemble:
            return self.assemble(read)
        splits = (self.train, self.dev, self.test)
        return Splits(*([sentence for file in files for sentence in read(Source(file.fetch()))] for files in splits))
