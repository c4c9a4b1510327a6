"""Estimate an HMM from sequences whose states are known, by counting."""

from typing import Any

import numpy as np

from hmmbook.algorithms.compiling import Floats, Ints
from hmmbook.checks import non_negative, require_trellis, warn
from hmmbook.emissions import Categorical, EmissionFamily
from hmmbook.labels import Labels, is_missing, plain, tidy
from hmmbook.sequences import Observations, join


def labels_seen(sequences: Any, kind: str) -> Any:
    """Return the distinct labels, sorted. A list of strings is one sequence of whole labels."""
    steps, _ = join(list(sequences) if isinstance(sequences, str) else sequences)
    try:
        distinct = set(steps.tolist() if isinstance(steps, np.ndarray) else steps)
        names = sorted(plain(step) for step in distinct if not is_missing(step))
    except TypeError:
        raise ValueError(f"The {kind}s must be all strings or all integers.") from None
    if not names:
        raise ValueError(f"There are no {kind}s to count: every sequence is empty or missing.")
    spellings: dict[str, str] = {}
    for name in names if isinstance(names[0], str) else ():
        if (other := spellings.setdefault(tidy(name), name)) != name:
            warn(
                f"The data holds both {other!r} and {name!r}, which count as different {kind}s. "
                "If they are the same, spell them alike."
            )
            break
    return names[-1] + 1 if kind == "state" and isinstance(names[0], int) else names


def pair_counts(first: Ints, second: Ints, shape: tuple[int, int]) -> Floats:
    """Return how often each (first, second) pair occurs, as a matrix."""
    pairs = np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1])
    return pairs.reshape(shape).astype(float)


def _shares(counts: Floats, pseudocount: float) -> Floats:
    """Divide by each row's total; with nothing to go on, a row is uniform."""
    counts = counts + pseudocount
    counts = np.where(counts.sum(axis=-1, keepdims=True) > 0, counts, 1.0)
    return counts / counts.sum(axis=-1, keepdims=True)


def count(
    states: Labels, family: EmissionFamily, data: Observations, path: Ints, pseudocount: float
) -> dict[str, Any]:
    """Return the arguments for a model fitted to ``data`` with the states ``path``."""
    pseudocount, n = non_negative("pseudocount", pseudocount), len(states)
    if (path == n).any():
        raise ValueError(
            f"The state at {data.layout.place(int(np.argmax(path == n)))} is missing. "
            "For partly known states, use train(..., known_states=...)."
        )
    is_first = np.zeros(len(path) + 1, bool)
    is_first[data.layout.bounds] = True
    continues = ~is_first[1:-1]
    starts = np.bincount(path[is_first[:-1]], minlength=n).astype(float)
    moves = pair_counts(path[:-1][continues], path[1:][continues], (n, n))
    arguments: dict[str, Any] = {
        "initial_probs": _shares(starts, pseudocount),
        "transition_probs": _shares(moves, pseudocount),
    }
    if isinstance(family, Categorical):
        emitted = pair_counts(path, data.rows, (n, len(data.values) + 1))[:, :-1]
        arguments["observations"] = Categorical(family.symbols, _shares(emitted, pseudocount))
    else:
        arguments["observations"] = _fit_family(family, data, path, n)
    return arguments


def _fit_family(family: EmissionFamily, data: Observations, path: Ints, n: int) -> EmissionFamily:
    require_trellis(len(path), n)
    fitted = family._refitted(data, np.eye(n)[path], 0.0)
    if fitted._collapsed:
        warn(
            f"The values of state(s) {list(fitted._collapsed)} do not vary, so the variance is "
            "held at its floor. Label more steps."
        )
    return fitted
