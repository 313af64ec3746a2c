"""Work on a stream in batches, in one process or several, with results in order and flat memory."""

import multiprocessing
import os
import pickle
import queue
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from typing import Any, Generic, TypeVar

from crfkit.errors import CrfkitError

__all__ = ["stream"]

T = TypeVar("T")
R = TypeVar("R")
Start = Callable[[], Callable[[list[T]], R]]
Outcome = tuple[list[R], list[Warning]]  # a batch's result, if there was a batch, and what it warned of

BATCH_SIZE = 32_000  # in the units of `size`: characters, for lines of text
_ITEM_SIZE = 16  # added to each item's size, so that empty lines fill a batch too
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def stream(
    start: Start[T, R], items: Iterable[T], *, jobs: int = 1, live: bool = False, size: Callable[[Any], int] = len
) -> Generator[R, None, None]:
    """The result of `work(batch)` for each batch of the items, in order, where `work = start()` once a process.

    With `live`, as for a pipe, a batch is whatever has arrived, so each item is answered before the next is needed.
    With several jobs, `start`, items and results must pickle. If `items` fails, earlier results come out first.
    """
    if jobs < 1:
        raise CrfkitError(f"jobs must be 1 or more, but got {jobs}")
    if jobs > 1:
        yield from _in_processes(start, batches(items, size, live), jobs)
        return
    work = start()
    with closing(batches(items, size, live)) as groups:
        yield from map(work, groups)


def batches(items: Iterable[T], size: Callable[[T], int], live: bool) -> Generator[list[T], None, None]:
    arriving = _Ahead(items, BATCH_SIZE, lambda item: size(item) + _ITEM_SIZE) if live else None
    batch, total = [], 0
    try:
        for item in arriving or items:
            batch.append(item)
            total += size(item) + _ITEM_SIZE
            if total >= BATCH_SIZE or (arriving and not arriving.ready):
                yield batch
                batch, total = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    finally:
        if arriving:
            arriving.close()
    if batch:
        yield batch


class _Ahead(Generic[T]):
    """Reads items in a thread, until those that wait reach `most` in size."""

    def __init__(self, items: Iterable[T], most: int, size: Callable[[T], int]) -> None:
        self._waiting: queue.SimpleQueue[tuple[Any, int]] = queue.SimpleQueue()
        self._room, self._most, self._closed = threading.Event(), most, False
        self._put = self._taken = 0  # each is written by one thread
        # A daemon, as it may be left waiting on a pipe.
        threading.Thread(target=self._fill, args=(items, size), daemon=True).start()

    @property
    def ready(self) -> bool:
        return not self._waiting.empty()

    def close(self) -> None:
        self._closed = True
        self._room.set()

    def __iter__(self) -> Iterator[T]:
        while True:
            item, size = self._waiting.get()
            if size == 0:
                if item is not None:
                    raise item
                return
            self._taken += size
            if not self._room.is_set() and self._put - self._taken < self._most:
                self._room.set()
            yield item

    def _fill(self, items: Iterable[T], size: Callable[[T], int]) -> None:
        try:
            for item in items:
                self._put += (own := size(item))
                self._waiting.put((item, own))
                while self._put - self._taken >= self._most and not self._closed:
                    self._room.clear()
                    if self._put - self._taken >= self._most and not self._closed:
                        self._room.wait()
                if self._closed:
                    return
            self._waiting.put((None, 0))
        except BaseException as error:
            self._waiting.put((error, 0))


def in_order(futures: Iterable["Future[Outcome[R]]"], window: int) -> Generator[R, None, None]:
    """Keep `window` futures under way, and give each result as soon as those before it are out."""
    with closing(_Ahead(futures, window, lambda _: 1)) as submitted:
        for future in submitted:
            results, warned = future.result()
            for warning in warned:
                warnings.warn(warning, stacklevel=2)
            yield from results


def _in_processes(start: Start[T, R], groups: Iterable[list[T]], jobs: int) -> Iterator[R]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Not fork: a child would inherit the locks of torch's threads and of ours.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _enter_process, (pickle.dumps(start),))

    def futures() -> Iterator["Future[Outcome[R]]"]:
        # These start all the processes at once, and show a failing `start` even if no item ever comes.
        yield from [pool.submit(_work_in_process, None) for _ in range(jobs)][:1]
        yield from (pool.submit(_work_in_process, batch) for batch in groups)

    try:
        yield from in_order(futures(), 4 * jobs)
    except BrokenProcessPool:
        raise CrfkitError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


class Worker:
    """Calls the pickled `start` once, at first need, however many threads ask."""

    def __init__(self, start: bytes) -> None:
        self._start, self._lock = start, threading.Lock()
        self._work: Callable[[list[Any]], Any] | None = None

    def run(self, batch: list[Any] | None) -> list[Any]:
        with self._lock:
            if self._work is None:
                self._work, self._start = pickle.loads(self._start)(), b""
        return [] if batch is None else [self._work(batch)]


class _Process:
    """The state of a worker process."""

    worker: Worker
    busy = interrupted = False


def _enter_process(start: bytes) -> None:
    # `start` is still pickled, because these limits are read when NumPy and torch are imported.
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    _Process.worker = Worker(start)
    signal.signal(signal.SIGINT, _interrupt)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _interrupt(*_: object) -> None:
    """Ctrl-C stops the work, but never the sending of a result, half of which would hang the parent."""
    _Process.interrupted = True
    if _Process.busy:
        raise KeyboardInterrupt


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_in_process(batch: list[Any] | None) -> Outcome[Any]:
    try:
        _Process.busy = True
        if _Process.interrupted:
            raise KeyboardInterrupt
        with warnings.catch_warnings(record=True) as caught:
            results = _Process.worker.run(batch)
        return results, [own.message for own in caught if isinstance(own.message, Warning)]
    finally:
        _Process.busy = False
