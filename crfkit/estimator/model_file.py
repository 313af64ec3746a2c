"""The estimator's `modelfile`, through which code written for sklearn-crfsuite gets at CRFsuite's file."""

import os
import tempfile
import weakref
from functools import cached_property
from pathlib import Path

from crfkit.estimator import crfsuite_file, files
from crfkit.estimator.model import ItemModel


class ModelFile:
    def __init__(self, model: ItemModel | None, path: Path | None, keep_tempfile: bool) -> None:
        self._model = model
        self._path = path
        self._keep_tempfile = keep_tempfile

    @cached_property
    def name(self) -> str | None:
        """A file that CRFsuite opens: the estimator's own if it is one, or else a temporary one, written now."""
        if self._model is None:
            return None if self._path is None else str(self._path)
        if self._path is not None and files.starts_as_crfsuite(self._path):
            return str(self._path)
        descriptor, name = tempfile.mkstemp(files.CRFSUITE_SUFFIX, "model")
        os.close(descriptor)
        if not self._keep_tempfile:
            weakref.finalize(self, Path(name).unlink, missing_ok=True)
        files.save(crfsuite_file.write(self._model), Path(name))
        return name
