"""The one parallel map: in this process, on local cores, or on a Dask cluster."""

import logging
import pickle
import signal
import sys
import tempfile
import threading
import uuid
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gec.errors import InputError
from gec.process import WORKER_ENVIRONMENT, start_worker

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 30.0
_ITEMS_PER_WORKER = 3
_IDLE_SECONDS = 30

_log = logging.getLogger(__name__)
_thread = threading.local()
_executors: "weakref.WeakSet[Any]" = weakref.WeakSet()


@dataclass(frozen=True)
class Workers:
    """Where work runs: `jobs` local processes, or the cluster at `scheduler`.

    Without `jobs`, there is one process a core, up to `most`.
    """

    jobs: int | None = None
    scheduler: str | None = None
    most: int = sys.maxsize

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"the number of jobs must be at least 1, not {self.jobs}")

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield `function(item)` for each item, in order, reading only a few items ahead.

        Each item is one task, so make it a batch that is worth sending. `function` is pickled
        once and unpickled once in each worker. A cluster may run a task twice. An error, from
        `function` or from `items`, is raised as itself after the results that came before it.
        """
        if self.jobs == 1 and not self.scheduler:
            yield from map(function, items)
            return
        failures: list[Exception] = []
        rest = _until_failure(items, failures)
        first = list(islice(rest, 2))
        if len(first) < 2 or not (self.scheduler or self._processes() > 1):
            yield from map(function, chain(first, rest))
        else:
            with self._pool(function) as pool:
                yield from _in_order(pool, chain(first, rest))
        if failures:
            raise failures[0]

    def _processes(self) -> int:
        from joblib import cpu_count

        return self.jobs or min(cpu_count(), self.most)

    def _pool(self, function: Callable[..., Any]) -> Any:
        from joblib.externals.loky.backend.reduction import dumps

        pickled = bytes(dumps(function))
        if self.scheduler:
            return _cluster(pickled, self.scheduler)
        return _local(pickled, self._processes())


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Group `items` into lists of `size`, the last one shorter, to give to `Workers.map`."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def stop_workers() -> None:
    """End the local workers now. A process that exits would otherwise wait for their tasks."""
    for executor in list(_executors):
        executor.shutdown(kill_workers=True)


class _Pool(NamedTuple):
    size: int
    submit: Callable[[Any], Any]
    result: Callable[[Any], Any]


def _until_failure(items: Iterable[T], failures: list[Exception]) -> Iterator[T]:
    try:
        yield from items
    except Exception as error:
        failures.append(error)


def _in_order(pool: _Pool, items: Iterable[Any]) -> Iterator[Any]:
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(pool.submit(item))
            if len(pending) >= pool.size * _ITEMS_PER_WORKER:
                yield pool.result(pending.popleft())
        while pending:
            yield pool.result(pending.popleft())
    finally:
        for future in pending:
            with suppress(Exception):  # The pool itself may be what failed.
                future.cancel()


@contextmanager
def _local(pickled: bytes, processes: int) -> Iterator[_Pool]:
    """Use joblib's executor: `joblib.Parallel` would run ahead of a slow consumer without bound."""
    from joblib.externals.loky import get_reusable_executor

    executor = get_reusable_executor(
        processes, timeout=_IDLE_SECONDS, env=WORKER_ENVIRONMENT, initializer=start_worker
    )
    _executors.add(executor)
    # It replaces a worker that has grown by 300 MB, which loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    with tempfile.TemporaryDirectory(prefix="gec-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "function")
        path.write_bytes(pickled)

        def submit(item: Any) -> Any:
            with _ctrl_c_deferred():
                return executor.submit(_run, path, item)

        try:
            yield _Pool(processes, submit, lambda f: f.result())
        except (KeyboardInterrupt, SystemExit):
            stop_workers()
            raise
        except BrokenExecutor as error:
            raise InputError(
                "a worker process died, most likely for lack of memory; try fewer --jobs"
            ) from error


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A worker that starts in this block is deaf to Ctrl-C even before its initializer runs."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # Starting it inside the block would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _cluster(pickled: bytes, address: str) -> Iterator[_Pool]:
    with _connect(address) as client:
        import dask
        from distributed import KilledWorker

        # Scattered data is lost with its worker. The result of a task is made again.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            function = client.submit(bytes, pickled, key=f"function-{uuid.uuid4().hex}")

        def submit(item: Any) -> Any:
            # Inside a partial, Dask does not search the item for tasks and keys.
            return client.submit(partial(_run, item=item), function, pure=False)

        def result(future: Any) -> Any:
            while True:
                try:
                    return future.result(timeout=WORKER_SECONDS)
                except TimeoutError:
                    if future.done():
                        return future.result()
                    if not client.nthreads():
                        _log.warning("the Dask cluster at %s has no workers left; waiting", address)

        try:
            yield _Pool(max(1, sum(client.nthreads().values())), submit, result)
        except KilledWorker as error:
            raise InputError(
                f"one task killed several workers of {address}; give them more memory"
            ) from error
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise InputError(f"lost the connection to the Dask scheduler at {address}") from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask; in the checkout, pip install ".[dask]"'
        ) from error
    # The client logs a traceback for each failure that is raised here as a message.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({error}); start one with `dask scheduler`"
        ) from error
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        client.close()
        raise InputError(
            f"the Dask cluster has no workers; start some with `dask worker {address}`"
        ) from error
    try:
        client.run_on_scheduler(_is_installed)
        client.run(_is_installed)
    except Exception as error:  # A worker that cannot unpickle answers with a bare Exception.
        client.close()
        raise InputError(f"install gec on the Dask scheduler and each worker ({error})") from error
    return client


def _is_installed() -> bool:
    """Unpickling this function fails on a machine that lacks the package."""
    return True


def _run(function: Path | bytes, item: Any) -> Any:
    """Run one task. Each thread of a Dask worker has its own function, which may keep state."""
    if not hasattr(_thread, "load"):
        _thread.load = lru_cache(maxsize=2)(_load)  # Two, as one map can feed another.
    return _thread.load(function)(item)


def _load(function: Path | bytes) -> Callable[[Any], Any]:
    from threadpoolctl import threadpool_limits

    loaded = pickle.loads(function if isinstance(function, bytes) else function.read_bytes())
    threadpool_limits(1)
    return loaded
