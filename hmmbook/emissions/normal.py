"""The densities of normal distributions. Points are T x D, with NaN for a missing entry."""

from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

from hmmbook.algorithms.compiling import Floats, brief_kernel, kernel, scratch, sized
from hmmbook.sequences import is_complete

BLOCK = 512  # steps that stay in the cache while every state goes over them


@brief_kernel
def cholesky(covariances: Floats, roots: Floats) -> int:
    """Fill the lower triangles of ``roots`` so that ``root @ root.T`` is each covariance.

    Return the first state whose matrix is not symmetric and positive definite, or else -1.
    """
    for i in range(len(covariances)):
        matrix, root = covariances[i], roots[i]
        for d in range(len(matrix)):
            for e in range(d + 1):
                rest = matrix[d, e]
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
    if (state := cholesky(covariances, roots)) >= 0:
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


def patterns(points: Floats) -> Iterator[tuple[Any, Any]]:
    """Yield each pattern of seen entries, with the steps that have it."""
    distinct, which, counts = np.unique(
        ~np.isnan(points), axis=0, return_inverse=True, return_counts=True
    )
    steps = np.split(np.argsort(which.ravel(), kind="stable"), np.cumsum(counts)[:-1])
    return zip(distinct, steps, strict=True)


@kernel
def _fill_log_densities(
    dims: Sized, points: Floats, means: Floats, roots: Floats, table: Floats
) -> None:
    """A point is ``mean + root @ z`` for a standard normal z. Solve for z, entry by entry."""
    n_dims = len(dims)
    z, mean, per_spread = scratch(n_dims), scratch(n_dims), scratch(n_dims)
    for start in range(0, len(points), BLOCK):
        x, block = points[start : start + BLOCK], table[start : start + BLOCK]
        for i in range(len(means)):
            peak = -0.5 * n_dims * np.log(2 * np.pi)
            for d in range(n_dims):
                mean[d], per_spread[d] = means[i, d], 1 / roots[i, d, d]
                peak -= np.log(roots[i, d, d])

            for t in range(len(x)):
                distance = 0.0
                for d in range(n_dims):
                    rest = x[t, d] - mean[d]
                    for e in range(d):
                        rest -= roots[i, d, e] * z[e]
                    z[d] = rest * per_spread[d]
                    distance += z[d] * z[d]
                block[t, i] = peak - 0.5 * distance


def log_densities(points: Floats, means: Floats, covariances: Floats) -> Floats:
    """Return T x N log-densities, each over the entries of its step that were seen."""
    table = np.empty((len(points), len(means)))
    if is_complete(points):
        roots = square_roots(covariances)
        _fill_log_densities(sized(points.shape[1]), points, means, roots, table)
        return table

    for seen, steps in patterns(points):
        marginal = points[steps][:, seen], means[:, seen], covariances[:, seen][:, :, seen]
        table[steps] = log_densities(*map(np.ascontiguousarray, marginal)) if seen.any() else 0.0
    return table
