"""Keep a state that settles on one value, or on one line, from shrinking without end."""

from typing import Any

import numpy as np

from hmmbook.algorithms.baum_welch import total_by_state
from hmmbook.algorithms.compiling import Floats, brief_kernel
from hmmbook.emissions.normal import cholesky

RELATIVE_FLOOR = 1e-12
LEAST = 1e-300
# A covariance matrix that is flatter than this in some direction cannot be inverted accurately.
FLATTEST = 1e-10


def hold_at_floor(
    points: Floats, weights: Floats, means: Floats, covariances: Floats, old: Floats | None
) -> tuple[int, ...]:
    """Raise any ``covariances`` that are too small, in place, and return their states."""
    lowered = covariances.copy()
    _subtract_highest_floor(means, lowered)
    if cholesky(lowered, np.empty(lowered.shape)) < 0:
        return ()  # as nearly always, so the true floor need not be worked out
    floor = _floor(points, total_by_state(weights), means, covariances)
    return tuple(np.flatnonzero(_hold_above(covariances, floor, old)).tolist())


@brief_kernel
def _subtract_highest_floor(means: Floats, covariances: Floats) -> None:
    """Take from each variance more than any floor can be. Floors are shares of a mean square."""
    for d in range(means.shape[1]):
        mean_square = 0.0
        for i in range(len(means)):
            mean_square = max(mean_square, covariances[i, d, d] + means[i, d] ** 2)
        for i in range(len(means)):
            covariances[i, d, d] -= 2 * max(FLATTEST * mean_square, LEAST)


def _floor(points: Floats, totals: Floats, means: Floats, covariances: Floats) -> Floats:
    """Return the least variance that a state may have, for each dimension."""
    shares = totals / totals.sum()
    middle = means[0] + shares @ (means - means[0])
    variance = shares @ (np.diagonal(covariances, axis1=1, axis2=2) + (means - middle) ** 2)
    is_constant = variance <= np.spacing(middle) ** 2
    floor = RELATIVE_FLOOR * np.where(is_constant, np.where(middle == 0, 1.0, middle**2), variance)

    # One far outlier inflates the variance, but not the usual gap between neighboring values.
    for d, column in enumerate(points[:: len(points) // 1000 + 1].T):
        gaps = np.diff(np.unique(column[~np.isnan(column)]))
        if len(gaps):
            floor[d] = min(floor[d], (np.sort(gaps)[(len(gaps) - 1) // 2] / 100) ** 2)
    return np.maximum(floor, LEAST)


def _hold_above(covariances: Floats, floor: Floats, old: Floats | None) -> Any:
    """Raise the variance to the floor in any direction where it is lower, and say in which states.

    The floor is never above the ``old`` variance. The old parameters thus stay among the
    candidates, and so the update cannot lower the likelihood.
    """
    # In these units every state's diagonal is at most 1, and its floor is FLATTEST.
    spreads = np.sqrt(np.maximum(np.diagonal(covariances, axis1=1, axis2=2), floor / FLATTEST))
    units = spreads[:, :, None] * spreads[:, None, :]
    variances, directions = np.linalg.eigh(covariances / units)
    held = variances[:, 0] < FLATTEST
    for i in np.flatnonzero(held):
        least = FLATTEST
        if old is not None:
            least = min(least, 1 / np.linalg.eigvalsh(np.linalg.inv(old[i]) * units[i])[-1])
        raised = directions[i] * np.maximum(variances[i], least) @ directions[i].T
        covariances[i] = (raised + raised.T) / 2 * units[i]
    return held
