"""Public corpora, and their splits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from crfkit.data.sentence import Sentence
from crfkit.formats.source import Source
from crfkit.plugin.downloads import Download

Reader = Callable[[Source], Sequence[Sentence]]


@dataclass(frozen=True)
class Splits:
    """A corpus's sentences: `train`, `dev` and `test`."""

    train: Sequence[Sentence]
    dev: Sequence[Sentence] = ()
    test: Sequence[Sentence] = ()


@dataclass(frozen=True)
class Dataset:
    """A public corpus that `--dataset` can name.

    Attributes:
        terms: Who made it and what may be done with it. This is shown on each use.
        train: The files of the training split.
        dev: The files of the development split.
        test: The files of the test split.
        assemble: For a corpus that is not one file a split, such as an archive: a function that is given the
            task's reader, from a `Source` to sentences, and returns the `Splits`.
    """

    terms: str
    train: Sequence[Download] = ()
    dev: Sequence[Download] = ()
    test: Sequence[Download] = ()
    assemble: Callable[[Reader], Splits] | None = field(default=None, kw_only=True)

    def load(self, read: Reader) -> Splits:
        """Fetch the files and read each with `read`."""
        if self.assemble:
            return self.assemble(read)
        splits = (self.train, self.dev, self.test)
        return Splits(*([sentence for file in files for sentence in read(Source(file.fetch()))] for files in splits))
