"""The kernels behind Gaussian, against NumPy and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from hmmbook import Gaussian
from hmmbook.emissions import moments, normal, variance_floor


def random_covariances(rng, n, n_dims):
    roots = 2 * np.eye(n_dims) + rng.normal(0, 0.5, (n, n_dims, n_dims))
    return roots @ roots.transpose(0, 2, 1)


@pytest.mark.parametrize("n_dims", [2, 5, 24])
def test_factors_and_densities_in_any_units(n_dims):
    rng = np.random.default_rng(n_dims)
    means, covariances = rng.normal(size=(3, n_dims)), random_covariances(rng, 3, n_dims)
    points = rng.normal(size=(2 * normal.BLOCK + 7, n_dims))
    units = 10.0 ** rng.integers(-60, 60, n_dims)
    rescaled = covariances * np.outer(units, units)

    roots = moments.square_roots(rescaled) / units[:, None]
    assert_allclose(roots, np.linalg.cholesky(covariances), atol=1e-10)
    table = Gaussian(means * units, rescaled).log_probs(points * units) + np.log(units).sum()
    for i in range(3):
        assert_allclose(table[:, i], multivariate_normal.logpdf(points, means[i], covariances[i]))


@pytest.mark.parametrize("miss", [0, 0.5, 1e4, 1e30, 1e300])
def test_a_fit_is_exact_however_far_off_the_old_means_were(miss):
    rng = np.random.default_rng(0)
    steps = rng.integers(-99, 99, (moments.BLOCK_CELLS + 7, 2)) / 64
    weights = rng.dirichlet([1, 1, 1], len(steps))
    family = Gaussian(np.full((3, 2), 1e6 + miss), random_covariances(rng, 3, 2))
    family.fit(steps + 1e6, weights)
    for i, own in enumerate(weights.T):
        assert_allclose(family.means[i], np.average(steps, 0, own) + 1e6, rtol=1e-15)
        assert_allclose(family.covariances[i], np.cov(steps.T, aweights=own, ddof=0), atol=1e-12)


def test_the_quick_look_at_the_floor_misses_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    problems = []
    for _ in range(500):
        mixing = rng.normal(size=(2, 2)) * 10 ** rng.uniform(-9, 0, (2, 1))
        points = rng.normal(size=(20, 2)) @ mixing + rng.choice([0, 1, 1e4])
        points[10:] += rng.choice([0, 1, 1e4])
        problems.append(points * 10 ** rng.uniform(-150, 50))

    def fits():
        for points in problems:
            family = Gaussian(n_dims=2)
            family.fit(points, np.eye(2).repeat(10, axis=0))
            yield family._collapsed, family.covariances.tolist()

    quick = list(fits())
    assert 100 < sum(bool(collapsed) for collapsed, _ in quick) < 400
    monkeypatch.setattr(variance_floor, "factor_if_far_above_floor", lambda *arrays: False)
    assert quick == list(fits())
