"""Weighted means and covariances. Points are T x D, with NaN for a missing entry."""

import numpy as np

from hmmbook.algorithms.compiling import Floats, sized
from hmmbook.emissions.moments import fit_around
from hmmbook.emissions.normal import Normals, patterns
from hmmbook.measurements import is_complete


def _complete_fit(points: Floats, weights: Floats, guess: Floats) -> tuple[Floats, Floats]:
    """Measure spread around a good guess at the means, so that no offset costs digits."""
    n, n_dims = guess.shape
    means, covariances = np.empty((n, n_dims)), np.empty((n, n_dims, n_dims))
    data = sized(n_dims), points, weights
    if not fit_around(*data, guess, means, covariances):
        fit_around(*data, np.zeros_like(guess), means, covariances)  # only to get a better guess
        fit_around(*data, means.copy(), means, covariances)
    return means, covariances


def weighted_fit(points: Floats, weights: Floats, old: Normals | None) -> tuple[Floats, Floats]:
    """Return each state's weighted mean and covariance.

    A missing entry counts as what the ``old`` parameters expect from the rest of its step, and
    the doubt that remains about it is added to the covariance.
    """
    if old is None:
        if not is_complete(points):
            points = np.where(np.isnan(points), np.nanmean(points, axis=0), points)
        return _complete_fit(points, weights, np.zeros((weights.shape[1], points.shape[1])))
    if is_complete(points):
        return _complete_fit(points, weights, old.means)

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
        means[i : i + 1], covariances[i : i + 1] = _complete_fit(filled, own, old.means[i : i + 1])
        covariances[i] += (doubt + doubt.T) / 2 / weights[:, i].sum()
    return means, covariances
