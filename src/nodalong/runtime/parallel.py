"""Running independent tasks on this machine's cores, or on a Dask cluster."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from threadpoolctl import ThreadpoolController

from nodalong.core.errors import DeviceError, InputError, MissingExtraError

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_S = 8


def run_all(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    ordered: bool = True,
) -> Iterator[Result]:
    """Results in the order of the tasks, wherever they ran. `jobs` is every core by default.

    Without `ordered`, each result comes as soon as it is ready.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, and not {jobs}")
    if scheduler:
        return _on_cluster(function, tasks, scheduler, ordered)
    if jobs == 1 or len(tasks) < 2:
        return _here(function, tasks)
    from joblib import Parallel, cpu_count, delayed

    from nodalong.runtime.forking import can_fork, in_forks

    jobs = min(jobs or cpu_count(), len(tasks))
    if jobs == 1:
        return _here(function, tasks)
    if can_fork():  # It saves a third of a second in each worker.
        return in_forks(function, tasks, jobs, ordered)
    # joblib's workers need no `if __name__ == "__main__"` in a user's script, and use one thread.
    returned = "generator" if ordered else "generator_unordered"
    pool = Parallel(jobs, return_as=returned)
    work = delayed(partial(_in_worker, os.getpid(), function))
    results: Iterator[Result] = pool(map(work, tasks))
    return results


def _in_worker(parent: int, function: Callable[[Task], Result], task: Task) -> Result:
    _end_with(parent)
    return function(task)


@cache
def _end_with(parent: int) -> None:
    """If their parent is killed, joblib's workers go on with their tasks, and then stay."""

    def follow() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.getppid() == parent:  # Not where joblib runs the task in the caller, or on a cluster.
        threading.Thread(target=follow, daemon=True).start()


def _here(function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """With one BLAS thread, as in a worker. On products this small, more only spin."""
    blas = ThreadpoolController().select(user_api="blas")
    for task in tasks:
        with blas.limit(limits=1):
            result = function(task)
        yield result


def _on_cluster(
    function: Callable[[Task], Result], tasks: Sequence[Task], address: str, ordered: bool
) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise MissingExtraError("--scheduler", "cluster") from error
    try:
        client = Client(address, timeout=_CONNECT_S)
    except ValueError as error:
        raise InputError(
            f"{address} is not a scheduler's address, such as tcp://HOST:8786"
        ) from error
    except OSError as error:
        raise DeviceError(f"no Dask scheduler answers at {address}") from error
    with client:
        _check_cluster(client, address)
        futures = client.map(function, tasks, pure=False)[::-1]
        try:
            if not ordered:
                waiting, futures = as_completed(futures), []
                yield from (future.result() for future in waiting)
            while futures:
                yield futures.pop().result()
        except CancelledError as error:
            raise DeviceError(f"the Dask scheduler at {address} was lost. Run it again.") from error
        except KilledWorker as error:
            raise DeviceError(f"workers at {address} keep dying. Their logs say why.") from error


def _check_cluster(client: "Client", address: str) -> None:
    """A worker that cannot import a task dies, and Dask waits for another without a word."""

    def installed() -> bool:  # A nested function is sent whole, so it runs without nodalong.
        return find_spec("nodalong") is not None

    workers = client.run(installed, on_error="ignore")  # One may just have died.
    found = {"the scheduler": client.run_on_scheduler(installed), **workers}
    if lacking := [name for name, present in found.items() if not present]:
        raise DeviceError(f"nodalong is not installed on {', '.join(lacking)}. Install it there.")
    if not workers:
        log.warning("Waiting for a worker. Start one with `dask worker %s`.", address)
