"""Forecast and score each step from the steps before it, in one pass over the data."""

import math
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from hmmbook import inference, training
from hmmbook.algorithms.compiling import Floats
from hmmbook.algorithms.forward import log_forward
from hmmbook.model import HiddenMarkovModel
from hmmbook.parameters import Parameters
from hmmbook.results import forecast_from
from hmmbook.sequences import Layout, Observations, join


class Continuation(NamedTuple):
    """New steps and their history: apart, joined, and where the new ones lie in the join."""

    new: Observations
    history: Observations | None
    whole: Observations
    new_steps: Any


def log_likelihood_per_step(
    model: HiddenMarkovModel, sequences: Any, *, given: Any = None
) -> float:
    """Return the log-likelihood divided by the number of observed steps. Higher is better.

    Parameters
    ----------
    model : HiddenMarkovModel
    sequences
        One sequence or a list of them, which training should not have seen.
    given : optional
        The history that each sequence continues, such as the training data. It is not scored,
        but it takes the place of the initial probabilities, which describe only a first step.

    Examples
    --------
    >>> from hmmbook.datasets import doormat_model
    >>> round(log_likelihood_per_step(doormat_model(), ["Wet", None, "Wet"]), 3)
    -1.439
    >>> round(log_likelihood_per_step(doormat_model(), ["Wet"], given=["Wet", "Wet"]), 3)
    -1.169
    """
    new, history, whole, _ = _read(model, sequences, given)
    parameters = model._parameters.check()
    training.require_observations(model._scored(new))
    total = inference.log_likelihood(parameters, whole)
    if history is not None:
        before = inference.log_likelihood(parameters, history)
        if before == -math.inf:
            inference.filtered(parameters, history)  # raises, naming the step
        total -= before
    return total / int(np.count_nonzero(new.observed))


def step_log_likelihoods(model: HiddenMarkovModel, sequences: Any, *, given: Any = None) -> Any:
    """Return log P(step t, given the steps before it) for every t, or NaN where t is missing.

    These are the terms that :func:`log_likelihood_per_step` averages, and it takes the same
    arguments. Subtract two models' terms to get the input for :func:`block_bootstrap`.
    An impossible step raises ``ImpossibleSequenceError``, since no later term is defined.

    Examples
    --------
    >>> from hmmbook.datasets import doormat_model
    >>> np.exp(step_log_likelihoods(doormat_model(), ["Dry", "Wet"])).round(3).tolist()
    [0.45, 0.191]
    """
    new, _, whole, new_steps = _read(model, sequences, given)
    parameters = model._parameters.check()
    model._scored(new)
    return new.layout.split(score_steps(parameters, whole)[new_steps])


def one_step_forecasts(model: HiddenMarkovModel, sequences: Any, *, given: Any = None) -> Any:
    """Return a ``Forecast`` whose row t predicts step t from the steps before it alone.

    Row t equals ``model.forecast(sequence[:t], 1)``, but all the rows together cost one forward
    pass. ``given`` is the history that the sequence continues. Several sequences give a list.

    Examples
    --------
    >>> from hmmbook.datasets import doormat_model
    >>> forecasts = one_step_forecasts(doormat_model(), ["Wet", "Wet", "Dry"])
    >>> forecasts.observation_probs[:, 2].round(2).tolist()  # the chance of Wet
    [0.22, 0.29, 0.31]
    """
    new, _, whole, new_steps = _read(model, sequences, given)
    parameters = model._parameters.check()
    filtered = inference.filtered(parameters, whole)
    predicted = np.empty_like(filtered)
    np.matmul(filtered[:-1], parameters.transitions.values, out=predicted[1:])
    starts = whole.layout.bounds[:-1]
    predicted[starts[starts < len(predicted)]] = parameters.initial.values

    forecasts = new.layout.split(predicted[new_steps])
    if new.layout.several:
        return [forecast_from(state_probs, model.emissions) for state_probs in forecasts]
    return forecast_from(forecasts, model.emissions)


def score_steps(parameters: Parameters, data: Observations) -> Floats:
    """Return log c for every step, exactly, or raise if a sequence is impossible."""
    table, rows = inference.log_table(parameters, data)
    logs = parameters.initial.logs, parameters.transitions.logs
    scores = np.empty(len(rows))
    for start, stop in pairwise(data.layout.bounds.tolist()):
        scores[start:stop] = log_forward(*logs, table, rows[start:stop], inference.UNWANTED)
    if not np.isfinite(scores).all():
        inference.filtered(parameters, data)  # raises, naming the step
    scores[~data.observed] = np.nan
    return scores


def _read(model: HiddenMarkovModel, sequences: Any, given: Any) -> Continuation:
    if not isinstance(model, HiddenMarkovModel):
        raise ValueError(
            f"The first argument is a HiddenMarkovModel; got {type(model).__name__}. "
            "Training changes the model in place, so pass the model itself."
        )
    if given is None:
        new = model._read(sequences)
        return Continuation(new, None, new, slice(None))

    family = model.emissions
    steps, layout = join(sequences, family.n_dims, family._labels)
    past, past_layout = join(given, family.n_dims, family._labels)
    if len(past_layout.bounds) != len(layout.bounds):
        raise ValueError(
            f"given holds {len(past_layout.bounds) - 1} sequence(s) but there are "
            f"{len(layout.bounds) - 1} to continue them. Give a history for each; it may be empty."
        )
    new = family._encode(steps, layout)
    history = family._encode(past, replace(past_layout, name="given"))

    spans = zip(
        pairwise(past_layout.bounds.tolist()), pairwise(layout.bounds.tolist()), strict=True
    )
    pieces = [piece for (a, b), (c, d) in spans for piece in (past[a:b], steps[c:d])]
    joined: Any
    if type(past) is type(steps) is np.ndarray and past.dtype == steps.dtype:
        joined = np.concatenate([piece for piece in pieces if len(piece)] or pieces)
    else:
        joined = list(chain.from_iterable(pieces))
    whole = family._encode(joined, Layout(past_layout.bounds + layout.bounds, layout.several))
    is_new = np.repeat(np.arange(len(pieces)) % 2 == 1, [len(piece) for piece in pieces])
    return Continuation(new, history, whole, is_new)
