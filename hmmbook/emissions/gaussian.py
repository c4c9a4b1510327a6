"""Emissions that are measurements, in one dimension or several."""

from typing import Any, Self

import numpy as np
from numpy import empty, zeros

from hmmbook.algorithms.compiling import Floats, Ints, sized
from hmmbook.checks import finite_array, new_table, whole_number, writable_floats
from hmmbook.emissions.family import UNCHECKED, EmissionFamily, read_weights
from hmmbook.emissions.moments import refit_if_usual, square_roots
from hmmbook.emissions.normal import Normals, fill_log_densities, log_densities
from hmmbook.emissions.normal_fit import weighted_fit
from hmmbook.emissions.variance_floor import hold_at_floor
from hmmbook.measurements import is_complete
from hmmbook.sequences import Observations

MAX_DIMS = 1000  # the kernels keep a block of steps on the stack


class Gaussian(EmissionFamily, built_in=True):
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
    _normals: Normals | None = None  # the parameters, as last checked or fitted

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
        return log_densities(self._as_rows(values), self._current())

    def fit(self, values: Floats, weights: Floats) -> None:
        """Set each state's mean and covariance to the weighted ones of the data."""
        points = self._as_rows(values)
        weights = read_weights(weights, len(points), self.means)
        self._check(weights.shape[1])
        old = self._normals
        means, covariances = weighted_fit(points, weights, old)
        roots, held = hold_at_floor(
            points, weights, means, covariances, old.covariances if old else None
        )
        self._adopt(Normals(sized(self.n_dims), means, covariances, roots), held)

    def sample(self, states: Ints, rng: np.random.Generator) -> Floats:
        """Draw a measurement for each state."""
        normals = self._current()
        noise = rng.standard_normal((len(states), self.n_dims))
        drawn = normals.means.take(states, axis=0)
        for d in range(self.n_dims):
            drawn += normals.roots[:, :, d].take(states, axis=0) * noise[:, d, None]
        return drawn.ravel() if self.n_dims == 1 else drawn

    def count_parameters(self) -> int:
        """Count the means and the distinct entries of the covariances."""
        return len(self.means) * (self.n_dims + self.n_dims * (self.n_dims + 1) // 2)

    def _as_rows(self, values: Floats) -> Floats:
        return writable_floats(values).reshape(-1, self.n_dims)

    def _current(self) -> Any:
        self._check(len(self.means))
        return self._normals

    def _adopt(self, fitted: Normals, collapsed: tuple[int, ...]) -> None:
        self._checked, self._normals, self._collapsed = UNCHECKED, fitted, collapsed
        self.means = fitted.means.ravel() if self.n_dims == 1 else fitted.means
        self.covariances = fitted.covariances.ravel() if self.n_dims == 1 else fitted.covariances

    def _centers(self) -> Floats | None:
        return self.means

    # Unless a step is partly missing, these two go straight to the kernels. A subclass may have
    # redefined log_probs or fit, so it always takes the way through those.

    def _log_table(self, data: Observations, n_states: int) -> Floats:
        normals, points = self._normals, data.values
        if self._built_in and normals and (data.complete or is_complete(points)):
            table = new_table(len(points) + (not data.complete), n_states)
            fill_log_densities(normals.dims, points, normals.means, normals.roots, table)
            if not data.complete:
                table[-1] = 0.0
            return table
        return super()._log_table(data, n_states)

    def _refitted(self, data: Observations, gamma: Floats, pseudocount: float) -> Self:
        if self._built_in and (old := self._normals):
            weights, shape = self._weights(data, gamma), old.roots.shape
            means, covariances, roots = empty(old.means.shape), empty(shape), zeros(shape)
            if refit_if_usual(old.dims, data.values, weights, old.means, means, covariances, roots):
                new = self._shallow_copy()
                new._adopt(Normals(old.dims, means, covariances, roots), ())
                return new
        return super()._refitted(data, gamma, pseudocount)

    def _validate(self, n_states: int) -> None:
        super()._validate(n_states)
        d = self.n_dims
        if d > MAX_DIMS:
            raise ValueError(
                f"A step has {d:,} measurements, over the limit of {MAX_DIMS:,}. Check that means "
                "has one row per state, or reduce the data to fewer columns."
            )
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

        normals = None
        if self.covariances is not None:
            covariances = self.covariances.reshape(-1, d, d).copy()
            roots = square_roots(covariances)  # or says why there are none
            if self.means is not None:
                normals = Normals(sized(d), self.means.reshape(-1, d).copy(), covariances, roots)
        self._normals = normals
