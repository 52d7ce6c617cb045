"""Jobs on this computer's cores or on a Dask cluster, through joblib.

Each job has a process of its own, because a joblib worker that dies ends the whole pool, or makes Dask wait for ever.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from scene_reasoning.errors import SettingsError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def spread(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], workers: int, scheduler: str = ""
) -> Iterator[tuple[int, _Result | None]]:
    """Each job's index and result, as it ends. The result is None for a job whose process died."""
    if len(jobs) == 1 and not scheduler:
        yield 0, work(jobs[0])
        return
    with _cluster(scheduler) if scheduler else parallel_config("threading", n_jobs=workers):
        calls = (delayed(_alone)(index, work, job) for index, job in enumerate(jobs))
        yield from Parallel(return_as="generator_unordered", batch_size=1)(calls)


@contextmanager
def _cluster(scheduler: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError("--scheduler needs Dask: pip install distributed") from None
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client, parallel_config("dask"):
        # With only one worker, joblib would run the jobs in this process without saying so.
        if sum(client.nthreads().values()) < 2:
            raise SettingsError(f"The Dask cluster at {scheduler} needs at least two workers. Start them, or leave out --scheduler.")
        yield


def _alone(index: int, work: Callable[[Any], Any], job: Any) -> tuple[int, Any]:
    done = subprocess.run([sys.executable, "-m", __name__], input=pickle.dumps((work, job)), stdout=subprocess.PIPE, check=False)
    return index, None if done.returncode else pickle.loads(done.stdout)


def _serve() -> None:
    signal.signal(signal.SIGINT, lambda *_: sys.exit(130))
    # Whatever a library prints must not land in the result.
    with os.fdopen(os.dup(1), "wb") as result:
        os.dup2(2, 1)
        work, job = pickle.load(sys.stdin.buffer)
        pickle.dump(work(job), result)


if __name__ == "__main__":
    _serve()
