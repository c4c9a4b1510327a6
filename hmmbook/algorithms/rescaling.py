"""Bring likelihoods of any size into the range that the recursions work in."""

from collections.abc import Sized

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints, brief_kernel, kernel

# The exp of anything lower would underflow, which is slow and which NumPy may report.
LOG_UNDERFLOW = -708.0
# NumPy's exp takes several numbers at once, which repays the call on more cells than this.
SMALL_TABLE = 100


@kernel
def _shift(log_table: Floats, row: int, n: int) -> float:
    """Return the row's largest entry, or 0 if no state can emit that value."""
    largest = -np.inf
    for j in range(n):
        largest = log_table[row, j] if log_table[row, j] > largest else largest
    return largest if largest > -np.inf else 0.0


@brief_kernel
def shift_rows(
    states: Sized, table: Floats, rows: Ints, bounds: Ints, removed: Floats, logs: bool
) -> bool:
    """Shift each row of logs, in place, so that its best state has log-likelihood 0.

    A density can be 1e6 or 1e-900, but only its ratio between states affects inference.
    ``removed`` receives what must be added back to each sequence's log-likelihood.
    Unless ``logs`` are wanted, take the exp of a small table, or return True to ask for NumPy's.
    """
    for s in range(len(removed)):
        total = 0.0
        for t in range(bounds[s], bounds[s + 1]):
            total += _shift(table, rows[t], len(states))
        removed[s] = total

    least = -np.inf if logs else LOG_UNDERFLOW
    for row in range(len(table)):
        shift = _shift(table, row, len(states))
        for j in range(len(states)):
            shifted = table[row, j] - shift
            table[row, j] = -np.inf if shifted < least else shifted

    if logs or table.size > SMALL_TABLE:
        return not logs
    for row in range(len(table)):
        for j in range(len(states)):
            table[row, j] = np.exp(table[row, j]) if table[row, j] else 1.0
    return False


@kernel
def normalize_rows(trellis: Floats) -> None:
    """Make each row sum to 1, in place."""
    for t in range(len(trellis)):
        total = 0.0
        for j in range(trellis.shape[1]):
            total += trellis[t, j]
        for j in range(trellis.shape[1]):
            trellis[t, j] /= total
