"""Work on a stream in batches, in one process or several, with results in order and flat memory."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from typing import Any

from crfkit.errors import CrfkitError
from crfkit.parallel.batching import batches
from crfkit.parallel.worker import R, Reply, Start, T, Worker, in_order, pickle_batch

_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_BATCHES_PER_JOB = 4  # under way at once, so that no process waits for its next


def stream(
    start: Start[T, R], items: Iterable[T], *, jobs: int = 1, live: bool = False, size: Callable[[Any], int] = len
) -> Generator[R, None, None]:
    """Yield one result for each batch of the items, in order.

    If reading `items` fails, the results of the items before the fault come out first.

    Args:
        start: Called once in each process. It returns the function that takes a batch, as a list.
        items: What to work on. Only a few batches are read ahead.
        jobs: The number of processes. Above 1, `start`, the items and the results must pickle.
        live: Make a batch of whatever has arrived, so that each line from a pipe is answered before the next is needed.
        size: An item's cost, in about the units of a character of text.
    """
    if jobs < 1:
        raise CrfkitError(f"jobs must be 1 or more, but got {jobs}")
    if jobs > 1:
        yield from _in_processes(start, batches(items, size, live), jobs)
        return
    work = start()
    with closing(batches(items, size, live)) as batched:
        yield from map(work, batched)


def _in_processes(start: Start[T, R], batched: Iterable[list[T]], jobs: int) -> Iterator[R]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A forked child would inherit the locks of torch's threads and of ours.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _enter_process, (pickle.dumps(start),))

    def futures() -> Iterator["Future[Reply]"]:
        # These start all the processes at once, and show a failing `start` even if no item ever comes.
        starts = [pool.submit(_work_in_process, None) for _ in range(jobs)]
        yield starts[0]
        yield from (pool.submit(_work_in_process, pickle_batch(batch)) for batch in batched)

    try:
        yield from in_order(futures(), _BATCHES_PER_JOB * jobs)
    except BrokenProcessPool:
        raise CrfkitError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


class _ThisProcess:
    """The state of a worker process."""

    worker: Worker
    busy = False
    interrupted = False


def _enter_process(pickled_start: bytes) -> None:
    # `start` is still pickled, because these limits are read when NumPy and torch are imported.
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    _ThisProcess.worker = Worker(pickled_start)
    signal.signal(signal.SIGINT, _interrupt)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _interrupt(*_: object) -> None:
    """Ctrl-C stops the work, but never the sending of a result, half of which would hang the parent."""
    _ThisProcess.interrupted = True
    if _ThisProcess.busy:
        raise KeyboardInterrupt


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_in_process(pickled_batch: bytes | None) -> Reply:
    try:
        _ThisProcess.busy = True
        if _ThisProcess.interrupted:
            raise KeyboardInterrupt
        return _ThisProcess.worker.run(pickled_batch)
    finally:
        _ThisProcess.busy = False
