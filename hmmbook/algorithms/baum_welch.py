"""The M-step of Baum-Welch: from expected counts to probabilities."""

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints, brief_kernel, kernel

# Training takes no positive probability below this, so what it never saw stays possible.
FLOOR = 1e-30
# A smaller expected count has lost its digits to underflow, and is no evidence.
NO_EVIDENCE = 1e-250


def total_by_state(gamma: Floats) -> Floats:
    """Add up gamma over all steps. For few states this is far quicker than ``sum(axis=0)``."""
    return np.ones(len(gamma)) @ gamma


@brief_kernel
def all_have_evidence(gamma: Floats) -> bool:
    """Say whether every state gets some weight. The first few steps usually settle it."""
    for i in range(gamma.shape[1]):
        for t in range(len(gamma)):
            if gamma[t, i] > NO_EVIDENCE:
                break
        else:
            return False
    return True


@brief_kernel
def count_starts(gamma: Floats, bounds: Ints, counts: Floats) -> None:
    """Add gamma at the first steps to ``counts``: how often a sequence began in each state."""
    for s in range(len(bounds) - 1):
        if bounds[s] < bounds[s + 1]:
            for i in range(len(counts)):
                counts[i] += gamma[bounds[s], i]


@kernel
def count_emissions(gamma: Floats, rows: Ints, counts: Floats) -> None:
    """Add gamma to ``counts[row, i]``: how often state i emitted the value of that row.

    Missing steps add nothing if ``counts`` has no row for them.
    """
    for t in range(len(rows)):
        row = rows[t]
        if row < len(counts):
            for i in range(gamma.shape[1]):
                counts[row, i] += gamma[t, i]


@brief_kernel
def reestimate(counts: Floats, pseudocount: float, old: Floats) -> None:
    """Divide each row of ``counts`` by its total, in place.

    The zeros of the ``old`` probabilities stay, as does a row with no evidence.
    """
    for i in np.ndindex(counts.shape[:-1]):  # a vector is one row
        row, was = counts[i], old[i]
        total = 0.0
        for j in range(len(row)):
            if was[j] > 0:
                total += row[j] + pseudocount
        for j in range(len(row)):
            if was[j] > 0 and total > NO_EVIDENCE:
                row[j] = max((row[j] + pseudocount) / total, min(was[j], FLOOR))
            else:
                row[j] = was[j]
