"""The wall clock around work that a device does later."""

import statistics
import time
from collections.abc import Callable

Call = Callable[[], object]


def batch_seconds(work: Call, finish: Call, calls: int) -> float:
    """For each of so many calls, which end with one finish."""
    start = time.perf_counter()
    for _ in range(calls):
        work()
    finish()
    return (time.perf_counter() - start) / calls


def median_seconds(
    work: Call, finish: Call, *, warm_up: int, calls: int | Callable[[float], int], rounds: int = 5
) -> float:
    """For each call, over several batches that follow `warm_up` calls.

    `calls` is the size of a batch, or a function that gives it from the seconds of a call. A second warm-up
    then measures those.
    """
    batch_seconds(work, finish, warm_up)
    size = calls if isinstance(calls, int) else calls(batch_seconds(work, finish, warm_up))
    return statistics.median(batch_seconds(work, finish, size) for _ in range(rounds))
