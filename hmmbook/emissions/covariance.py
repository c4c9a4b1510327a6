"""Factor covariance matrices, and keep them from shrinking until they have no factor."""

from typing import Any

import numpy as np
from numpy import zeros

from hmmbook.algorithms.baum_welch import total_by_state
from hmmbook.algorithms.compiling import Floats, brief_kernel, scratch

RELATIVE_FLOOR = 1e-12
LEAST = 1e-300
# A covariance matrix that is flatter than this in some direction cannot be inverted accurately.
FLATTEST = 1e-10


@brief_kernel
def _cholesky(covariances: Floats, less: Floats, roots: Floats) -> int:
    """Fill the lower triangles of ``roots`` so that ``root @ root.T`` is each covariance.

    Variance d first has ``less[d]`` taken from it.
    Return the first state whose matrix is not symmetric and positive definite, or else -1.
    """
    for i in range(len(covariances)):
        matrix, root = covariances[i], roots[i]
        for d in range(len(matrix)):
            for e in range(d + 1):
                rest = matrix[d, e] - (less[d] if e == d else 0.0)
                for k in range(e):
                    rest -= root[d, k] * root[e, k]
                root[d, e] = np.sqrt(rest) if e == d else rest / root[e, e]
                unit = np.sqrt(matrix[d, d]) * np.sqrt(matrix[e, e])
                if abs(matrix[d, e] - matrix[e, d]) > 1e-9 * unit:
                    return i
            if not root[d, d] > 0:
                return i
    return -1


def square_roots(covariances: Floats) -> Floats:
    """Return each state's Cholesky factor, which in one dimension is its standard deviation."""
    roots = zeros(covariances.shape)
    if (state := _cholesky(covariances, zeros(covariances.shape[1]), roots)) >= 0:
        matrix = covariances[state]
        if matrix.size == 1:
            raise ValueError(
                f"covariances[{state}] is {matrix.item():g}. A variance must be positive."
            )
        raise ValueError(
            f"covariances[{state}] is {matrix.tolist()}. A covariance matrix must be "
            "symmetric and positive definite."
        )
    return roots


def hold_at_floor(
    points: Floats, weights: Floats, means: Floats, covariances: Floats, old: Floats | None
) -> tuple[Floats, tuple[int, ...]]:
    """Raise any ``covariances`` that are too small, in place: a state may settle on one value.

    Return every state's Cholesky factor, and the states that were raised.
    """
    roots = zeros(covariances.shape)
    if _factor_if_far_above_floor(means, covariances, roots):
        return roots, ()  # as nearly always, so the true floor need not be worked out
    floor = _floor(points.reshape(len(points), -1), total_by_state(weights), means, covariances)
    held = _hold_above(covariances, floor, old)
    return square_roots(covariances), tuple(np.flatnonzero(held).tolist())


@brief_kernel
def _factor_if_far_above_floor(means: Floats, covariances: Floats, roots: Floats) -> bool:
    """Fill ``roots`` if the variances can spare more than any floor, and say whether they can.

    Floors are shares of a mean square.
    """
    n_dims = means.shape[1]
    highest_floor, nothing = scratch(n_dims), scratch(n_dims)
    for d in range(n_dims):
        mean_square = 0.0
        for i in range(len(means)):
            mean_square = max(mean_square, covariances[i, d, d] + means[i, d] ** 2)
        highest_floor[d], nothing[d] = 2 * max(FLATTEST * mean_square, LEAST), 0.0
    is_far_above = _cholesky(covariances, highest_floor, roots) < 0
    return is_far_above and _cholesky(covariances, nothing, roots) < 0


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
