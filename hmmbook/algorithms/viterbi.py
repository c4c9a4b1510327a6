"""The Viterbi recursion: delta[t, j] = max_i (delta[t - 1, i] + log A[i, j]) + log b_j(x[t]).

No backpointers are stored. The way back needs one per step, so it works out just that one.
"""

import heapq
from collections.abc import Sized

import numpy as np
from numpy import empty

from hmmbook.algorithms.compiling import LARGEST_UNROLLED, Floats, Ints, kernel, scratch, sized
from hmmbook.algorithms.threads import in_shares

# Scores are brought back to 0 from here, or one wild outlier would round away all that follows.
RECENTER_BELOW = -1e4
# Scores this close tie, so that rounding, which differs between machines, picks no path.
TIE = 1e-10
# With fewer steps than this in all, it does not pay to find the longest sequence or use threads.
FEW_STEPS = 500


@kernel
def larger(a: float, b: float) -> float:
    """Like ``max``, but one instruction, because it need not look out for NaN."""
    return a if a > b else b


@kernel
def best_scores(
    states: Sized,
    log_initial: Floats,
    log_transitions: Floats,
    log_table: Floats,
    rows: Ints,
    delta: Floats,
) -> float:
    """Fill ``delta``, each row up to a constant, and return the best path's log-probability."""
    n = len(states)
    scores, arriving = scratch(n), scratch(n)
    for j in range(n):
        arriving[j] = log_initial[j]
    removed = 0.0

    for t in range(len(rows)):
        row = rows[t]
        for j in range(n):
            scores[j] = arriving[j] + log_table[row, j]
        if scores[0] < RECENTER_BELOW or t == len(rows) - 1:
            best = -np.inf
            for j in range(n):
                best = larger(scores[j], best)
            removed += best
            if best == -np.inf:
                break
            for j in range(n):
                scores[j] -= best

        for j in range(n):
            delta[t, j] = scores[j]

        if n <= LARGEST_UNROLLED:  # the textbook's order, which unrolls best
            for j in range(n):
                top = scores[0] + log_transitions[0, j]
                for i in range(1, n):
                    top = larger(scores[i] + log_transitions[i, j], top)
                arriving[j] = top
        else:  # along the rows, skipping the states that this step cannot have
            for j in range(n):
                arriving[j] = scores[0] + log_transitions[0, j]
            for i in range(1, n):
                score = scores[i]
                if score > -np.inf:
                    for j in range(n):
                        arriving[j] = larger(score + log_transitions[i, j], arriving[j])
    return removed


@kernel
def first_to_tie(states: Sized, scores: Floats, best: float) -> int:
    """Return the lowest state whose score ties with the best."""
    for i in range(len(states) - 1):
        if scores[i] >= best - TIE:
            return i
    return len(states) - 1


@kernel
def trace_back(
    states: Sized, log_transitions: Floats, delta: Floats, path: Ints, stop: int
) -> None:
    """Fill ``path[:stop]``, last step first, with the best way into the state that follows."""
    n = len(states)
    scores, onward = scratch(n), scratch(n)
    following = path[stop] if stop < len(path) else -1  # nothing follows the last step
    for i in range(n):
        onward[i] = log_transitions[i, following] if following >= 0 else 0.0

    for t in range(stop - 1, -1, -1):
        best = -np.inf
        for i in range(n):
            scores[i] = delta[t, i]
            if n <= LARGEST_UNROLLED:
                scores[i] += onward[i]
            elif scores[i] > -np.inf and following >= 0:  # a long column is slow to read whole
                scores[i] += log_transitions[i, following]
            best = larger(scores[i], best)
        path[t] = state = first_to_tie(states, scores, best)

        if state != following:  # most steps stay, and then need not wait for the one that follows
            following = state
            for i in range(n if n <= LARGEST_UNROLLED else 0):
                onward[i] = log_transitions[i, state]


