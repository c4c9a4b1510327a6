"""Emissions that are measurements, in one dimension or several."""

from typing import Any

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints
from hmmbook.checks import finite_array, whole_number, writable_floats
from hmmbook.emissions import normal
from hmmbook.emissions.family import EmissionFamily, read_weights
from hmmbook.emissions.normal_fit import weighted_fit
from hmmbook.emissions.variance_floor import hold_at_floor


class Gaussian(EmissionFamily):
    """Each state emits measurements from its own normal distribution.

    Parameters
    ----------
    means : array_like, optional
        N numbers, or N x D for D measurements per step.
    covariances : array_like, optional
        N variances (not standard deviations), or N x D x D.
    n_dims : int
        D, when ``means`` does not show it. What is left out is taken from the first training data.

    Notes
    -----
    A state that settles on one repeated value would shrink its variance, and raise the
    likelihood, without end. Training holds it at a floor and warns. The floor is 1e-12 of the
    data's variance, or lower if outliers inflate that, and never above the state's current
    variance. For constant data it is 1e-12 of the value squared, or 1e-12 if the value is 0.

    Examples
    --------
    >>> from hmmbook import Gaussian, HiddenMarkovModel
    >>> model = HiddenMarkovModel(["Low", "High"], Gaussian(), rng=0)
    >>> result = model.train([-1, 1, -1, 1, 9, 11, 9, 11])
    >>> model.emissions.covariances.round(3).tolist()
    [1.0, 1.0]
    """

    parameter_names = ("means", "covariances")

    def __init__(self, means: Any = None, covariances: Any = None, n_dims: int = 1) -> None:
        self.n_dims = whole_number("n_dims", n_dims, least=1)
        self.means: Any = None if means is None else finite_array("means", means)
        self.covariances: Any = covariances
        if np.ndim(means) == 2 and n_dims == 1:
            self.n_dims = max(np.shape(means)[1], 1)
        if covariances is not None:
            self.covariances = finite_array("covariances", covariances)
        given = [value for value in self._parameters().values() if value is not None]
        if given:
            self._check(len(np.atleast_1d(given[0])))

    def log_probs(self, values: Floats) -> Floats:
        """Return the log-density of each step in each state, over the entries that were seen."""
        return normal.log_densities(self._as_rows(values), *self._full())

    def fit(self, values: Floats, weights: Floats) -> None:
        """Set each state's mean and covariance to the weighted ones of the data."""
        points = self._as_rows(values)
        weights = read_weights(weights, len(points), self.means)
        old = self._full() if self._is_ready() else None
        means, covariances = weighted_fit(points, weights, old)
        self._collapsed = hold_at_floor(points, weights, means, covariances, old and old[1])
        self.means = means.ravel() if self.n_dims == 1 else means
        self.covariances = covariances.ravel() if self.n_dims == 1 else covariances

    def sample(self, states: Ints, rng: np.random.Generator) -> Floats:
        """Draw a measurement for each state."""
        means, covariances = self._full()
        noise = rng.standard_normal((len(states), self.n_dims))
        roots = normal.square_roots(covariances)
        drawn = means.take(states, axis=0)
        for d in range(self.n_dims):
            drawn += roots[:, :, d].take(states, axis=0) * noise[:, d, None]
        return drawn.ravel() if self.n_dims == 1 else drawn

    def count_parameters(self) -> int:
        """Count the means and the distinct entries of the covariances."""
        return len(self.means) * (self.n_dims + self.n_dims * (self.n_dims + 1) // 2)

    def _as_rows(self, values: Floats) -> Floats:
        return writable_floats(values).reshape(-1, self.n_dims)

    def _full(self) -> tuple[Floats, Floats]:
        """Return the parameters as N x D and N x D x D, even when D is 1."""
        n, d = len(self.means), self.n_dims
        return self.means.reshape(n, d), self.covariances.reshape(n, d, d)

    def _centers(self) -> Floats | None:
        return self.means

    def _check(self, n_states: int) -> None:
        super()._check(n_states)
        d = self.n_dims
        for name, shape in ("means", (n_states, d)), ("covariances", (n_states, d, d)):
            value = getattr(self, name)
            if value is None or value.shape == (shape if d > 1 else (n_states,)):
                continue
            if d > 1 or value.size != n_states:
                raise ValueError(
                    f"{name} has shape {value.shape} but needs {shape if d > 1 else (n_states,)} "
                    f"for {n_states} states with n_dims={d}."
                )
            setattr(self, name, value.ravel())

        if self.covariances is not None:
            normal.square_roots(self.covariances.reshape(-1, d, d))  # raises if there are none
