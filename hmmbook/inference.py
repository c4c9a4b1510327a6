"""Exact inference: run the fast kernels, and redo in logs any sequence that they doubt."""

import math
from typing import Any, NoReturn

import numpy as np
from numpy import exp, zeros

from hmmbook.algorithms import backward, forward, viterbi
from hmmbook.algorithms.compiling import Floats, Ints, laid_out
from hmmbook.algorithms.rescaling import normalize_rows, shift_rows
from hmmbook.algorithms.threads import in_shares
from hmmbook.checks import new_table, require_memory, require_trellis
from hmmbook.parameters import Parameters
from hmmbook.sequences import Observations

UNWANTED = np.empty((0, 0))  # tells a kernel not to store that result
LOG_SMALLEST, LOG_LARGEST = math.log(np.finfo(float).tiny), math.log(np.finfo(float).max)


class ImpossibleSequenceError(ValueError):
    """No path of states can produce the sequence. The message names the first step at fault."""


def log_table(model: Parameters, data: Observations) -> tuple[Floats, Ints]:
    """Return a new table of log-likelihoods, and each step's row in it.

    A step whose state is known gets a row of its own, in which the other states are impossible.
    """
    n = model.n_states
    table, rows = model.emissions._log_table(data, n), data.rows
    if data.known is None:
        return table, rows

    steps = np.flatnonzero(data.known < n)
    pairs, which = np.unique(rows[steps] * n + data.known[steps], return_inverse=True)
    extra = np.full((len(pairs), n), -np.inf)
    extra[np.arange(len(pairs)), pairs % n] = table.flat[pairs]
    rows = rows.copy()
    rows[steps] = len(table) + which
    return np.vstack([table, extra]), rows


def shifted_table(model: Parameters, data: Observations, logs: bool) -> tuple[Floats, Ints, Floats]:
    """Return likelihoods of at most 1, the rows, and what the shift took from each sequence.

    That last array is new, and the kernels add each sequence's score to it.
    """
    family: Any = model.emissions
    bounds = data.layout.bounds
    scores = zeros(len(bounds) - 1)
    if data.known is not None:
        table, rows = log_table(model, data)
    elif family._labels is not None:  # symbols keep a table that serves any data
        return family._matrix.log_table if logs else family._matrix.table, data.rows, scores
    else:
        table, rows = family._log_table(data, model.n_states), data.rows
    if shift_rows(model.states, table, rows, bounds, scores, logs):
        exp(table, table)
    return table, rows, scores


def _scaled_passes(
    model: Parameters,
    table: Floats,
    rows: Ints,
    trellis: Floats,
    moves: Floats | None,
    bounds: Ints,
    scores: Floats,
) -> None:
    """Go forward, adding to ``scores``, and back again unless ``moves`` is None."""
    states, initial = model.states, model.initial.values
    ahead, back = laid_out(model.transitions.values)
    forward.scaled_forward(states, initial, ahead, table, rows, bounds, trellis, scores)
    if moves is not None:
        backward.scaled_smooth(states, back, table, rows, bounds, scores, trellis, moves)


def _redo_in_logs(
    model: Parameters, data: Observations, log_likelihoods: Floats, trellis: Floats
) -> list[slice]:
    """Mend the log-likelihoods that are NaN, and return those sequences' steps.

    Their part of the trellis is left holding logs of filtered probabilities.
    """
    doubted = np.flatnonzero(np.isnan(log_likelihoods)).tolist()
    if not doubted:
        return []
    table, rows, removed = shifted_table(model, data, logs=True)
    bounds = data.layout.bounds
    spans = [slice(bounds[s], bounds[s + 1]) for s in doubted]
    for s, span in zip(doubted, spans, strict=True):
        chain = model.initial.logs, model.transitions.logs
        log_steps = forward.log_forward(*chain, table, rows[span], trellis[span])
        log_likelihoods[s] = removed[s] + log_steps.sum()
        if len(trellis) and log_steps[-1] == -np.inf:
            _refuse(data, span.start + int(np.argmin(log_steps)))
    return spans


def _refuse(data: Observations, index: int) -> NoReturn:
    cause = "a zero in the initial, transition or emission probabilities"
    if data.known is not None:
        cause = f"known_states, and for {cause}"
    raise ImpossibleSequenceError(
        f"The sequence becomes impossible at {data.layout.place(index)}: no state that can be "
        f"reached there can emit what was seen. Look for {cause}."
    )


def log_likelihood(model: Parameters, data: Observations) -> float:
    """Return the total log-likelihood, storing no trellis."""
    table, rows, scores = shifted_table(model, data, logs=False)
    _scaled_passes(model, table, rows, UNWANTED, None, data.layout.bounds, scores)
    total = math.fsum(scores.tolist()) if data.layout.several else scores.item()
    if math.isnan(total):
        _redo_in_logs(model, data, scores, UNWANTED)
        return math.fsum(scores.tolist())
    return total


