"""Emissions that are counts."""

import math
from typing import Any, Self

import numpy as np
from numpy import arange, empty, zeros

from hmmbook.algorithms.baum_welch import FLOOR, count_emissions
from hmmbook.algorithms.compiling import Floats, Ints, kernel, scratch
from hmmbook.checks import finite_array, new_table, require_all, writable_floats
from hmmbook.emissions.family import SHORT, EmissionFamily, read_weights
from hmmbook.labels import INT64
from hmmbook.measurements import read_numbers
from hmmbook.sequences import Layout, Observations

MAX_COUNT = 1e12  # beyond this, rounding swamps the log-probabilities


@kernel
def _fill_log_probs(counts: Floats, rates: Floats, table: Floats) -> None:
    log_rates = scratch(len(rates))
    for i in range(len(rates)):
        log_rates[i] = np.log(rates[i])
    for t in range(len(counts)):
        log_factorial = math.lgamma(counts[t] + 1)
        for i in range(len(rates)):
            log_power = counts[t] * log_rates[i] if counts[t] else 0.0  # 0 ** 0 is 1
            table[t, i] = log_power - rates[i] - log_factorial


@kernel
def _refit(counts: Floats, weights: Floats, rates: Floats) -> None:
    """Set each rate to its weighted mean. Only a rate that was zero is zero afterward."""
    for i in range(len(rates)):
        total = weighted = 0.0
        for t in range(len(counts)):
            total += weights[t, i]
            weighted += weights[t, i] * counts[t]
        if rates[i] > 0:
            rates[i] = max(weighted / total, min(rates[i], FLOOR))


@kernel
def _as_rows(counts: Floats, rows: Ints) -> tuple[int, int]:
    """Fill ``rows`` with the counts as integers. A missing step gets the largest count plus 1.

    Return that number, and the first step that holds no count or else -1.
    """
    stop = 0
    for t in range(len(counts)):
        count = counts[t]
        if count < 0 or count > np.floor(count) or count > MAX_COUNT:
            return stop, t
        rows[t] = -1 if np.isnan(count) else int(count)
        stop = max(stop, rows[t] + 1)
    for t in range(len(rows)):
        rows[t] = stop if rows[t] < 0 else rows[t]
    return stop, -1


class Poisson(EmissionFamily, built_in=True):
    """Each state emits counts at its own average rate.

    Parameters
    ----------
    rates : array_like, optional
        One mean count per state. If left out, the first training takes them from the data.
        A rate of 0 makes a state that emits only zeros, and it stays 0.

    Examples
    --------
    >>> from hmmbook import HiddenMarkovModel, Poisson
    >>> model = HiddenMarkovModel(["Calm", "Busy"], Poisson(), rng=0)
    >>> result = model.train([1, 3, 2, 2, 29, 31, 30])
    >>> model.emissions.rates.round(1).tolist()
    [2.0, 30.0]
    """

    parameter_names = ("rates",)

    def __init__(self, rates: Any = None) -> None:
        self.rates: Any = None if rates is None else finite_array("rates", rates)
        self._zero_states: list[int] = []  # remembered while the rates wait for a restart
        if rates is not None:
            self._check(np.size(rates))

    @property
    def means(self) -> Floats:
        """Each state's mean count, which is its rate."""
        return self.rates

    def log_probs(self, values: Floats) -> Floats:
        """Return log(rate ** count * exp(-rate) / count!) for each count and state."""
        table = empty((len(values), len(self.rates)))
        _fill_log_probs(writable_floats(values), writable_floats(self.rates), table)
        return table

    def fit(self, values: Floats, weights: Floats) -> None:
        """Set each rate to the weighted mean of the counts."""
        weights = read_weights(weights, len(values), self.rates)
        if self.rates is None:
            rates = np.full(weights.shape[1], FLOOR)
            rates[self._zero_states] = 0.0
        else:
            rates = np.array(self.rates, float)
        _refit(writable_floats(values), weights, rates)
        self.rates = rates

    def sample(self, states: Ints, rng: np.random.Generator) -> Ints:
        """Draw a count for each state."""
        return rng.poisson(self.rates[states])

    def count_parameters(self) -> int:
        """Count the rates that are not zero."""
        return int(np.count_nonzero(self.rates))

    def _validate(self, n_states: int) -> None:
        super()._validate(n_states)
        if self.rates is not None:
            if self.rates.ndim != 1:
                raise ValueError(f"rates has shape {self.rates.shape} but must be a flat list.")
            require_all("rates", self.rates, self.rates >= 0, "A rate cannot be negative.")

    def _encode(self, steps: Any, layout: Layout) -> Observations:
        """Counts repeat, so steps with the same count share a row."""
        counts, complete = read_numbers(steps, 1, layout)
        rows = empty(len(counts), INT64)
        stop, t = _as_rows(counts, rows)
        if t >= 0:
            raise ValueError(
                f"The count at {layout.place(t)} is {counts[t]}. Counts are whole numbers from 0 "
                f"to {MAX_COUNT:g}. Use None for a step that is missing, or Gaussian for "
                "measurements."
            )
        if stop <= len(counts):
            return Observations(arange(float(stop)), rows, layout, complete)
        if len(counts) <= SHORT:  # a row for each step is less work than sorting
            return super()._encode(counts, layout)
        distinct, rows = np.unique(counts, return_inverse=True)  # NaN sorts last
        return Observations(distinct[~np.isnan(distinct)], rows, layout, complete)

    def _log_table(self, data: Observations, n_states: int) -> Floats:
        if self._built_in and data.complete:  # so there is nothing to check or to add
            table = new_table(len(data.values), n_states)
            _fill_log_probs(data.values, self.rates, table)
            return table
        return super()._log_table(data, n_states)

    def _weights(self, data: Observations, gamma: Floats) -> Floats:
        weights = zeros((len(data.values), gamma.shape[1]))
        count_emissions(gamma, data.rows, weights)
        return weights

    def _redrawn(self, rng: np.random.Generator) -> Self:
        new = super()._redrawn(rng)
        if self.rates is not None:
            new._zero_states = np.flatnonzero(self.rates == 0).tolist()
        return new
