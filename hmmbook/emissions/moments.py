"""The kernels that turn weighted points into means, covariances and Cholesky factors."""

from collections.abc import Sized

import numpy as np

from hmmbook.algorithms.compiling import Floats, brief_kernel, kernel, scratch, summing_kernel

BLOCK_CELLS = 2048  # numbers that stay in the cache while every state goes over them
FAINT = 1e-100  # a state with less weight than this may have no evidence at all
LEAST = 1e-300  # no variance floor is lower
# A covariance matrix that is flatter than this in some direction cannot be inverted accurately.
FLATTEST = 1e-10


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
    """Add up each state's weights, and its weighted sums of (x - center) and of its outer product.

    Each block of steps is copied to ``x``, one dimension after another, so that the numbers to
    be summed lie side by side and can be taken several at once.
    """
    n_dims = len(dims)
    size = max(BLOCK_CELLS // (n_dims + 1), 64)
    x, w = scratch(n_dims * size), scratch(size)
    for start in range(0, len(points), size):
        block, block_weights = points[start : start + size], weights[start : start + size]
        for d in range(n_dims):
            for t in range(len(block)):
                x[d * size + t] = block[t, d]
        for i in range(len(centers)):
            for t in range(len(block)):
                w[t] = block_weights[t, i]
            for d in range(n_dims):
                for e in range(d + 1):
                    total = linear = square = 0.0
                    for t in range(len(block)):
                        weighted = w[t] * (x[d * size + t] - centers[i, d])
                        total += w[t]
                        linear += weighted
                        square += weighted * (x[e * size + t] - centers[i, e])
                    second[i, e, d] = second[i, d, e] = second[i, d, e] + square
                first[i, d] += linear
            totals[i] += total


@kernel
def fit_around(
    dims: Sized,
    points: Floats,
    weights: Floats,
    guess: Floats,
    means: Floats,
    covariances: Floats,
) -> bool:
    """Fill in the ``means`` and ``covariances``, measuring from a ``guess`` at the means.

    Say whether every state had data and a guess within a standard deviation. A worse guess costs
    digits.
    """
    n, n_dims = len(means), len(dims)
    totals, error, rounding = scratch(n), scratch(n_dims), scratch(n_dims)
    for i in range(n):
        totals[i] = 0.0
    means.fill(0.0)
    covariances.fill(0.0)
    points = points.reshape(len(points), n_dims)  # they may be flat if D is 1
    _add_moments(dims, points, weights, guess, totals, means, covariances)

    was_near = True
    for i in range(n):
        was_near &= totals[i] > FAINT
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
    roots = np.zeros(covariances.shape)
    if (state := _cholesky(covariances, np.zeros(covariances.shape[1]), roots)) >= 0:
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


@brief_kernel
def factor_if_far_above_floor(means: Floats, covariances: Floats, roots: Floats) -> bool:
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


@kernel
def refit_if_usual(
    dims: Sized,
    points: Floats,
    weights: Floats,
    old_means: Floats,
    means: Floats,
    covariances: Floats,
    roots: Floats,
) -> bool:
    """Make a whole update, and say whether it holds: no state moved far, idled or collapsed.

    It never holds if an entry is NaN.
    """
    is_sound = fit_around(dims, points, weights, old_means, means, covariances)
    return is_sound and factor_if_far_above_floor(means, covariances, roots)
