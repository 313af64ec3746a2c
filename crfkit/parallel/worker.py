"""What passes between a command and its workers, be they local processes or a cluster's."""

import pickle
import threading
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.parallel.batching import ReadAhead

T = TypeVar("T")
R = TypeVar("R")
Start = Callable[[], Callable[[list[T]], R]]  # called once in each process; gives the function that works on a batch


class Reply(NamedTuple):
    results: list[Any]  # the batch's one result, or none if the worker was only asked to start
    warnings: list[Warning]


def pickle_batch(batch: list[Any]) -> bytes:
    try:
        return pickle.dumps(batch)
    except RecursionError:
        raise CrfkitError("a record is nested too deeply to send to a worker; flatten it, or use one job") from None


def in_order(futures: Iterable["Future[Reply]"], window: int) -> Generator[Any, None, None]:
    """Keep `window` futures under way, and give each result as soon as those before it are out."""
    with closing(ReadAhead(futures, window, lambda _: 1)) as submitted:
        for future in submitted:
            reply = future.result()
            for warning in reply.warnings:
                warnings.warn(warning, stacklevel=2)
            yield from reply.results


class Worker:
    """Calls the pickled `start` once, at first need, however many threads ask."""

    def __init__(self, pickled_start: bytes) -> None:
        self._pickled_start = pickled_start
        self._lock = threading.Lock()
        self._work: Callable[[list[Any]], Any] | None = None

    def run(self, pickled_batch: bytes | None) -> Reply:
        """Work on a batch. With None, only start."""
        _WarningRouter.install()
        caught = _WarningRouter.this_thread.caught = dict[str, Warning]()
        try:
            with self._lock:
                if self._work is None:
                    self._work = pickle.loads(self._pickled_start)()
                    self._pickled_start = b""  # it may hold a whole model
            results = [] if pickled_batch is None else [self._work(pickle.loads(pickled_batch))]
        finally:
            del _WarningRouter.this_thread.caught
        return Reply(results, list(caught.values()))


class _WarningRouter:
    """Keeps the warnings of a thread that is at work on a batch, and shows the others as before.

    `warnings.catch_warnings` cannot do this, because it is global and a Dask worker has several threads.
    """

    this_thread = threading.local()

    def __init__(self, show: Callable[..., None]) -> None:
        self._show = show

    @classmethod
    def install(cls) -> None:
        if not isinstance(warnings.showwarning, cls):
            warnings.showwarning = cls(warnings.showwarning)  # type: ignore[assignment]
            warnings.simplefilter("always", CrfkitWarning)  # a cluster's worker serves one run after another

    def __call__(self, warning: Any, *details: Any, **named_details: Any) -> None:
        if hasattr(self.this_thread, "caught"):
            self.this_thread.caught[str(warning)] = warning
        else:
            self._show(warning, *details, **named_details)
