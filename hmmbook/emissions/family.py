"""The protocol that every emission family follows."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np

from hmmbook.algorithms.baum_welch import NO_EVIDENCE, all_have_evidence, total_by_state
from hmmbook.algorithms.compiling import Floats, Ints
from hmmbook.checks import LARGEST_FLOAT, all_within, finite_array, require_trellis, writable_floats
from hmmbook.emissions.starting import MAX_START_STEPS, rough_weights
from hmmbook.labels import Labels
from hmmbook.measurements import read_numbers
from hmmbook.sequences import Layout, Observations

UNCHECKED = 0, 0, ()
SHORT = 1000  # steps, up to which the fixed cost of a call counts
_short_range = lru_cache(np.arange)  # rows never change, so calls can share them


def read_weights(weights: Any, n_values: int, per_state: Any) -> Floats:
    """Check the weights given to ``fit`` against any parameter: kernels trust their shape."""
    weights = writable_floats(weights)
    n_states = weights.shape[-1] if per_state is None else len(per_state)
    if weights.shape != (n_values, n_states):
        raise ValueError(
            f"weights has shape {weights.shape} but needs {n_values, n_states}: one row per value "
            "and one column per state."
        )
    return weights


class EmissionFamily(ABC):
    """Base class for the distributions that states emit from.

    To write a family, subclass this. List in ``parameter_names`` the attributes that hold its
    parameters: each is an array with one entry per state, or ``None`` until the first training
    takes it from the data. Then define :meth:`log_probs`, :meth:`fit`, :meth:`sample` and
    :meth:`count_parameters`. Missing steps, several sequences, starting values, restarts, states
    that get no data, and saving are handled for you.

    Two things are optional. A ``means`` property, with one mean per state, gives forecasts their
    ``means``. Setting ``n_dims`` above 1 makes each step a row of that many numbers, in which NaN
    marks an entry that is missing.

    Examples
    --------
    >>> from hmmbook import EmissionFamily, HiddenMarkovModel
    >>> class Exponential(EmissionFamily):
    ...     parameter_names = ("means",)
    ...
    ...     def __init__(self, means=None):
    ...         self.means = means
    ...
    ...     def log_probs(self, values):
    ...         return -np.log(self.means) - values[:, None] / self.means
    ...
    ...     def fit(self, values, weights):
    ...         self.means = values @ weights / weights.sum(axis=0)
    ...
    ...     def sample(self, states, rng):
    ...         return rng.exponential(self.means[states])
    ...
    ...     def count_parameters(self):
    ...         return len(self.means)
    >>> waits = [1, 2, 1, 2, 90, 110, 100, 100]
    >>> model = HiddenMarkovModel(2, Exponential(), rng=0)
    >>> result = model.train(waits)
    >>> model.viterbi(waits).tolist()
    [0, 0, 0, 0, 1, 1, 1, 1]
    """

    parameter_names: ClassVar[tuple[str, ...]] = ()
    n_dims: int = 1
    _labels: Labels | None = None
    _collapsed: tuple[int, ...] = ()  # the states whose variance the last fit held at its floor
    # As of the last check: N, D, and each parameter's name, array and contents.
    _checked: tuple[int, int, Sequence[tuple[str, Floats, bytes]]] = UNCHECKED
    _built_in: ClassVar[bool]  # if so, what its methods compute needs no checking

    def __init_subclass__(cls, built_in: bool = False, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._built_in = built_in

    @abstractmethod
    def log_probs(self, values: Any) -> Floats:
        """Return a new T x N array: the log-probability or log-density of value t in state i."""

    @abstractmethod
    def fit(self, values: Any, weights: Floats) -> None:
        """Set the parameters that maximize ``(weights * log_probs(values)).sum()``."""

    @abstractmethod
    def sample(self, states: Ints, rng: np.random.Generator) -> Any:
        """Draw one value for each entry of ``states``."""

    @abstractmethod
    def count_parameters(self) -> int:
        """Return the number of free parameters, over all states."""

    # The rest is how a model uses those four. The built-in families refine some of it.

    def _parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameter_names}

    def _is_ready(self) -> bool:
        return all(value is not None for value in self._parameters().values())

    def _copy(self) -> Self:
        return copy.deepcopy(self)

    def _shallow_copy(self) -> Self:
        new = object.__new__(type(self))  # copy.copy takes five times as long
        new.__dict__ = self.__dict__.copy()
        return new

    def _check(self, n_states: int) -> bool:
        """Check the parameters, unless they are as last time. Say whether all are there."""
        n, n_dims, parameters = self._checked
        if n == n_states and n_dims == self.n_dims:
            for name, array, contents in parameters:
                if getattr(self, name) is not array or array.tobytes() != contents:
                    break
            else:
                return True
        self._checked = UNCHECKED
        self._validate(n_states)
        if not self._is_ready():
            return False
        parameters = [(name, array, array.tobytes()) for name, array in self._parameters().items()]
        self._checked = n_states, self.n_dims, parameters
        return True

    def _validate(self, n_states: int) -> None:
        """Make an array of each parameter that is there, or say what is wrong with it."""
        for name, array in self._parameters().items():
            if array is None:
                continue
            is_float_array = type(array) is np.ndarray and array.dtype == float
            if not (is_float_array and np.isfinite(array).all()):
                array = finite_array(name, array)
                setattr(self, name, array)
            if not array.ndim or len(array) != n_states:
                raise ValueError(
                    f"{name} has shape {array.shape} but needs one entry for each of the "
                    f"{n_states} states."
                )

    def _encode(self, steps: Any, layout: Layout) -> Observations:
        """Check steps that are laid end to end."""
        numbers, complete = read_numbers(steps, self.n_dims, layout)
        if complete:
            length = len(numbers)
            rows = _short_range(length) if length <= SHORT else np.arange(length)
            return Observations(numbers, rows, layout, complete)
        missing = np.isnan(numbers) if self.n_dims == 1 else np.isnan(numbers).all(axis=1)
        values = numbers[~missing]
        return Observations(values, np.where(missing, len(values), np.cumsum(~missing) - 1), layout)

    def _log_table(self, data: Observations, n_states: int) -> Floats:
        """Return a new table of log-likelihoods, with a row of zeros if a step is missing."""
        require_trellis(len(data.values), n_states)
        table = writable_floats(self.log_probs(data.values))
        if table.shape != (shape := (len(data.values), n_states)):
            raise ValueError(
                f"{type(self).__name__}.log_probs must return one row per value and one column "
                f"per state, {shape}, but it returned shape {table.shape}."
            )
        if not all_within(table, -np.inf, LARGEST_FLOAT):
            value = data.values[np.argwhere(~(table < np.inf))[0, 0]]
            raise ValueError(
                f"{type(self).__name__}.log_probs gave NaN or +inf for the value {value}. "
                "Check the parameters, and return -inf for a value that cannot occur."
            )
        if data.complete or data.observed.all():
            return table
        return np.vstack([table, np.zeros(n_states)])

    def _weights(self, data: Observations, gamma: Floats) -> Floats:
        """Return the weight that each state gives to each of ``data.values``."""
        return gamma if len(data.values) == len(gamma) else gamma.compress(data.observed, 0)

    def _refitted(self, data: Observations, gamma: Floats, pseudocount: float) -> Self:
        """Return a fitted copy, in which states that got no data are as they were."""
        weights = self._weights(data, gamma)
        if all_have_evidence(weights):
            return self._fitted(data.values, weights)

        idle = total_by_state(weights) <= NO_EVIDENCE
        new = self._fitted(data.values, np.where(idle, 1.0, weights))  # spares a division by zero
        for name, old in self._parameters().items():
            if old is not None:
                getattr(new, name)[idle] = old[idle]
        new._collapsed = tuple(state for state in new._collapsed if not idle[state])
        new._check(len(idle))
        return new

    def _redrawn(self, rng: np.random.Generator) -> Self:
        """Return a copy that will start afresh."""
        new = self._copy()
        for name in self.parameter_names:
            setattr(new, name, None)
        return new

    def _started(self, data: Observations, n_states: int, rng: np.random.Generator) -> Self:
        """Return a copy whose missing parameters fit a rough clustering of the data."""
        steps = np.flatnonzero(data.observed)
        if len(steps) > MAX_START_STEPS:
            steps = rng.choice(steps, MAX_START_STEPS, replace=False)
        values = data.values[data.rows[steps]]
        known = None if data.known is None else data.known[steps]
        blank = self._redrawn(rng)
        new = blank._fitted(values, rough_weights(values, n_states, known, self._centers(), rng))
        for name, given in self._parameters().items():
            if given is not None:
                setattr(new, name, given.copy())
        new._check(n_states)
        return new

    def _fitted(self, values: Any, weights: Floats) -> Self:
        """Return a copy on which ``fit`` was called."""
        if self._built_in:  # its fit only assigns, so the copy can share the old arrays
            new = self._shallow_copy()
            new.fit(values, weights)
            return new

        new = self._copy()
        new.fit(values, weights)
        if not new._check(weights.shape[1]):
            names = " and ".join(f"self.{name}" for name in self.parameter_names)
            raise ValueError(f"{type(self).__name__}.fit must assign {names}, not return them.")
        return new

    def _centers(self) -> Floats | None:
        """Where each state's cluster should be, if the user has said."""
        return None

    def _log_prior(self) -> float:
        """What each unit of pseudocount adds to the objective of training."""
        return 0.0

    def _warn_of_unseen(self, data: Observations) -> None:  # noqa: B027 (only symbols can be unseen)
        """Warn if a score would mostly reflect a value that training never saw."""
