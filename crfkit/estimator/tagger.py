"""python-crfsuite's `Tagger`, which is also the estimator's `tagger_`."""

import os
import sys
import threading
from collections.abc import Iterable
from contextlib import closing
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitError
from crfkit.estimator import files
from crfkit.estimator.dump import ParsedDump, describe_model, dump_lines
from crfkit.estimator.model import ItemModel, check_position
from crfkit.estimator.sequences import as_labels
from crfkit.features.encoded import Encoded
from crfkit.lattice import Lattice


class TaggerClosedError(CrfkitError, RuntimeError):
    """python-crfsuite raises a ValueError from some methods of a closed tagger, and a RuntimeError from others."""


class _Sequence:
    """A sequence and the model that encoded it. Tagging needs no lattice, so that is made on the first call for one."""

    __slots__ = ("_lattice", "_marginals", "encoded", "model")

    def __init__(self, model: ItemModel, encoded: Encoded) -> None:
        self.model = model
        self.encoded = encoded
        self._lattice: Lattice | None = None
        self._marginals: NDArray[np.float32] | None = None

    def lattice(self) -> Lattice:
        if self._lattice is None:
            self._lattice = self.model.lattice(self.encoded)
        return self._lattice

    def marginals(self) -> NDArray[np.float32]:
        if self._marginals is None:
            self._marginals = self.lattice().marginals()
        return self._marginals


class Tagger:
    """Tags sequences with a model, and gives the probabilities of the sequence that was last set or tagged.

    Threads may share a tagger, since each has its own current sequence. A pickled tagger holds its model.
    """

    # Class attributes and `__new__`, since python-crfsuite lets a subclass leave out `super().__init__()`.
    _model: ItemModel | None = None
    _thread: threading.local

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        tagger = super().__new__(cls)
        tagger._thread = threading.local()
        return tagger

    @classmethod
    def _of(cls, model: ItemModel) -> Self:
        tagger = cls()
        tagger._model = model
        return tagger

    def open(self, name: str | os.PathLike[str]) -> closing[Self]:
        """Read a model file, CRFsuite's or the estimator's. The result can be used in a `with` statement."""
        self._model = files.load(files.as_path(name, "the model"))
        return closing(self)

    def open_inmemory(self, value: bytes) -> closing[Self]:
        """Read a model from the content of its file. The result can be used in a `with` statement."""
        if not isinstance(value, bytes | bytearray | memoryview):
            raise CrfkitError(f"expected the bytes of a model file, but got {value!r:.60}; for a name, call open")
        self._model = files.from_bytes(bytes(value))
        return closing(self)

    def close(self) -> None:
        """Let go of the model."""
        self._model = None
        self._thread = threading.local()

    def labels(self) -> list[str]:
        """The model's labels."""
        return list(self._opened().labels.names)

    def set(self, xseq: Any) -> None:
        """Make these items the current sequence."""
        model = self._opened()
        self._thread.sequence = None  # if the items are refused, later answers must not be for the sequence before
        self._thread.sequence = _Sequence(model, model.encode(xseq))

    def tag(self, xseq: Any = None) -> list[str]:
        """The likeliest labels of these items, which become the current sequence; without items, of that sequence."""
        if xseq is not None:
            self.set(xseq)
        sequence = self._current()
        return sequence.model.tag(sequence.encoded)

    def probability(self, yseq: Iterable[str]) -> float:
        """The probability that the current sequence has exactly these labels."""
        sequence = self._current()
        lattice = sequence.lattice()
        path = np.array(list(map(sequence.model.label_id, as_labels(yseq, "yseq"))), np.int32)
        if len(path) != lattice.lengths[0]:
            raise CrfkitError(f"the sequence has {lattice.lengths[0]} items, but got {len(path)} labels")
        return min(float(np.exp(lattice.path_log_probability(path)[0])), 1.0)

    def marginal(self, y: str, pos: int) -> float:
        """The probability that the current sequence has the label `y` at position `pos`."""
        sequence = self._current()
        marginals = sequence.marginals()
        check_position(pos, len(marginals))
        return marginals.item(pos, sequence.model.label_id(y))

    def info(self) -> ParsedDump:
        """The model's labels, attributes and weights, and the header that it has as a CRFsuite file."""
        return describe_model(self._opened())

    def dump(self, filename: str | os.PathLike[str] | None = None) -> None:
        """Write the model in the text form of `crfsuite dump`, to a file or else to standard output."""
        lines = dump_lines(self.info())
        if filename is None:
            sys.stdout.writelines(lines)
        else:
            files.save("".join(lines).encode("utf-8", "surrogateescape"), files.as_path(filename, "filename"))

    def _opened(self) -> ItemModel:
        if (model := self._model) is None:
            raise TaggerClosedError("the tagger has no model; call open(name) first")
        return model

    def _current(self) -> _Sequence:
        sequence = getattr(self._thread, "sequence", None)
        if sequence is None or sequence.model is not self._model:
            self._opened()
            raise CrfkitError("no sequence is set; call set(xseq) or tag(xseq) first")
        return sequence

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in self.__dict__.items() if name not in ("_model", "_thread")}
        return state | {"_model_bytes": self._model and files.to_bytes(self._model)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _thread=threading.local())
        if content := self.__dict__.pop("_model_bytes"):
            self._model = files.from_bytes(content)
