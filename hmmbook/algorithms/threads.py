"""Share a long list of sequences among the processor's cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints

MAX_THREADS = 4
CELLS_PER_THREAD = 200_000  # less of a trellis than this does not repay waking a thread


def in_shares(
    work: Callable[..., None], arguments: tuple[Any, ...], bounds: Ints, scores: Floats, cells: int
) -> None:
    """Call ``work(*arguments, bounds, scores)`` with neighboring sequences on each thread.

    No sequence depends on another, so the answer is the same to the last bit on any machine.
    """
    if cells < 2 * CELLS_PER_THREAD or len(scores) == 1:
        return work(*arguments, bounds, scores)
    n_threads = min(MAX_THREADS, os.cpu_count() or 1, cells // CELLS_PER_THREAD)
    cuts = np.searchsorted(bounds, np.arange(1, n_threads) * bounds[-1] // n_threads).tolist()
    edges = sorted({0, *cuts, len(bounds) - 1})
    running = []
    for start, stop in pairwise(edges[1:]):
        share = bounds[start : stop + 1], scores[start:stop]
        running.append(_pool(os.getpid()).submit(work, *arguments, *share))
    work(*arguments, bounds[: edges[1] + 1], scores[: edges[1]])
    for future in running:
        future.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keep threads for the next call. A forked process inherits none, so it gets its own pool."""
    return ThreadPoolExecutor(MAX_THREADS - 1, "hmmbook")
