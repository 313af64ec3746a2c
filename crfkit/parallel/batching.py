"""Cutting a stream into batches, without waiting for items that have not arrived."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, Generic, TypeVar

T = TypeVar("T")

BATCH_SIZE = 32_000  # in the units of `size`: characters, for lines of text
_ITEM_SIZE = 16  # added to each item's size, so that empty lines fill a batch too
_END = 0  # the size that marks the end of a queue; no item has it


def batches(items: Iterable[T], size: Callable[[T], int], live: bool) -> Generator[list[T], None, None]:
    """Lists of about BATCH_SIZE. With `live`, a list also ends where the next item has yet to arrive."""
    arriving = ReadAhead(items, BATCH_SIZE, lambda item: size(item) + _ITEM_SIZE) if live else None
    batch: list[T] = []
    total = 0
    try:
        for item in arriving or items:
            batch.append(item)
            total += size(item) + _ITEM_SIZE
            if total >= BATCH_SIZE or (arriving and not arriving.has_next):
                yield batch
                batch = []
                total = 0
    except Exception:  # what came before a fault in the input is still worked on
        if batch:
            yield batch
        raise
    finally:
        if arriving:
            arriving.close()
    if batch:
        yield batch


class ReadAhead(Generic[T]):
    """Reads items in a thread, which pauses while the sizes of the queued items add up to `capacity`."""

    def __init__(self, items: Iterable[T], capacity: int, size: Callable[[T], int]) -> None:
        self._queue: queue.SimpleQueue[tuple[Any, int]] = queue.SimpleQueue()
        self._capacity = capacity
        self._has_room = threading.Event()
        self._closed = False
        # Each total is written by one thread only, so neither needs a lock.
        self._total_put = 0
        self._total_taken = 0
        # The thread is a daemon because it may be left waiting on a pipe.
        threading.Thread(target=self._fill, args=(items, size), daemon=True).start()

    @property
    def has_next(self) -> bool:
        return not self._queue.empty()

    def close(self) -> None:
        self._closed = True
        self._has_room.set()

    def __iter__(self) -> Iterator[T]:
        while True:
            item, size = self._queue.get()
            if size == _END:
                if item is not None:
                    raise item
                return
            self._total_taken += size
            if not self._has_room.is_set() and not self._must_wait():
                self._has_room.set()
            yield item

    def _must_wait(self) -> bool:
        return self._total_put - self._total_taken >= self._capacity and not self._closed

    def _fill(self, items: Iterable[T], size: Callable[[T], int]) -> None:
        try:
            for item in items:
                item_size = size(item)
                self._total_put += item_size
                self._queue.put((item, item_size))
                while self._must_wait():
                    self._has_room.clear()
                    if self._must_wait():  # the reader may have made room just before the clear
                        self._has_room.wait()
                if self._closed:
                    return
            self._queue.put((None, _END))
        except BaseException as error:
            self._queue.put((error, _END))
