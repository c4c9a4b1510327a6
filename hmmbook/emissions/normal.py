"""The densities of normal distributions. Points are T x D, with NaN for a missing entry."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmbook.algorithms.compiling import Floats, kernel, scratch, sized
from hmmbook.emissions.moments import square_roots
from hmmbook.measurements import is_complete

BLOCK = 512  # steps that stay in the cache while every state goes over them


@dataclass(slots=True)
class Normals:
    """One distribution per state, shaped alike whatever D is."""

    dims: Sized  # D, in the form that kernels take
    means: Floats  # N x D
    covariances: Floats  # N x D x D
    roots: Floats  # their Cholesky factors


def patterns(points: Floats) -> Iterator[tuple[Any, Any]]:
    """Yield each pattern of seen entries, with the steps that have it."""
    distinct, which, counts = np.unique(
        ~np.isnan(points), axis=0, return_inverse=True, return_counts=True
    )
    steps = np.split(np.argsort(which.ravel(), kind="stable"), np.cumsum(counts)[:-1])
    return zip(distinct, steps, strict=True)


@kernel
def fill_log_densities(
    dims: Sized, points: Floats, means: Floats, roots: Floats, table: Floats
) -> None:
    """A point is ``mean + root @ z`` for a standard normal z. Solve for z, entry by entry."""
    n_dims = len(dims)
    points = points.reshape(len(points), n_dims)  # they may be flat if D is 1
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
                # Beyond the range of floats, the solving can give NaN for what is infinite.
                block[t, i] = peak - 0.5 * (distance if distance < np.inf else np.inf)


def log_densities(points: Floats, normals: Normals) -> Floats:
    """Return T x N log-densities, each over the entries of its step that were seen."""
    table = np.zeros((len(points), len(normals.means)))
    if is_complete(points):
        fill_log_densities(normals.dims, points, normals.means, normals.roots, table)
        return table

    for seen, steps in patterns(points):
        if seen.any():
            covariances = normals.covariances.compress(seen, 1).compress(seen, 2)
            means = normals.means.compress(seen, 1)
            marginal = Normals(sized(means.shape[1]), means, covariances, square_roots(covariances))
            table[steps] = log_densities(points[steps].compress(seen, 1), marginal)
    return table
