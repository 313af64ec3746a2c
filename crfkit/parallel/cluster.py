"""`parallel.stream` on a Dask cluster. Workers need crfkit, but none of the user's files."""

import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from typing import Any

from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.parallel.processes import Outcome, R, Start, T, Worker, batches, in_order

try:
    import distributed
except ImportError:
    raise CrfkitError("--scheduler needs Dask; install crfkit's cluster extra, or dask[distributed]") from None

CONNECT_SECONDS = 10
_LEAST_WINDOW = 32  # batches under way, which leaves work for workers that join later


class _Holder(distributed.WorkerPlugin):
    """The scheduler hands a plugin to every worker, also to one that replaces a dead one."""

    def __init__(self, start: bytes) -> None:
        self.start = start

    def setup(self, worker: object) -> None:
        self.worker = Worker(self.start)


def stream(
    address: str, start: Start[T, R], items: Iterable[T], *, live: bool = False, size: Callable[[Any], int] = len
) -> Generator[R, None, None]:
    """Each batch's result, in order. The batches of a worker that dies are done again by the others."""
    name = f"crfkit-{uuid.uuid4().hex}"
    with _connect(address) as client:

        def futures() -> Iterator[Any]:
            yield client.submit(_work, name, None, pure=False)
            yield from (client.submit(_work, name, _Whole(batch), pure=False) for batch in batches(items, size, live))

        try:
            if not (threads := sum(client.nthreads().values())):
                warnings.warn(f"the scheduler at {address} has no workers yet; waiting", CrfkitWarning, stacklevel=2)
            client.register_plugin(_Holder(pickle.dumps(start)), name=name)
            yield from in_order(futures(), max(4 * threads, _LEAST_WINDOW))
        except distributed.KilledWorker:
            raise CrfkitError("every worker that took one batch died; give them more memory (--memory-limit)") from None
        except (distributed.CancelledError, distributed.comm.CommClosedError):
            raise CrfkitError(f"lost the scheduler at {address}; start it again and rerun") from None
        except ImportError as error:
            raise CrfkitError(f"a worker lacks {error.name}; install the same crfkit and tasks on each") from None
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(name)


def _connect(address: str) -> Any:
    for logger in ("distributed", "distributed.client"):  # these log a traceback for each fault that we report
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        remedy = "give the address that `dask scheduler` prints, as tcp://HOST:8786"
        raise CrfkitError(f"no Dask scheduler answers at {address!r}; {remedy}") from None


class _Whole:
    """Hides a batch from Dask, which would search a list item by item for tasks."""

    def __init__(self, batch: list[Any]) -> None:
        self.batch = batch


def _work(name: str, whole: _Whole | None) -> Outcome[Any]:
    return distributed.get_worker().plugins[name].worker.run(whole.batch if whole else None), []
