"""From whatever the user passes as sequences to flat arrays that the kernels can trust."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from numpy import concatenate, ndarray

from hmmbook.algorithms.compiling import Ints
from hmmbook.checks import warn
from hmmbook.labels import Labels, is_missing

MANY = 50  # the layout of up to this many sequences is kept for the next call


@dataclass
class Layout:
    """Where each sequence lies among the joined steps, and whether a list of them was given."""

    bounds: Ints
    several: bool
    name: str = ""  # of the argument, where an error would leave that in doubt

    @property
    def lengths(self) -> Ints:
        """The number of steps in each sequence."""
        return self.bounds[1:] - self.bounds[:-1]

    def place(self, index: int) -> str:
        """Describe the position of a step for an error message."""
        s = int(np.searchsorted(self.bounds, index, side="right")) - 1
        place = f"step {index - self.bounds[s]}" + (f" of sequence {s}" if self.several else "")
        return f"{place} of {self.name}" if self.name else place

    def split(self, per_step: Any) -> Any:
        """Hand back per-step results in the form that the sequences came in."""
        if not self.several:
            return per_step
        count = len(self.bounds) - 1
        if count <= MANY:
            return list(self._slice_apart(per_step)) if count > 1 else [per_step]
        length = self.bounds[1]
        if isinstance(per_step, ndarray) and (self.lengths == length).all():
            return list(per_step.reshape(count, length, *per_step.shape[1:]))  # quicker than slices
        return [per_step[start:stop] for start, stop in pairwise(self.bounds.tolist())]

    @cached_property
    def _slice_apart(self) -> Callable[[Any], Any]:
        edges = self.bounds.tolist()
        return itemgetter(*map(slice, edges, edges[1:]))


@dataclass(slots=True)
class Observations:
    """Checked sequences, end to end.

    Step t saw ``values[rows[t]]``; ``rows[t] == len(values)`` marks a missing step.
    ``complete`` is true only if nothing is missing, and spares looking again.
    ``known`` holds each step's state, or N where that is not known.
    """

    values: Any
    rows: Ints
    layout: Layout
    complete: bool = False
    known: Ints | None = None

    @property
    def observed(self) -> Any:
        """True at each step that is not missing."""
        return self.rows < len(self.values)


def _several(lengths: tuple[int, ...]) -> Layout:
    bounds = np.fromiter(accumulate(lengths, initial=0), np.int64, len(lengths) + 1)
    return Layout(bounds, several=True)


# A layout takes as long to make as a short sequence takes to score, so recent ones are kept.
_few = lru_cache(_several)


@lru_cache(maxsize=1024)
def single(length: int) -> Layout:
    """Return the layout of one sequence."""
    return Layout(np.array((0, length)), several=False)


def _depth(item: Any) -> int:
    """Count levels of nesting: 0 for a label or a number, 1 for a list of them, and so on."""
    if isinstance(item, (list, tuple, range)):
        # An empty list is no step, even where a step is a row of numbers.
        return 1 + next((_depth(part) for part in item if not is_missing(part)), not item)
    return getattr(item, "ndim", 0)


def _is_several(data: Any, n_dims: int, labels: Labels | None) -> bool:
    if not isinstance(data, (list, tuple)) or not data:
        return False
    if type(data[0]) is ndarray:
        return data[0].ndim > (n_dims > 1)
    if isinstance(data[0], str):
        if labels is None or not labels.are_characters:
            return False
        words = {item.strip() for item in data if isinstance(item, str)}
        return any(len(word) > 1 for word in words)
    return _depth(data[0]) > (n_dims > 1)


def _steps_of(sequence: Any, n_dims: int, labels: Labels | None) -> Any:
    """Return one sequence as a list, or as an array with one entry or row per step."""
    if isinstance(sequence, list):
        return sequence
    if isinstance(sequence, tuple | range):
        return list(sequence)
    if isinstance(sequence, str):
        if labels is None or not labels.are_characters:
            raise ValueError(
                f"Got the string {sequence[:40]!r} as a sequence, which works only for "
                "one-character symbols. Pass a list of steps, such as text.split()."
            )
        return list(sequence)
    if not _depth(sequence):
        raise ValueError(
            f"A sequence is a list, tuple, array or Series of steps; got {type(sequence).__name__}"
            f" {sequence!r:.40}. Several sequences are a list that holds only sequences."
        )

    if isinstance(sequence, np.ma.MaskedArray):
        sequence = np.array(sequence.tolist(), object)  # masked entries become None
    array = np.asarray(sequence)
    if n_dims == 1 and array.shape[1:] == (1,):
        return array[:, 0]
    if array.size and array.shape[1:] != step_shape(n_dims):
        wanted = f"T x {n_dims}" if n_dims > 1 else "flat, or one column"
        raise ValueError(
            f"One sequence is {wanted}, but this has shape {array.shape}. For several sequences "
            "pass list(array); or pick a column; or, for several measurements per step, use "
            "Gaussian(n_dims=...)."
        )
    return array


def join(data: Any, n_dims: int = 1, labels: Labels | None = None) -> tuple[Any, Layout]:
    """Lay one sequence, or a list of them, end to end in one list or array."""
    if not _is_several(data, n_dims, labels):
        steps = _steps_of(data, n_dims, labels)
        return steps, single(len(steps))
    if isinstance(data, tuple):
        raise ValueError(
            "Got a tuple of sequences. Several sequences must be a list: use list(...)."
        )

    steps = _join_arrays(data, n_dims)
    if steps is None:
        data = [_steps_of(part, n_dims, labels) for part in data]
        steps = _join_arrays(data, n_dims)
    if steps is None:
        lists = (part if isinstance(part, list) else part.tolist() for part in data)
        steps = list(chain.from_iterable(lists))
    lengths = tuple(map(len, data))
    return steps, _several(lengths) if len(lengths) > MANY else _few(lengths)


def _join_arrays(parts: list[Any], n_dims: int) -> Any:
    """Join arrays of one type and the right shape; return ``None`` for anything else."""
    if type(parts[0]) is not ndarray:
        return None
    try:
        steps = concatenate(parts, casting="no")
    except (TypeError, ValueError):
        return None
    # A masked array would have lost its mask, and among strings a number would have become one.
    is_plain = type(steps) is ndarray and steps.dtype.kind not in "SU"
    return steps if is_plain and steps.shape[1:] == step_shape(n_dims) else None


def step_shape(n_dims: int) -> tuple[int, ...]:
    """Return the shape of one step: a number, or a row of them."""
    return (n_dims,) if n_dims > 1 else ()


def warn_of_single_steps(data: Observations) -> None:
    """A column that went through ``tolist`` looks like many sequences of one step."""
    layout = data.layout
    if layout.several and len(data.rows) == len(layout.bounds) - 1 and (layout.lengths == 1).all():
        warn(
            "Every sequence in this list has one step, so no transition is seen. "
            "If it is one sequence, flatten it: [a, b, c] and not [[a], [b], [c]]."
        )


def read_states(states: Any, labels: Labels, layout: Layout, argument: str) -> Ints:
    """Return the position of the state given for each step, or N for ``None``."""
    steps, own = join(states, labels=labels)
    have, need = own.lengths, layout.lengths
    if len(have) != len(need):
        raise ValueError(
            f"{argument} holds {len(have)} sequence(s) but the observations hold {len(need)}. "
            "Give one sequence of states for each."
        )
    if (have != need).any():
        s = int(np.argmax(have != need))
        raise ValueError(
            f"{argument} has {have[s]} steps where sequence {s} has {need[s]}. "
            "Give a state, or None, for every step."
        )
    return labels.encode(steps, own.place)
