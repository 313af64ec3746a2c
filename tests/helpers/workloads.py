"""Work for other processes, which import it by name."""

import os
import uuid
import warnings

from crfkit.errors import CrfkitError, CrfkitWarning


class Shout:
    """Gives each batch in upper case, with a mark of the instance that did it."""

    def __init__(self):
        self.mark = uuid.uuid4()

    def __call__(self, batch):
        if "die" in batch:
            os._exit(1)
        if "warn" in batch:
            warnings.warn("careful", CrfkitWarning, stacklevel=1)
        return [word.upper() for word in batch], self.mark


def fail_to_start():
    raise CrfkitError("no model")
