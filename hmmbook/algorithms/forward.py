"""The forward recursion: alpha[t, j] = sum_i alpha[t - 1, i] A[i, j] b_j(x[t]).

It comes twice. The scaled pass is fast, and knows when underflow may have spoiled its answer.
The pass in logs is slower and cannot underflow.
"""

from collections.abc import Sized

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints, kernel, scratch, summing_kernel

# Weights are rescaled only when their total falls this low, which saves a log at most steps.
RESCALE_BELOW = 1e-40
# Underflow takes less than 1e-300 from a weight. That is nothing beside a total above this...
SAFE_TOTAL = 1e-140
# ...if no transition is rarer than this, for then no state's future is 1e60 times another's.
SAFE_TRANSITION = 1e-60
# Otherwise we follow what may have been lost, in units of 1e-300, and allow 1e-20 of the total.
SAFE_LOSS = 1e280


@summing_kernel
def move(states: Sized, weights: Floats, transitions: Floats, result: Floats) -> None:
    """Put ``weights @ transitions`` in ``result``."""
    for j in range(len(states)):
        total = 0.0
        for i in range(len(states)):
            total += weights[i] * transitions[i, j]
        result[j] = total


@summing_kernel
def scaled_forward(
    states: Sized,
    initial: Floats,
    transitions: Floats,
    table: Floats,
    rows: Ints,
    bounds: Ints,
    trellis: Floats,
    log_likelihoods: Floats,
) -> None:
    """Add in each sequence's log-likelihood, or NaN where it must be redone in logs.

    ``table`` holds nothing above 1. Unless ``trellis`` is empty, its row t receives a multiple
    of alpha[t].
    """
    n = len(states)
    alpha, predicted = scratch(n), scratch(n)
    lost, lost_next = scratch(n), scratch(n)
    may_lose_states = False
    for j in range(n):
        for i in range(n):
            if transitions[i, j] < SAFE_TRANSITION:
                may_lose_states = True

    for s in range(len(bounds) - 1):
        log_scale, total = 0.0, 1.0
        for j in range(n):
            predicted[j], lost[j], lost_next[j] = initial[j], 0.0, 0.0

        for t in range(bounds[s], bounds[s + 1]):
            row = rows[t]
            total = lost_total = 0.0
            for j in range(n):
                alpha[j] = predicted[j] * table[row, j]
                total += alpha[j]
            if may_lose_states:
                for j in range(n):
                    lost[j] = lost_next[j] * table[row, j] + 1.0
                    lost_total += lost[j]
            if total < SAFE_TOTAL or lost_total > SAFE_LOSS * total:
                log_scale = np.nan
                break

            if total < RESCALE_BELOW:
                for j in range(n):
                    alpha[j] /= total
                    lost[j] /= total
                log_scale += np.log(total)
                total = 1.0
            if len(trellis):
                for j in range(n):
                    trellis[t, j] = alpha[j]

            move(states, alpha, transitions, predicted)
            if may_lose_states:
                move(states, lost, transitions, lost_next)

        log_likelihoods[s] += log_scale + np.log(total)


@kernel
def log_sum_exp(terms: Floats, n: int) -> float:
    """Return log(sum(exp(terms))), for ``n`` terms, without leaving the range of floats."""
    largest = -np.inf
    for i in range(n):
        largest = max(largest, terms[i])
    total = 0.0
    for i in range(n):
        if terms[i] > largest - 50.0:  # smaller terms vanish in the rounding
            total += np.exp(terms[i] - largest)
        elif terms[i] == largest:
            total += 1.0
    return largest + np.log(total)


def log_forward(
    log_initial: Floats, log_transitions: Floats, log_table: Floats, rows: Ints, trellis: Floats
) -> Floats:
    """Return log P(x[t] | earlier steps) for one sequence: -inf from an impossible step on.

    Unless ``trellis`` is empty, its row t receives log P(state | steps up to t).
    """
    log_steps = np.full(len(rows), -np.inf)
    _log_forward(log_initial, log_transitions, log_table, rows, trellis, log_steps)
    return log_steps


@kernel
def _log_forward(
    log_initial: Floats,
    log_transitions: Floats,
    log_table: Floats,
    rows: Ints,
    trellis: Floats,
    log_steps: Floats,
) -> None:
    n = len(log_initial)
    log_alpha, predicted, terms = scratch(n), scratch(n), scratch(n)
    for j in range(n):
        predicted[j] = log_initial[j]

    for t in range(len(rows)):
        for j in range(n):
            log_alpha[j] = predicted[j] + log_table[rows[t], j]
        log_steps[t] = log_sum_exp(log_alpha, n)
        if log_steps[t] == -np.inf:
            break
        for j in range(n):
            log_alpha[j] -= log_steps[t]
            if len(trellis):
                trellis[t, j] = log_alpha[j]
        for j in range(n):
            for i in range(n):
                terms[i] = log_alpha[i] + log_transitions[i, j]
            predicted[j] = log_sum_exp(terms, n)
