"""Share a long list of sequences among the processor's cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints

MAX_THREADS = 4
CELLS_PER_THREAD = 200_000  # less of a trellis than this does not repay waking a thread


def in_shares(work: Callable[[Ints], Floats], bounds: Ints, n_states: int) -> Floats:
    """Return ``work(bounds)``, one number per sequence, with neighboring sequences on each thread.

    No sequence depends on another, so the answer is the same to the last bit on any machine.
    """
    if len(bounds) <= 2 or (cells := int(bounds[-1]) * n_states) < 2 * CELLS_PER_THREAD:
        return work(bounds)
    n_threads = min(MAX_THREADS, os.cpu_count() or 1, cells // CELLS_PER_THREAD)
    cuts = np.searchsorted(bounds, np.arange(1, n_threads) * bounds[-1] // n_threads).tolist()
    edges = sorted({0, *cuts, len(bounds) - 1})
    first, *others = (bounds[start : stop + 1] for start, stop in pairwise(edges))
    running = _pool(os.getpid()).map(work, others)
    return np.concatenate([work(first), *running])


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keep threads for the next call. A forked process inherits none, so it gets its own pool."""
    return ThreadPoolExecutor(MAX_THREADS - 1, "hmmbook")
