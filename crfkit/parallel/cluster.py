"""`parallel.stream` on a Dask cluster. Its scheduler and workers need crfkit, but none of the user's files."""

import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from typing import Any

from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.parallel.batching import batches
from crfkit.parallel.worker import R, Reply, Start, T, Worker, in_order, pickle_batch

try:
    import distributed
except ImportError:
    raise CrfkitError("--scheduler needs Dask; install crfkit's cluster extra, or dask[distributed]") from None

CONNECT_SECONDS = 10
_BATCHES_PER_THREAD = 4
_MIN_WINDOW = 32  # batches under way, which leaves work for workers that join later


def stream(
    address: str, start: Start[T, R], items: Iterable[T], *, live: bool = False, size: Callable[[Any], int] = len
) -> Generator[R, None, None]:
    """Each batch's result, in order. The batches of a worker that dies are done again by the others."""
    plugin_name = f"crfkit-{uuid.uuid4().hex}"
    with _connect(address) as client:

        def futures() -> Iterator[Any]:
            yield client.submit(_work, plugin_name, None, pure=False)
            for batch in batches(items, size, live):
                yield client.submit(_work, plugin_name, pickle_batch(batch), pure=False)

        try:
            _check_scheduler(client, address)
            if not (threads := sum(client.nthreads().values())):
                warnings.warn(f"the scheduler at {address} has no workers yet; waiting", CrfkitWarning, stacklevel=2)
            client.register_plugin(_WorkerPlugin(pickle.dumps(start)), name=plugin_name)
            yield from in_order(futures(), max(_BATCHES_PER_THREAD * threads, _MIN_WINDOW))
        except distributed.KilledWorker:
            raise CrfkitError("every worker that took one batch died; give them more memory (--memory-limit)") from None
        except (distributed.CancelledError, distributed.comm.CommClosedError):
            raise CrfkitError(f"lost the scheduler at {address}; start it again and rerun") from None
        except ImportError as error:
            raise CrfkitError(f"a worker lacks {error.name}; install the same crfkit and tasks on each") from None
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(plugin_name)


class _WorkerPlugin(distributed.WorkerPlugin):
    """The scheduler hands a plugin to every worker, also to one that replaces a dead one."""

    def __init__(self, pickled_start: bytes) -> None:
        self.pickled_start = pickled_start

    def setup(self, worker: object) -> None:
        self.worker = Worker(self.pickled_start)


def _work(plugin_name: str, pickled_batch: bytes | None) -> Reply:
    return distributed.get_worker().plugins[plugin_name].worker.run(pickled_batch)


def _connect(address: str) -> Any:
    for logger in ("distributed", "distributed.client"):  # these log a traceback for each fault that we report
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        remedy = "give the address that `dask scheduler` prints, as tcp://HOST:8786"
        raise CrfkitError(f"no Dask scheduler answers at {address!r}; {remedy}") from None


def _check_scheduler(client: Any, address: str) -> None:
    """A scheduler unpickles each task, so it must be able to import this module too."""
    try:
        client.run_on_scheduler(_do_nothing)
    except (ImportError, AttributeError) as error:
        remedy = "install the same crfkit there as here"
        raise CrfkitError(f"the scheduler at {address} cannot import crfkit ({error}); {remedy}") from None


def _do_nothing() -> None:
    pass
