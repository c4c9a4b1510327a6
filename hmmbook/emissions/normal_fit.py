"""Weighted means and covariances. Points are T x D, with NaN for a missing entry."""

from collections.abc import Sized

import numpy as np

from hmmbook.algorithms.compiling import Floats, kernel, scratch, sized, summing_kernel
from hmmbook.emissions.normal import BLOCK, patterns
from hmmbook.sequences import is_complete


@summing_kernel
def _add_moments(
    dims: Sized, points: Floats, weights: Floats, centers: Floats, first: Floats, second: Floats
) -> None:
    """Add up each state's weighted sums of (x - center) and of its outer product.

    The last column of ``first`` receives the total weight.
    """
    n_dims = len(dims)
    for start in range(0, len(points), BLOCK):
        x, w = points[start : start + BLOCK], weights[start : start + BLOCK]
        for i in range(len(centers)):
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
            first[i, n_dims] += total


@kernel
def _fit_around(
    dims: Sized, points: Floats, weights: Floats, means: Floats, covariances: Floats, sums: Floats
) -> bool:
    """Correct a guess at the ``means``, and fill in the ``covariances``.

    Say whether every guess was within a standard deviation. A worse one costs digits.
    """
    n_dims = len(dims)
    sums.fill(0.0)
    covariances.fill(0.0)
    _add_moments(dims, points, weights, means, sums, covariances)

    error, rounding = scratch(n_dims), scratch(n_dims)
    was_near = True
    for i in range(len(means)):
        total = sums[i, n_dims]
        for d in range(n_dims):
            guess, error[d] = means[i, d], sums[i, d] / total
            means[i, d] = guess + error[d]
            rounding[d] = (means[i, d] - guess) - error[d]
        for d in range(n_dims):
            for e in range(n_dims):
                around_guess = covariances[i, d, e] / total
                covariances[i, d, e] = (
                    around_guess - error[d] * error[e] + rounding[d] * rounding[e]
                )
            was_near &= error[d] ** 2 <= covariances[i, d, d] < np.inf
    return was_near


def _complete_fit(
    points: Floats, weights: Floats, guess: Floats | None = None
) -> tuple[Floats, Floats]:
    """Measure spread around a good guess at the means, so that no offset costs digits."""
    n, n_dims = weights.shape[1], points.shape[1]
    means = np.empty((n, n_dims)) if guess is None else guess.copy()
    covariances, sums = np.empty((n, n_dims, n_dims)), np.empty((n, n_dims + 1))
    arguments = sized(n_dims), points, weights, means, covariances, sums
    if guess is None or not _fit_around(*arguments):
        means.fill(0.0)
        _fit_around(*arguments)  # only to get a guess
        _fit_around(*arguments)
    return means, covariances


def weighted_fit(
    points: Floats, weights: Floats, old: tuple[Floats, Floats] | None
) -> tuple[Floats, Floats]:
    """Return each state's weighted mean and covariance.

    A missing entry counts as what the ``old`` parameters expect from the rest of its step, and
    the doubt that remains about it is added to the covariance.
    """
    if is_complete(points):
        return _complete_fit(points, weights, old[0] if old else None)
    if old is None:
        filled = np.where(np.isnan(points), np.nanmean(points, axis=0), points)
        return _complete_fit(filled, weights)

    means, covariances = np.empty_like(old[0]), np.zeros_like(old[1])
    gaps = [(seen, steps) for seen, steps in patterns(points) if not seen.all()]
    for i, (mean, covariance) in enumerate(zip(*old, strict=True)):
        filled, doubt = points.copy(), np.zeros_like(covariance)
        for seen, steps in gaps:
            across = covariance[np.ix_(seen, ~seen)]
            slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], across)
            expected = mean[~seen] + (points[np.ix_(steps, seen)] - mean[seen]) @ slopes
            filled[np.ix_(steps, ~seen)] = expected
            unseen = np.ix_(~seen, ~seen)
            doubt[unseen] += weights[steps, i].sum() * (covariance[unseen] - across.T @ slopes)
        own = weights[:, i : i + 1].copy()
        means[i : i + 1], covariances[i : i + 1] = _complete_fit(filled, own)
        covariances[i] += (doubt + doubt.T) / 2 / weights[:, i].sum()
    return means, covariances