@kernel
def _decode_each(
    states: Sized,
    log_initial: Floats,
    log_transitions: Floats,
    log_table: Floats,
    rows: Ints,
    bounds: Ints,
    delta: Floats,
    path: Ints,
    log_probs: Floats,
) -> None:
    for s in range(len(bounds) - 1):
        start, stop = bounds[s], bounds[s + 1]
        steps = rows[start:stop]
        log_probs[s] += best_scores(states, log_initial, log_transitions, log_table, steps, delta)
        if log_probs[s] > -np.inf:
            trace_back(states, log_transitions, delta, path[start:stop], stop - start)


@kernel
def _longest(bounds: Ints) -> int:
    longest = 0
    for s in range(len(bounds) - 1):
        longest = max(longest, bounds[s + 1] - bounds[s])
    return longest


def _decode_share(
    log_initial: Floats,
    log_transitions: Floats,
    log_table: Floats,
    rows: Ints,
    path: Ints,
    bounds: Ints,
    log_probs: Floats,
) -> None:
    n = len(log_initial)
    delta = empty((_longest(bounds), n))
    _decode_each(
        sized(n), log_initial, log_transitions, log_table, rows, bounds, delta, path, log_probs
    )


def viterbi(
    log_initial: Floats,
    log_transitions: Floats,
    log_table: Floats,
    rows: Ints,
    bounds: Ints,
    log_probs: Floats,
) -> Ints:
    """Return the best paths, end to end, and add each one's log-probability to ``log_probs``.

    Where that is -inf the sequence is impossible, and its path means nothing.
    """
    n, path = len(log_initial), empty(len(rows), rows.dtype)
    if len(rows) < FEW_STEPS:
        delta = empty((len(rows), n))
        _decode_each(
            sized(n), log_initial, log_transitions, log_table, rows, bounds, delta, path, log_probs
        )
    else:
        arguments = log_initial, log_transitions, log_table, rows, path
        in_shares(_decode_share, arguments, bounds, log_probs, len(rows) * n)
    return path


def best_paths(
    log_initial: Floats, log_transitions: Floats, log_table: Floats, rows: Ints, k: int
) -> list[Ints]:
    """Return up to ``k`` possible paths for one possible sequence, best first.

    Read from its end, every path but the best follows a better one for a while, takes one
    detour, and goes back from there by the best route. ``delta`` says what each detour costs.
    """
    n, length = len(log_initial), len(rows)
    delta = empty((length, n))
    best_scores(sized(n), log_initial, log_transitions, log_table, rows, delta)

    paths = [empty(length, np.int64)]
    cost, stop = 0.0, length
    detours: list[tuple[float, int, int, int]] = []
    while True:
        path = paths[-1]
        trace_back(sized(n), log_transitions, delta, path, stop)

        scores = delta.copy()
        scores[:-1] += log_transitions.T[path[1:]]
        costs = np.round((scores.max(axis=1, keepdims=True) - scores)[:stop] / TIE) + cost
        costs[np.arange(stop), path[:stop]] = np.inf
        for cell in _cheapest(costs.ravel(), k - len(paths)):
            t, state = divmod(cell, n)
            if costs[t, state] < np.inf:
                heapq.heappush(detours, (costs[t, state], len(paths) - 1, t, state))

        if len(paths) == k or not detours:
            return paths
        cost, parent, stop, state = heapq.heappop(detours)
        paths.append(paths[parent].copy())
        paths[-1][stop] = state


def _cheapest(costs: Floats, count: int) -> list[int]:
    """Return where the lowest costs are, earliest first among equals, without a full sort."""
    cells = np.arange(len(costs))
    if count < len(costs):
        cells = cells[costs <= np.partition(costs, count)[count]]
    return cells[np.argsort(costs[cells], kind="stable")[:count]].tolist()


def sample_path(log_transitions: Floats, log_filtered: Floats, rng: np.random.Generator) -> Ints:
    """Draw one path from the posterior, last step first.

    Adding Gumbel noise to log-weights and taking the largest is a draw in proportion to the
    weights, so Viterbi's way back does the sampling too.
    """
    length, n = log_filtered.shape
    path = empty(length, np.int64)
    noisy = log_filtered + rng.gumbel(size=(length, n))
    trace_back(sized(n), log_transitions, noisy, path, length)
    return path
