"""The model that users hold: it reads their input, calls the algorithms and labels the results."""

import copy
import math
import os
from concurrent.futures import Executor
from typing import Any, Self

import numpy as np
from numpy import empty, ndarray

from hmmbook import counting, display, inference, storage, training
from hmmbook.algorithms import sampling
from hmmbook.algorithms.compiling import Floats, Ints
from hmmbook.algorithms.viterbi import sample_path
from hmmbook.checks import finite_array, new_table, require_all, require_memory, whole_number
from hmmbook.emissions import Categorical, EmissionFamily
from hmmbook.labels import INT64, Labels, in_order
from hmmbook.parameters import Parameters
from hmmbook.results import Forecast, StatePath, forecast_from
from hmmbook.sequences import Observations, join, read_states, single, warn_of_single_steps
from hmmbook.training import TrainingResult

MAX_PATHS = 10_000_000
Seed = int | np.random.Generator | np.random.SeedSequence | None


class HiddenMarkovModel:
    """A hidden Markov model with N states.

    Parameters
    ----------
    states : list of str, or int
        The states' labels, or how many there are.
    observations : list of str, list of int, int, or EmissionFamily
        The M symbols' labels, or how many there are, or a family such as ``Poisson()``.
    initial_probs : array_like, optional
        N probabilities for the first state.
    transition_probs : array_like, optional
        N x N: entry ``[i, j]`` is the probability of moving from state i to state j.
    emission_probs : array_like, optional
        N x M: entry ``[i, k]`` is the probability that state i emits symbol k.
    fixed : str or list of str
        Any of ``"initial"``, ``"transitions"`` and ``"emissions"`` that you gave and that nothing
        may redraw or refit.
    rng : int or numpy.random.Generator, optional
        Draws the probabilities that you leave out, from a flat Dirichlet, and serves every later
        draw that is given no ``rng`` of its own.

    Notes
    -----
    ``sequence`` means one sequence; ``sequences`` means one, or a ``list`` of them, in which case
    per-sequence results come as a list. A step is a label, a code, or ``None`` if it is missing.
    ``known_states`` gives a state or ``None`` for every step, and makes probabilities joint
    with those states.

    Examples
    --------
    >>> model = HiddenMarkovModel(
    ...     ["Sunny", "Rainy"],
    ...     ["Dry", "Damp", "Wet"],
    ...     initial_probs=[0.7, 0.3],
    ...     transition_probs=[[0.8, 0.2], [0.4, 0.6]],
    ...     emission_probs=[[0.6, 0.3, 0.1], [0.1, 0.4, 0.5]],
    ... )
    >>> days = ["Dry", "Wet", "Wet"]
    >>> round(model.log_likelihood(days), 3)
    -3.746
    >>> model.decode(days).states
    ['Sunny', 'Rainy', 'Rainy']
    >>> model.posterior(days).round(2).tolist()
    [[0.86, 0.14], [0.27, 0.73], [0.2, 0.8]]
    >>> model.forecast(days, steps=1).state_probs.round(2).tolist()
    [[0.48, 0.52]]
    """

    def __init__(
        self,
        states: Any,
        observations: Any,
        *,
        initial_probs: Any = None,
        transition_probs: Any = None,
        emission_probs: Any = None,
        fixed: Any = (),
        rng: Seed = None,
    ) -> None:
        self._states = Labels("state", states)
        self._rng = np.random.default_rng(rng)
        given = initial_probs, transition_probs, emission_probs
        self._parameters = Parameters.given(self.states, observations, *given, fixed, self._rng)

    @classmethod
    def from_labeled(
        cls,
        sequences: Any,
        state_sequences: Any,
        *,
        states: Any = None,
        observations: Any = None,
        pseudocount: float = 0.1,
        rng: Seed = None,
    ) -> Self:
        """Build a model by counting, from sequences whose states are known.

        Labels that are not given are those seen, sorted. ``pseudocount`` is added to every count.

        Examples
        --------
        >>> days, weather = ["Dry", "Dry", "Wet"], ["Sunny", "Sunny", "Rainy"]
        >>> model = HiddenMarkovModel.from_labeled(days, weather, pseudocount=0)
        >>> model.states, model.emission_probs.tolist()
        (['Rainy', 'Sunny'], [[0.0, 1.0], [1.0, 0.0]])
        """
        if states is None:
            states = counting.labels_seen(state_sequences, "state")
        if observations is None:
            observations = counting.labels_seen(sequences, "symbol")
        blank = cls(states, observations, rng=0)
        data = blank._read(sequences)
        training.require_observations(data)
        path = read_states(state_sequences, blank._states, data.layout, "state_sequences")
        counted = counting.count(blank._states, blank.emissions, data, path, pseudocount)
        return cls(blank.states, **counted, rng=rng)

    # Parameters

    @property
    def states(self) -> list[Any]:
        """The states' labels, in order."""
        return list(self._states.names)

    @property
    def observations(self) -> list[Any]:
        """The symbols' labels, in order. Only a model of symbols has them."""
        return self._symbol_family().symbols

    @property
    def n_states(self) -> int:
        """N, the number of states."""
        return len(self._states)

    @property
    def n_observations(self) -> int:
        """M, the number of symbols."""
        return len(self._symbol_family()._labels)

    @property
    def initial_probs(self) -> Floats:
        """The N probabilities of the first state."""
        return self._parameters.initial.shown

    @initial_probs.setter
    def initial_probs(self, values: Any) -> None:
        values = in_order(values, self.states)
        self._parameters.initial = self._parameters.initial.replaced(values)

    @property
    def transition_probs(self) -> Floats:
        """N x N, with a row for each state that is moved from."""
        return self._parameters.transitions.shown

    @transition_probs.setter
    def transition_probs(self, values: Any) -> None:
        values = in_order(values, self.states, self.states)
        self._parameters.transitions = self._parameters.transitions.replaced(values)

    @property
    def emission_probs(self) -> Floats:
        """N x M, with a row for each state and a column for each symbol."""
        return self._symbol_family().probs

    @emission_probs.setter
    def emission_probs(self, values: Any) -> None:
        self._symbol_family().probs = in_order(values, self.states, self.observations)

    @property
    def emissions(self) -> Any:
        """The model's own copy of its emission family."""
        return self._parameters.emissions

    @property
    def fixed(self) -> tuple[str, ...]:
        """The blocks of parameters that are never redrawn or refitted."""
        return self._parameters.fixed

    @property
    def n_parameters(self) -> int:
        """The number of free parameters. Zeros and fixed blocks do not count."""
        return self._current().count_free()

    def initialize_parameters(self, *, rng: Seed = None) -> None:
        """Draw new parameters in place, keeping zeros and fixed blocks.

        Families other than symbols start again from the next training data.
        """
        self._parameters = self._current().redrawn(self._generator(rng))

    # Inference

    def forward(self, sequence: Any, *, known_states: Any = None) -> tuple[Floats, float]:
        """Return the textbook's unscaled alpha (T x N) and the sequence's probability.

        Raises ``FloatingPointError`` when they leave the range of floats: use :meth:`log_forward`.
        """
        data = self._scored(self._read_one(sequence, known_states))
        log_alpha, log_likelihood = inference.log_alpha(self._parameters.check(), data)
        return inference.unscaled(log_alpha, log_likelihood, "forward"), math.exp(log_likelihood)

    def backward(self, sequence: Any, *, known_states: Any = None) -> Floats:
        """Return the textbook's unscaled beta (T x N).

        Raises ``FloatingPointError`` when it leaves the range of floats: use :meth:`log_backward`.
        """
        model, data = self._parameters.check(), self._read_one(sequence, known_states)
        log_likelihood = min(inference.log_likelihood(model, data), 0.0)
        return inference.unscaled(inference.log_beta(model, data), log_likelihood, "backward")

    def log_forward(self, sequence: Any, *, known_states: Any = None) -> Floats:
        """Return log alpha (T x N): ``[t, i]`` is log P(steps up to t, state i at t)."""
        data = self._scored(self._read_one(sequence, known_states))
        return inference.log_alpha(self._parameters.check(), data)[0]

    def log_backward(self, sequence: Any, *, known_states: Any = None) -> Floats:
        """Return log beta (T x N): ``[t, i]`` is log P(steps after t, given state i at t)."""
        return inference.log_beta(self._parameters.check(), self._read_one(sequence, known_states))

    def log_likelihood(self, sequences: Any, *, known_states: Any = None) -> float:
        """Return the natural log of the probability of all the sequences: -inf if impossible."""
        model, data = self._parameters.check(), self._read(sequences, known_states)
        model.emissions._warn_of_unseen(data)
        return inference.log_likelihood(model, data)

    def filter(self, sequences: Any, *, known_states: Any = None) -> Any:
        """Return T x N probabilities of each step's state, given that step and earlier ones."""
        data = self._read(sequences, known_states)
        return data.layout.split(inference.filtered(self._parameters.check(), data))

    def posterior(self, sequences: Any, *, known_states: Any = None) -> Any:
        """Return T x N probabilities of each step's state, given the whole sequence."""
        model, data = self._parameters.check(), self._read(sequences, known_states)
        gamma = new_table(len(data.rows), model.n_states)
        inference.smooth(model, data, gamma)
        return data.layout.split(gamma)

    def viterbi(self, sequences: Any, *, known_states: Any = None) -> Any:
        """Return the most probable path, as an integer array of state codes."""
        data = self._read(sequences, known_states)
        return data.layout.split(inference.decode(self._parameters.check(), data)[0])

    def decode(self, sequences: Any, *, known_states: Any = None) -> Any:
        """Return the most probable path as a :class:`StatePath`: labels and a log-probability."""
        data = self._read(sequences, known_states)
        path, log_probs = inference.decode(self._parameters.check(), data)
        labels = data.layout.split(self._states.name(path))
        if data.layout.several:
            return list(map(StatePath, labels, log_probs))
        return StatePath(labels, log_probs[0])

    def best_paths(self, sequence: Any, k: int, *, known_states: Any = None) -> list[StatePath]:
        """Return the ``k`` most probable paths, best first, or all the possible ones if fewer."""
        data = self._read_one(sequence, known_states)
        k = min(whole_number("k", k, least=1), self.n_states ** min(len(data.rows), 64))
        _require_paths(k, data, "Ask for fewer, or use sample_paths or posterior.")
        return self._state_paths(data, inference.best_paths(self._parameters.check(), data, k))

    def sample_paths(
        self, sequence: Any, n: int, *, known_states: Any = None, rng: Seed = None
    ) -> list[StatePath]:
        """Draw ``n`` paths, each with its probability given the sequence."""
        model, data = self._parameters.check(), self._read_one(sequence, known_states)
        n, generator = whole_number("n", n), self._generator(rng)
        _require_paths(n, data, "Draw them in batches, or use posterior.")
        log_filtered = inference.log_filtered(model, data)
        paths = [sample_path(model.transitions.logs, log_filtered, generator) for _ in range(n)]
        return self._state_paths(data, paths)

    def forecast(self, sequence: Any, steps: int, *, known_states: Any = None) -> Forecast:
        """Return a :class:`Forecast` of the ``steps`` that follow the sequence."""
        model, steps = self._parameters.check(), whole_number("steps", steps)
        state_probs = new_table(steps, self.n_states)
        probs = inference.next_state_probs(model, self._read_one(sequence, known_states))
        for step in range(steps):
            state_probs[step] = probs
            probs = probs @ model.transitions.values
        return forecast_from(state_probs, model.emissions)

    # Learning

    def expectation_step(self, sequence: Any, *, known_states: Any = None) -> tuple[Floats, Floats]:
        """Return gamma (T x N) and xi (T-1 x N x N).

        ``xi[t, i, j]`` is the probability, given the sequence, of state i at t and j at t + 1.
        """
        return inference.gamma_and_xi(
            self._parameters.check(), self._read_one(sequence, known_states)
        )

    def maximization_step(self, sequence: Any, gamma: Any, xi: Any) -> None:
        """Update the parameters in place from the expected counts of one sequence."""
        model, data = self._current(), self._read_one(sequence)
        training.require_observations(data)
        length, n = len(data.rows), self.n_states
        gamma = _expected_counts("gamma", gamma, (length, n))
        moves = _expected_counts("xi", xi, (length - 1, n, n)).sum(axis=0)
        self._parameters = training.maximize(model, data, gamma, moves, 0.0)

    def train(
        self,
        sequences: Any,
        n_iterations: int = 100,
        *,
        tol: float | None = 1e-4,
        pseudocount: float = 0,
        known_states: Any = None,
        rng: Seed = None,
        progress: bool = True,
    ) -> TrainingResult:
        """Fit the parameters in place by Baum-Welch, starting from the current ones.

        Parameters
        ----------
        sequences
            One sequence, or a list of them.
        n_iterations : int
            The most updates to make.
        tol : float or None
            Stop once an update gains less than this. ``None`` runs every iteration.
        pseudocount : float
            Added to the expected count of every probability that is not zero or fixed.
        known_states : optional
            A state or ``None`` for each step.
        rng : optional
            Used only to start a family that has no parameters yet.
        progress : bool
            Whether to show a bar when the work takes more than two seconds.
        """
        settings = training.Settings(n_iterations, tol, pseudocount)
        data = self._read(sequences, known_states)
        start = training.started(self._current(), data, self._generator(rng))
        self._parameters, result = training.baum_welch(start, data, settings, progress, self._keep)
        return training.report(result)

    def train_with_multiple_starts(
        self,
        sequences: Any,
        n_starts: int = 5,
        n_iterations: int = 100,
        *,
        executor: Executor | None = None,
        tol: float | None = 1e-4,
        pseudocount: float = 0,
        known_states: Any = None,
        rng: Seed = None,
        progress: bool = True,
    ) -> TrainingResult:
        """Train from several starts and keep the best. The current parameters are start 0.

        Of starts that tie, the earliest wins; one with a collapsed variance wins only if all have
        one. Any ``concurrent.futures.Executor`` runs them side by side, with the same result.
        The other arguments are those of :meth:`train`.
        """
        settings = training.Settings(n_iterations, tol, pseudocount)
        n_starts = whole_number("n_starts", n_starts, least=1)
        data = self._read(sequences, known_states)
        current, generator = self._current(), self._generator(rng)
        starts = [
            training.started(current.redrawn(generator) if k else current, data, generator)
            for k in range(n_starts)
        ]
        self._parameters, result = training.best_of(starts, data, settings, executor, progress)
        return training.report(result)

    def aic(self, sequences: Any, *, known_states: Any = None) -> float:
        """Return 2 * n_parameters - 2 * log-likelihood. Lower is better."""
        return 2 * self.n_parameters - 2 * self.log_likelihood(sequences, known_states=known_states)

    def bic(self, sequences: Any, *, known_states: Any = None) -> float:
        """Return log(observed steps) * n_parameters - 2 * log-likelihood. Lower is better."""
        model, data = self._parameters.check(), self._scored(self._read(sequences, known_states))
        training.require_observations(data)
        penalty = math.log(np.count_nonzero(data.observed)) * self.n_parameters
        return penalty - 2 * inference.log_likelihood(model, data)

    # Simulation

    def sample(self, length: int, *, given: Any = None, rng: Seed = None) -> tuple[Ints, Any]:
        """Simulate ``length`` steps. Return the state codes, and the symbol codes or values.

        With ``given``, the simulation continues that history.
        """
        model, length = self._parameters.check(), whole_number("length", length)
        require_memory("The sample", length * (3 + model.emissions.n_dims), "Draw it in parts.")
        first, generator = model.initial.sums, self._generator(rng)
        if given is not None:
            first = sampling.cumulative(inference.next_state_probs(model, self._read_one(given)))
        states = empty(length, INT64)
        sampling.draw_states(first, model.transitions.sums, generator.random(length), states)
        return states, model.emissions.sample(states, generator)

    def generate_sequence(self, length: int, *, given: Any = None, rng: Seed = None) -> Any:
        """Return just the observations of :meth:`sample`."""
        return self.sample(length, given=given, rng=rng)[1]

    def stationary_distribution(self) -> Floats:
        """Return the long-run share of time in each state, or raise if it is not unique."""
        transitions = self._current().transitions.values
        group, *others = sampling.closed_groups(transitions)
        if others:
            raise ValueError(
                "The stationary distribution is not unique: the chain can never leave "
                f"{self._states.name(group)}, nor {self._states.name(others[0])}. "
                "Use forecast to see where it goes from a given start."
            )
        probs = np.zeros(self.n_states)
        probs[group] = sampling.stationary(transitions[np.ix_(group, group)])
        return probs

    # Saving and showing

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the labels, the parameters and ``fixed`` to a JSON file, exactly and atomically."""
        storage.save(path, self.states, self._current())

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, family: Any = None, rng: Seed = None) -> Self:
        """Read a saved model. No code in the file is run.

        For a family of your own, pass its class as ``family``, or an instance if the class needs
        arguments. The generator is not saved, so pass ``rng`` for repeatable draws.
        """
        return cls(**storage.load(path, family), rng=rng)

    def __repr__(self) -> str:
        family = self.emissions
        emits = family._labels.listing() if family._labels else type(family).__name__
        return f"<HiddenMarkovModel: states {self._states.listing()}; emits {emits}>"

    def _repr_html_(self) -> str:
        return display.as_html(self.states, self._current())

    def __copy__(self) -> Self:
        """Parameters change in place, so even a shallow copy must have its own."""
        return copy.deepcopy(self)

    # Reading arguments

    def _current(self) -> Parameters:
        return self._parameters.check(may_be_untrained=True)

    def _keep(self, parameters: Parameters) -> None:
        self._parameters = parameters

    def _generator(self, rng: Seed) -> np.random.Generator:
        return self._rng if rng is None else np.random.default_rng(rng)

    def _symbol_family(self) -> Categorical:
        family = self._parameters.emissions
        if not isinstance(family, Categorical):
            kind = type(family).__name__
            raise AttributeError(f"A {kind} model has no symbols. See model.emissions.")
        return family

    def _read(self, sequences: Any, known_states: Any = None) -> Observations:
        family: EmissionFamily = self._parameters.emissions
        if type(sequences) is ndarray and sequences.ndim == family.n_dims == 1:
            data = family._encode(sequences, single(len(sequences)))
        else:
            steps, layout = join(sequences, family.n_dims, family._labels)
            data = family._encode(steps, layout)
            warn_of_single_steps(data)
        if known_states is not None:
            known = read_states(known_states, self._states, data.layout, "known_states")
            data.known = known if (known < self.n_states).any() else None
        return data

    def _read_one(self, sequence: Any, known_states: Any = None) -> Observations:
        data = self._read(sequence, known_states)
        if data.layout.several:
            raise ValueError(
                "This method takes one sequence, but got a list of sequences. Call it on each."
            )
        return data

    def _scored(self, data: Observations) -> Observations:
        self._parameters.emissions._warn_of_unseen(data)
        return data

    def _state_paths(self, data: Observations, paths: list[Ints]) -> list[StatePath]:
        log_probs = inference.path_log_probs(self._parameters, data, paths)
        return list(map(StatePath, map(self._states.name, paths), log_probs))


def _require_paths(count: int, data: Observations, mend: str) -> None:
    if count > MAX_PATHS:
        raise ValueError(f"{count:,} paths is over the limit of {MAX_PATHS:,}. {mend}")
    require_memory("These paths", 2 * count * len(data.rows), mend, limit_gb=2)


def _expected_counts(name: str, values: Any, shape: tuple[int, ...]) -> Floats:
    counts = finite_array(name, values)
    if counts.shape != shape and (counts.size or shape[0]):
        raise ValueError(f"{name} has shape {counts.shape} but this sequence needs {shape}.")
    require_all(name, counts, counts >= 0, "A probability cannot be negative.")
    counts = counts.reshape(shape)
    sums = counts.sum(axis=tuple(range(1, len(shape))))
    if (np.abs(sums - 1) > 0.005).any():
        t = int(np.argmax(np.abs(sums - 1) > 0.005))
        raise ValueError(f"{name}[{t}] sums to {sums[t]:g}, not 1. Normalize each step as a whole.")
    return counts
