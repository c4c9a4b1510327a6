"""Bring likelihoods of any size into the range that the recursions work in."""

from collections.abc import Sized

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints, brief_kernel, kernel

# The exp of anything lower would underflow, which is slow and which NumPy may report.
LOG_UNDERFLOW = -708.0


@kernel
def _shift(log_table: Floats, row: int, n: int) -> float:
    """Return the row's largest entry, or 0 if no state can emit that value."""
    largest = -np.inf
    for j in range(n):
        largest = log_table[row, j] if log_table[row, j] > largest else largest
    return largest if largest > -np.inf else 0.0


@brief_kernel
def subtract_row_maxima(
    states: Sized, log_table: Floats, rows: Ints, bounds: Ints, removed: Floats, least: float
) -> None:
    """Shift each row, in place, so that its best state has log-likelihood 0.

    A density can be 1e6 or 1e-900, but only its ratio between states affects inference.
    ``removed`` receives what must be added back to each sequence's log-likelihood.
    An entry that ends up below ``least`` becomes -inf.
    """
    for s in range(len(removed)):
        total = 0.0
        for t in range(bounds[s], bounds[s + 1]):
            total += _shift(log_table, rows[t], len(states))
        removed[s] = total

    for row in range(len(log_table)):
        shift = _shift(log_table, row, len(states))
        for j in range(len(states)):
            shifted = log_table[row, j] - shift
            log_table[row, j] = -np.inf if shifted < least else shifted


@kernel
def normalize_rows(trellis: Floats) -> None:
    """Make each row sum to 1, in place."""
    for t in range(len(trellis)):
        total = 0.0
        for j in range(trellis.shape[1]):
            total += trellis[t, j]
        for j in range(trellis.shape[1]):
            trellis[t, j] /= total
