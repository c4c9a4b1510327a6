"""Weighted means and covariances. Points are T x D, with NaN for a missing entry."""

from collections.abc import Sized

import numpy as np
from numpy import empty

from hmmbook.algorithms.compiling import Floats, kernel, scratch, sized, summing_kernel
from hmmbook.emissions.normal import BLOCK, Normals, patterns
from hmmbook.measurements import is_complete


@summing_kernel
def _add_moments(
    dims: Sized,
    points: Floats,
    weights: Floats,
    centers: Floats,
    totals: Floats,
    first: Floats,
    second: Floats,
    x: Floats,
) -> None:
    """Add up each state's weights, and its weighted sums of (x - center) and of its outer product.

    Each block of steps is copied to ``x``, D x BLOCK, where the numbers to be summed lie side by
    side and can be taken several at once.
    """
    n_dims, w = len(dims), scratch(BLOCK)
    for start in range(0, len(points), BLOCK):
        block, block_weights = points[start : start + BLOCK], weights[start : start + BLOCK]
        for d in range(n_dims):
            for t in range(len(block)):
                x[d, t] = block[t, d]
        for i in range(len(centers)):
            for t in range(len(block)):
                w[t] = block_weights[t, i]
            for d in range(n_dims):
                for e in range(d + 1):
                    total = linear = square = 0.0
                    for t in range(len(block)):
                        weighted = w[t] * (x[d, t] - centers[i, d])
                        total += w[t]
                        linear += weighted
                        square += weighted * (x[e, t] - centers[i, e])
                    second[i, e, d] = second[i, d, e] = second[i, d, e] + square
                first[i, d] += linear
            totals[i] += total


@kernel
def _fit_around(
    dims: Sized,
    points: Floats,
    weights: Floats,
    guess: Floats,
    means: Floats,
    covariances: Floats,
    room: Floats,
) -> bool:
    """Fill in the ``means`` and ``covariances``, measuring from a ``guess`` at the means.

    Say whether every guess was within a standard deviation. A worse one costs digits.
    """
    n, n_dims = len(means), len(dims)
    totals, error, rounding = scratch(n), scratch(n_dims), scratch(n_dims)
    for i in range(n):
        totals[i] = 0.0
    means.fill(0.0)
    covariances.fill(0.0)
    points = points.reshape(len(points), n_dims)  # they may be flat if D is 1
    _add_moments(dims, points, weights, guess, totals, means, covariances, room)

    was_near = True
    for i in range(n):
        for d in range(n_dims):
            error[d] = means[i, d] / totals[i]
            means[i, d] = guess[i, d] + error[d]
            rounding[d] = (means[i, d] - guess[i, d]) - error[d]
        for d in range(n_dims):
            for e in range(n_dims):
                around_guess = covariances[i, d, e] / totals[i]
                covariances[i, d, e] = (
                    around_guess - error[d] * error[e] + rounding[d] * rounding[e]
                )
            was_near &= error[d] ** 2 <= covariances[i, d, d] < np.inf
    return was_near


def complete_fit(points: Floats, weights: Floats, guess: Floats) -> tuple[Floats, Floats]:
    """Return each state's weighted mean and covariance, from points that lack no entry."""
    n, n_dims = guess.shape
    means, covariances = empty((n, n_dims)), empty((n, n_dims, n_dims))
    dims, room = sized(n_dims), empty((n_dims, BLOCK))
    if not _fit_around(dims, points, weights, guess, means, covariances, room):
        # The first pass only finds a better guess.
        _fit_around(dims, points, weights, np.zeros_like(guess), means, covariances, room)
        _fit_around(dims, points, weights, means.copy(), means, covariances, room)
    return means, covariances


def weighted_fit(points: Floats, weights: Floats, old: Normals | None) -> tuple[Floats, Floats]:
    """Return each state's weighted mean and covariance.

    A missing entry counts as what the ``old`` parameters expect from the rest of its step, and
    the doubt that remains about it is added to the covariance.
    """
    if old is None:
        if not is_complete(points):
            points = np.where(np.isnan(points), np.nanmean(points, axis=0), points)
        return complete_fit(points, weights, np.zeros((weights.shape[1], points.shape[1])))
    if is_complete(points):
        return complete_fit(points, weights, old.means)

    means, covariances = np.empty_like(old.means), np.zeros_like(old.covariances)
    gaps = [(seen, steps) for seen, steps in patterns(points) if not seen.all()]
    for i, (mean, covariance) in enumerate(zip(old.means, old.covariances, strict=True)):
        filled, doubt = points.copy(), np.zeros_like(covariance)
        for seen, steps in gaps:
            across = covariance[np.ix_(seen, ~seen)]
            slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], across)
            expected = mean[~seen] + (points[np.ix_(steps, seen)] - mean[seen]) @ slopes
            filled[np.ix_(steps, ~seen)] = expected
            unseen = np.ix_(~seen, ~seen)
            doubt[unseen] += weights[steps, i].sum() * (covariance[unseen] - across.T @ slopes)
        own = weights[:, i : i + 1].copy()
        means[i : i + 1], covariances[i : i + 1] = complete_fit(filled, own, old.means[i : i + 1])
        covariances[i] += (doubt + doubt.T) / 2 / weights[:, i].sum()
    return means, covariances
