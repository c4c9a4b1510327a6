"""Ancestral sampling, and where a chain settles in the long run."""

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints, kernel


def cumulative(probs: Floats) -> Floats:
    """Return running sums along each row, ending on exactly 1 so that no draw falls past them."""
    sums = np.cumsum(np.ascontiguousarray(np.atleast_2d(probs)), axis=1)
    return sums / sums[:, -1:]


@kernel
def _pick(sums: Floats, row: int, uniform: float) -> int:
    """Find the first running sum above ``uniform`` by halving. It is never that of a zero."""
    first, count = 0, sums.shape[1]
    while count > 1:
        half = count // 2
        first += half * (sums[row, first + half - 1] <= uniform)
        count -= half
    return first


@kernel
def draw_states(
    initial_sums: Floats, transition_sums: Floats, uniforms: Floats, states: Ints
) -> None:
    """Walk the chain, spending one uniform number on each step."""
    for t in range(len(uniforms)):
        if t == 0:
            states[t] = _pick(initial_sums, 0, uniforms[t])
        else:
            states[t] = _pick(transition_sums, states[t - 1], uniforms[t])


@kernel
def draw_symbols(emission_sums: Floats, states: Ints, uniforms: Floats, symbols: Ints) -> None:
    """Draw each step's symbol from the row of its state."""
    for t in range(len(states)):
        symbols[t] = _pick(emission_sums, states[t], uniforms[t])


def closed_groups(transitions: Floats) -> list[Ints]:
    """Return the smallest groups of states that the chain cannot leave."""
    from scipy.sparse.csgraph import connected_components

    _, group = connected_components(transitions > 0, connection="strong")
    source, target = np.nonzero(transitions)
    leaky = group[source[group[source] != group[target]]]
    return [np.flatnonzero(group == g) for g in np.setdiff1d(group, leaky)]


def stationary(transitions: Floats) -> Floats:
    """Solve p = p A for a chain in which every state can reach every other.

    States are removed one by one, their traffic rerouted, and then put back (the method of
    Grassmann, Taksar and Heyman). It never subtracts, so a move of 1e-30 counts in full.
    """
    moves = transitions.copy()
    for k in range(len(moves) - 1, 0, -1):
        moves[:k, k] /= moves[k, :k].sum()
        moves[:k, :k] += np.outer(moves[:k, k], moves[k, :k])
    probs = np.ones(len(moves))
    for k in range(1, len(moves)):
        probs[k] = probs[:k] @ moves[:k, k]
        probs[: k + 1] /= probs[: k + 1].sum()
    return probs
