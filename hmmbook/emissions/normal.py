"""The densities of normal distributions. Points are T x D, with NaN for a missing entry."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmbook.algorithms.compiling import Floats, kernel, scratch, sized
from hmmbook.emissions.moments import square_roots
from hmmbook.measurements import is_complete

BLOCK = 64  # steps that are worked on together, because they fit in the processor's registers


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
    n, n_dims = len(means), len(dims)
    points = points.reshape(len(points), n_dims)  # they may be flat if D is 1
    x, z = scratch(n_dims * BLOCK), scratch(n_dims * BLOCK)  # one dimension after another
    peaks, rest, distance = scratch(n), scratch(BLOCK), scratch(BLOCK)
    for i in range(n):
        peaks[i] = -0.5 * n_dims * np.log(2 * np.pi)
        for d in range(n_dims):
            peaks[i] -= np.log(roots[i, d, d])

    for start in range(0, len(points), BLOCK):
        block, rows = points[start : start + BLOCK], table[start : start + BLOCK]
        for d in range(n_dims):
            for t in range(BLOCK):
                x[d * BLOCK + t] = 0.0  # pads the last block
            for t in range(len(block)):
                x[d * BLOCK + t] = block[t, d]

        for i in range(n):
            for t in range(BLOCK):
                distance[t] = 0.0
            for d in range(n_dims):
                for t in range(BLOCK):
                    rest[t] = x[d * BLOCK + t] - means[i, d]
                for e in range(d):
                    for t in range(BLOCK):
                        rest[t] -= roots[i, d, e] * z[e * BLOCK + t]
                per_spread = 1 / roots[i, d, d]
                for t in range(BLOCK):
                    z[d * BLOCK + t] = rest[t] * per_spread
                    distance[t] += z[d * BLOCK + t] ** 2
            for t in range(len(block)):
                # Beyond the range of floats, the solving can give NaN for what is infinite.
                rows[t, i] = peaks[i] - 0.5 * (distance[t] if distance[t] < np.inf else np.inf)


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
