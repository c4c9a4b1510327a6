"""Smoothing, by the recursion beta[t, i] = sum_j A[i, j] b_j(x[t + 1]) beta[t + 1, j]."""

from collections.abc import Sized

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints, kernel, scratch, summing_kernel


@summing_kernel
def scaled_smooth(
    states: Sized,
    transitions: Floats,
    table: Floats,
    rows: Ints,
    bounds: Ints,
    log_likelihoods: Floats,
    trellis: Floats,
    moves: Floats,
) -> None:
    """Turn the ``trellis`` of a scaled forward pass into gamma, in place.

    Unless ``moves`` is empty, xi summed over time is put in it.
    Sequences that the forward pass doubted are skipped; in the others, beta stays in range.
    """
    n = len(states)
    beta, ahead = scratch(n), scratch(n)
    moves.fill(0.0)
    width = n if n < 12 else len(moves)  # equal, but a long row is faster when not unrolled

    for s in range(len(bounds) - 1):
        if np.isnan(log_likelihoods[s]):
            continue
        for i in range(n):
            beta[i], ahead[i] = 1.0, 0.0

        for t in range(bounds[s + 1] - 1, bounds[s] - 1, -1):
            total = 0.0
            for i in range(n):
                total += trellis[t, i] * beta[i]
            if total < 0.5:  # the total holds still, except where the forward pass rescaled
                for i in range(n):
                    beta[i] /= total
                    ahead[i] /= total
                total = 1.0
            share = 1.0 / total

            if len(moves):
                for i in range(n):
                    weight = trellis[t, i] * share
                    for j in range(width):
                        moves[i, j] += weight * ahead[j]
            row = rows[t]
            for i in range(n):
                trellis[t, i] *= beta[i] * share
                ahead[i] = table[row, i] * beta[i]

            for i in range(n):
                future = 0.0
                for j in range(n):
                    future += transitions[i, j] * ahead[j]
                beta[i] = future

    for i in range(len(moves)):
        for j in range(len(moves)):
            moves[i, j] *= transitions[i, j]


@kernel
def log_smooth(log_transitions: Floats, trellis: Floats, xi: Floats) -> None:
    """Turn the ``trellis`` of a forward pass in logs into gamma, in place, and add to ``xi``.

    Once the next state is known, later observations say nothing more about this one. So each
    gamma[t + 1, j] is shared among the states i in proportion to alpha[t, i] A[i, j].
    An ``xi`` of one N x N slice receives the sum over time.
    """
    length, n = trellis.shape
    gamma, shares = scratch(n), scratch(n)

    for t in range(length - 1, -1, -1):
        for i in range(n):
            gamma[i] = np.exp(trellis[t, i]) if t == length - 1 else 0.0
        for j in range(n):
            if t == length - 1 or trellis[t + 1, j] == 0.0:
                continue
            largest, total = -np.inf, 0.0
            for i in range(n):
                shares[i] = trellis[t, i] + log_transitions[i, j]
                largest = max(largest, shares[i])
            for i in range(n):
                shares[i] = np.exp(shares[i] - largest) if shares[i] > -np.inf else 0.0
                total += shares[i]
            for i in range(n):
                move = trellis[t + 1, j] * shares[i] / total
                gamma[i] += move
                if xi.size:
                    xi[min(t, len(xi) - 1), i, j] += move
        for i in range(n):
            trellis[t, i] = gamma[i]


@kernel
def log_backward(log_transitions: Floats, log_table: Floats, rows: Ints, log_beta: Floats) -> None:
    """Fill in ``log_beta``, T x N, for one sequence."""
    n = len(log_transitions)
    log_beta[-1:].fill(0.0)
    for t in range(len(rows) - 2, -1, -1):
        for i in range(n):
            total = -np.inf
            for j in range(n):
                term = log_transitions[i, j] + log_table[rows[t + 1], j] + log_beta[t + 1, j]
                total = np.logaddexp(total, term)
            log_beta[t, i] = total
