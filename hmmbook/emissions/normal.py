"""The arithmetic of normal distributions. Points are T x D, with NaN for a missing entry."""

from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

from hmmbook.algorithms.baum_welch import total_by_state
from hmmbook.algorithms.compiling import Floats, kernel, sized, summing_kernel

BLOCK = 512  # steps that stay in the cache while every state goes over them
RELATIVE_FLOOR = 1e-12
# A covariance matrix that is flatter than this in some direction cannot be inverted accurately.
FLATTEST = 1e-10


def is_covariance(matrix: Floats) -> bool:
    """Say whether a matrix is symmetric and positive definite, whatever its units."""
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    spread = np.sqrt(np.diag(matrix))
    return bool((np.abs(matrix - matrix.T) <= 1e-9 * np.outer(spread, spread)).all())


def _patterns(points: Floats) -> Iterator[tuple[Any, Any]]:
    """Yield each pattern of seen entries, with the steps that have it."""
    patterns, which, counts = np.unique(
        ~np.isnan(points), axis=0, return_inverse=True, return_counts=True
    )
    steps = np.split(np.argsort(which.ravel(), kind="stable"), np.cumsum(counts)[:-1])
    return zip(patterns, steps, strict=True)


@kernel
def _fill_log_densities(
    dims: Sized, points: Floats, means: Floats, whiteners: Floats, peaks: Floats, table: Floats
) -> None:
    for t in range(len(points)):
        for i in range(len(means)):
            distance = 0.0
            for d in range(len(dims)):
                z = 0.0
                for e in range(d + 1):
                    z += whiteners[i, d, e] * (points[t, e] - means[i, e])
                distance += z * z
            table[t, i] = peaks[i] - 0.5 * distance


def log_densities(points: Floats, means: Floats, covariances: Floats) -> Floats:
    """Return T x N log-densities, each over the entries of its step that were seen."""
    table = np.empty((len(points), len(means)))
    n_dims = points.shape[1]
    if np.isnan(points).any():
        for seen, steps in _patterns(points):
            marginal = means[:, seen], covariances[:, seen][:, :, seen]
            table[steps] = log_densities(points[steps][:, seen], *marginal) if seen.any() else 0.0
        return table

    roots = np.linalg.cholesky(covariances)
    spreads = np.diagonal(roots, axis1=1, axis2=2)
    peaks = -np.log(spreads).sum(axis=1) - 0.5 * n_dims * np.log(2 * np.pi)
    # Inverting in units of each measurement keeps large units from swamping small ones.
    whiteners = np.linalg.inv(roots / spreads[:, :, None]) / spreads[:, None, :]
    arrays = map(np.ascontiguousarray, (points, means, whiteners, peaks))
    _fill_log_densities(sized(n_dims), *arrays, table)  # type: ignore[call-arg]
    return table


@summing_kernel
def _add_moments(
    dims: Sized,
    points: Floats,
    weights: Floats,
    centers: Floats,
    totals: Floats,
    first: Floats,
    second: Floats,
) -> None:
    """Add up each state's weighted sums of 1, of (x - center) and of its outer product."""
    n, n_dims = len(centers), len(dims)
    for start in range(0, len(points), BLOCK):
        x, w = points[start : start + BLOCK], weights[start : start + BLOCK]
        for i in range(n):
            for d in range(n_dims):
                for e in range(d + 1):
                    total = linear = square = 0.0
                    for t in range(len(x)):
                        weighted = w[t, i] * (x[t, d] - centers[i, d])
                        total += w[t, i]
                        linear += weighted
                        square += weighted * (x[t, e] - centers[i, e])
                    second[i, e, d] = second[i, d, e] = second[i, d, e] + square
                first[i, d] += linear
            totals[i, 0] += total


def _complete_fit(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Measure spread around a first estimate of the mean, so that no offset costs digits."""
    points, weights = np.ascontiguousarray(points), np.ascontiguousarray(weights)
    rough = weights.T @ points / total_by_state(weights)[:, None]
    n, n_dims = rough.shape
    totals, first, second = np.zeros((n, 1)), np.zeros((n, n_dims)), np.zeros((n, n_dims, n_dims))
    _add_moments(sized(n_dims), points, weights, rough, totals, first, second)
    error = first / totals
    means = rough + error
    rounding = (means - rough) - error
    covariances = second / totals[:, :, None] - _outer(error) + _outer(rounding)
    return means, covariances


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None, :]


def weighted_fit(
    points: Floats, weights: Floats, old: tuple[Floats, Floats] | None
) -> tuple[Floats, Floats]:
    """Return each state's weighted mean and covariance.

    A missing entry counts as what the ``old`` parameters expect from the rest of its step, and
    the doubt that remains about it is added to the covariance.
    """
    if not np.isnan(points).any():
        return _complete_fit(points, weights)
    if old is None:
        filled = np.where(np.isnan(points), np.nanmean(points, axis=0), points)
        return _complete_fit(filled, weights)

    means, covariances = np.empty_like(old[0]), np.zeros_like(old[1])
    gaps = [(seen, steps) for seen, steps in _patterns(points) if not seen.all()]
    for i, (mean, covariance) in enumerate(zip(*old, strict=True)):
        filled, doubt = points.copy(), np.zeros_like(covariance)
        for seen, steps in gaps:
            across = covariance[np.ix_(seen, ~seen)]
            slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], across)
            expected = mean[~seen] + (points[np.ix_(steps, seen)] - mean[seen]) @ slopes
            filled[np.ix_(steps, ~seen)] = expected
            unseen = np.ix_(~seen, ~seen)
            doubt[unseen] += weights[steps, i].sum() * (covariance[unseen] - across.T @ slopes)
        means[i : i + 1], covariances[i : i + 1] = _complete_fit(filled, weights[:, i : i + 1])
        covariances[i] += (doubt + doubt.T) / 2 / weights[:, i].sum()
    return means, covariances


def variance_floor(points: Floats, totals: Floats, means: Floats, covariances: Floats) -> Floats:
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
    return np.maximum(floor, 1e-300)


def hold_above(covariances: Floats, floor: Floats, old: Floats | None) -> tuple[Floats, Any]:
    """Raise the variance to the floor in any direction where it is lower, and say in which states.

    The floor is never above the ``old`` variance. The old parameters thus stay among the
    candidates, and so the update cannot lower the likelihood.
    """
    # In these units every state's diagonal is at most 1, and its floor is FLATTEST.
    spreads = np.sqrt(np.maximum(np.diagonal(covariances, axis1=1, axis2=2), floor / FLATTEST))
    units = _outer(spreads)
    variances, directions = np.linalg.eigh(covariances / units)
    held = variances[:, 0] < FLATTEST
    for i in np.flatnonzero(held):
        least = FLATTEST
        if old is not None:
            least = min(least, 1 / np.linalg.eigvalsh(np.linalg.inv(old[i]) * units[i])[-1])
        raised = directions[i] * np.maximum(variances[i], least) @ directions[i].T
        covariances[i] = (raised + raised.T) / 2 * units[i]
    return covariances, held
