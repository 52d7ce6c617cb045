"""Jobs on this computer's cores or on a Dask cluster, through joblib."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config

from scene_reasoning.errors import SettingsError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def spread(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], workers: int, scheduler: str = ""
) -> Iterator[tuple[int, _Result | None]]:
    """Each job's index and result, as it ends. The result is None for a job that kills its process."""
    waiting = dict(enumerate(jobs))

    def numbered(index: int, job: _Job) -> tuple[int, _Result]:
        return index, work(job)

    def attempt(indices: Sequence[int], count: int) -> Iterator[tuple[int, _Result]]:
        calls = [delayed(numbered)(index, waiting[index]) for index in indices]
        for index, result in Parallel(count, return_as="generator_unordered", batch_size=1)(calls):
            del waiting[index]
            yield index, result

    with _backend(scheduler) as death:
        try:
            yield from attempt(list(waiting), -1 if scheduler else min(workers, len(jobs)))
        except death:
            # One death ends the whole pool and does not say whose it was, so the rest run alone. With a count of 1 that would be here.
            for index in list(waiting):
                try:
                    yield from attempt([index], 2)
                except death:
                    yield index, None


@contextmanager
def _backend(scheduler: str) -> Iterator[type[Exception]]:
    """Gives the error that tells of a worker's death."""
    if not scheduler:
        yield BrokenProcessPool
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SettingsError("--scheduler needs Dask: pip install distributed") from None
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client, parallel_config(backend="dask"):
        yield KilledWorker