def filtered(model: Parameters, data: Observations) -> Floats:
    """Return P(state | steps so far) for every step."""
    trellis = new_table(len(data.rows), model.n_states)
    table, rows, scores = shifted_table(model, data, logs=False)
    _scaled_passes(model, table, rows, trellis, None, data.layout.bounds, scores)
    for span in _redo_in_logs(model, data, scores, trellis):
        exp(trellis[span], out=trellis[span])
    normalize_rows(trellis)
    return trellis


def smooth(model: Parameters, data: Observations, gamma: Floats, moves: Floats = UNWANTED) -> float:
    """Fill ``gamma``, and ``moves`` with xi summed over time. Return the log-likelihood."""
    table, rows, scores = shifted_table(model, data, logs=False)
    bounds = data.layout.bounds
    if data.layout.several and not len(moves):  # a sum of moves would vary with the threads
        in_shares(_scaled_passes, (model, table, rows, gamma, moves), bounds, scores, gamma.size)
    else:
        _scaled_passes(model, table, rows, gamma, moves, bounds, scores)
    total = math.fsum(scores.tolist()) if data.layout.several else scores.item()
    if math.isnan(total):
        del table  # make room for the table of logs
        for span in _redo_in_logs(model, data, scores, gamma):
            backward.log_smooth(model.transitions.logs, gamma[span], moves[None])
        return math.fsum(scores.tolist())
    return total


def log_filtered(model: Parameters, data: Observations) -> Floats:
    """Return log P(state | steps so far) for one sequence, or raise if it is impossible."""
    trellis = new_table(len(data.rows), model.n_states)
    if len(trellis):
        _redo_in_logs(model, data, np.full(len(data.layout.bounds) - 1, np.nan), trellis)
    return trellis


def gamma_and_xi(model: Parameters, data: Observations) -> tuple[Floats, Floats]:
    """Return both posteriors in full, for one sequence."""
    shape = (max(len(data.rows) - 1, 0), model.n_states, model.n_states)
    mend = "Use posterior for gamma alone, or train, which never stores xi."
    require_memory("xi", math.prod(shape), mend, limit_gb=2)
    gamma, xi = log_filtered(model, data), zeros(shape)
    backward.log_smooth(model.transitions.logs, gamma, xi)
    return gamma, xi


def log_alpha(model: Parameters, data: Observations) -> tuple[Floats, float]:
    """Return log alpha and the log-likelihood, for one sequence."""
    trellis = new_table(len(data.rows), model.n_states)
    trellis.fill(-np.inf)
    chain = model.initial.logs, model.transitions.logs
    log_steps = forward.log_forward(*chain, *log_table(model, data), trellis)
    trellis += np.cumsum(log_steps)[:, None]
    return trellis, float(log_steps.sum())


def log_beta(model: Parameters, data: Observations) -> Floats:
    """Return log beta for one sequence."""
    trellis = new_table(len(data.rows), model.n_states)
    backward.log_backward(model.transitions.logs, *log_table(model, data), trellis)
    return trellis


def unscaled(logs: Floats, log_likelihood: float, name: str) -> Floats:
    """Leave the logs, unless that would turn a possible sequence's values into 0 or inf."""
    outside = np.isfinite(logs) & ((logs < LOG_SMALLEST) | (logs > LOG_LARGEST))
    if log_likelihood > -np.inf and (outside.any() or log_likelihood > LOG_LARGEST):
        steps = np.flatnonzero(outside.any(axis=1)).tolist() or [len(logs) - 1]
        raise FloatingPointError(
            f"The {name} values leave the range of floats at step "
            f"{steps[0] if name == 'forward' else steps[-1]}. "
            f"Use log_{name} or log_likelihood, which work at any length."
        )
    with np.errstate(under="ignore", over="ignore"):
        return exp(logs)


def decode(model: Parameters, data: Observations) -> tuple[Ints, list[float]]:
    """Return the best paths, end to end, and the log-probability of each."""
    require_trellis(len(data.rows), model.n_states)
    table, rows, scores = shifted_table(model, data, logs=True)
    initial, moves = model.initial.logs, model.transitions.logs
    path = viterbi.viterbi(initial, moves, table, rows, data.layout.bounds, scores)
    log_probs = scores.tolist()
    if -math.inf in log_probs:
        filtered(model, data)  # raises, naming the step
    return path, log_probs


def best_paths(model: Parameters, data: Observations, k: int) -> list[Ints]:
    """Return up to ``k`` possible paths for one sequence, best first."""
    best, _ = decode(model, data)
    if not len(best):
        return [best]
    table, rows, _ = shifted_table(model, data, logs=True)
    return viterbi.best_paths(model.initial.logs, model.transitions.logs, table, rows, k)


def path_log_probs(model: Parameters, data: Observations, paths: list[Ints]) -> list[float]:
    """Return log P(path, sequence) for each path through one sequence."""
    table, rows = log_table(model, data)
    initial, transitions = model.initial.logs, model.transitions.logs
    return [
        float(initial[z[:1]].sum() + transitions[z[:-1], z[1:]].sum() + table[rows, z].sum())
        for z in paths
    ]


def next_state_probs(model: Parameters, data: Observations) -> Floats:
    """Return the distribution of the state that follows one sequence."""
    if not len(data.rows):
        return model.initial.values
    return filtered(model, data)[-1] @ model.transitions.values
