"""Emissions that are symbols from a fixed list."""

import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy import empty, zeros

from hmmbook.algorithms.baum_welch import FLOOR, count_emissions, reestimate
from hmmbook.algorithms.compiling import Floats, Ints
from hmmbook.algorithms.sampling import draw_symbols
from hmmbook.checks import finite_array, warn
from hmmbook.emissions.family import EmissionFamily, read_weights
from hmmbook.labels import INT64, Labels
from hmmbook.probabilities import Probabilities, log
from hmmbook.sequences import Layout, Observations


class SymbolProbabilities(Probabilities):
    """The emission matrix, also laid out as the kernels read it: one row per symbol."""

    def __init__(self, name: str, values: Floats, table: Floats | None = None) -> None:
        if table is None:
            table = empty((values.shape[1] + 1, len(values)))
            table[:-1] = values.T
        table[-1] = 1.0  # the row for a missing step
        self.name, self.values, self.table = name, values, table

    def recounted(self, rows: Ints, weights: Floats, pseudocount: float = 0.0) -> Self:
        """Return what fits the weights best, counting them straight into the new table."""
        table = zeros(self.table.shape)
        count_emissions(weights, rows, table)
        values = table[:-1].T
        reestimate(values, pseudocount, self.values)
        return type(self)(self.name, values, table)

    @cached_property
    def log_table(self) -> Floats:
        return log(self.table)

    @cached_property
    def at_floor(self) -> Any:
        """True for each symbol that is at the floor in every state; ``None`` if none is."""
        best = self.table.max(axis=1)
        floored = (best > 0) & (best <= FLOOR)
        return floored if floored.any() else None


class Categorical(EmissionFamily, built_in=True):
    """Each state emits one of M symbols. A model builds this for you from labels or a count.

    Parameters
    ----------
    symbols : list of str, list of int, or int
        The labels, or how many there are.
    probs : array_like, optional
        N x M: ``probs[i, k]`` is the probability that state i emits symbol k.

    Examples
    --------
    >>> from hmmbook import Categorical, HiddenMarkovModel
    >>> coins = Categorical(["H", "T"], [[0.5, 0.5], [0.9, 0.1]])
    >>> HiddenMarkovModel(["Fair", "Bent"], coins).observations
    ['H', 'T']
    """

    parameter_names = ("probs",)
    _labels: Labels
    _matrix: SymbolProbabilities

    def __init__(self, symbols: Any, probs: Any = None) -> None:
        self._labels = Labels("symbol", symbols)
        if probs is not None:
            self._set(probs, len(np.atleast_2d(finite_array("emission_probs", probs))))

    @property
    def symbols(self) -> list[Any]:
        """The labels of the symbols, in order."""
        return list(self._labels.names)

    @property
    def probs(self) -> Any:
        """The N x M emission matrix, or ``None`` before a model has drawn one."""
        return self._matrix.shown if self._is_ready() else None

    @probs.setter
    def probs(self, values: Any) -> None:
        self._matrix = self._matrix.replaced(values)

    def log_probs(self, values: Ints) -> Floats:
        """Look up each symbol, given by its position, in every state."""
        return self._matrix.current().log_table[values]

    def fit(self, values: Ints, weights: Floats) -> None:
        """Give each symbol its share of each state's weight."""
        weights = read_weights(weights, len(values), self._matrix.values)
        self._matrix = self._matrix.recounted(self._labels.positions[values], weights)

    def sample(self, states: Ints, rng: np.random.Generator) -> Ints:
        """Draw a symbol code for each state."""
        drawn = empty(len(states), INT64)
        draw_symbols(self._matrix.sums, states, rng.random(len(states)), drawn)
        return drawn if self._labels.codes_are_positions else self._labels.codes[drawn]

    def count_parameters(self) -> int:
        """Count the entries that are free to change."""
        return self._matrix.n_free

    def _set(self, probs: Any, n_states: int) -> None:
        shape = (n_states, len(self._labels))
        self._matrix = SymbolProbabilities.given("emission_probs", probs, shape)

    def _with(self, matrix: SymbolProbabilities) -> Self:
        new = object.__new__(type(self))
        new._labels, new._matrix = self._labels, matrix
        return new

    def _parameters(self) -> dict[str, Any]:
        return {"probs": self._matrix.values if self._is_ready() else None}

    def _is_ready(self) -> bool:
        return hasattr(self, "_matrix")

    def _copy(self) -> Self:
        if not self._is_ready():
            return copy.copy(self)
        return self._with(self._matrix.replaced(self._matrix.current().values))

    def _check(self, n_states: int) -> bool:
        if self._matrix.memory != self._matrix.checked:
            self._matrix = self._matrix.current()
        return True

    def _encode(self, steps: Any, layout: Layout) -> Observations:
        return Observations(
            self._labels.positions, self._labels.encode(steps, layout.place), layout
        )

    def _log_table(self, data: Observations, n_states: int) -> Floats:
        return self._matrix.log_table.copy()

    def _refitted(self, data: Observations, gamma: Floats, pseudocount: float) -> Self:
        return self._with(self._matrix.recounted(data.rows, gamma, pseudocount))

    def _redrawn(self, rng: np.random.Generator) -> Self:
        return self._with(self._matrix.redrawn(rng))

    def _log_prior(self) -> float:
        return self._matrix.log_prior

    def _warn_of_unseen(self, data: Observations) -> None:
        at_floor = self._matrix.at_floor
        if at_floor is not None and at_floor[data.rows].any():
            t = int(np.argmax(at_floor[data.rows]))
            warn(
                f"The symbol {self._labels.names[data.rows[t]]!r} at {data.layout.place(t)} has "
                f"probability {FLOOR:g} or less in every state, as if training never saw it, so "
                "the score mostly reflects that floor. Train with a pseudocount, such as 0.1."
            )
