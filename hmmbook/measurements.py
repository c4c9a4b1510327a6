"""From steps that should be numbers to floats, T or T x D, with NaN for what is missing."""

import math
from typing import Any

import numpy as np
from numpy import ndarray

from hmmbook.algorithms.compiling import Floats
from hmmbook.checks import all_within, writable_floats
from hmmbook.labels import Place, is_missing
from hmmbook.sequences import Layout, step_shape

FLOAT = np.dtype(float)
MAX_MAGNITUDE = 1e100  # squares of larger measurements could overflow


def read_numbers(steps: Any, n_dims: int, layout: Layout) -> tuple[Floats, bool]:
    """Return the steps that ``join`` gave as floats, and whether none is missing."""
    is_usable = type(steps) is ndarray and steps.dtype is FLOAT and steps.flags.carray
    numbers = steps if is_usable and len(steps) else _as_floats(steps, n_dims, layout.place)
    if all_within(numbers, -MAX_MAGNITUDE, MAX_MAGNITUDE):
        return numbers, True
    too_large = np.abs(numbers) > MAX_MAGNITUDE
    if too_large.any():
        where = tuple(np.argwhere(too_large)[0])
        raise ValueError(
            f"The value at {layout.place(where[0])} is {numbers[where]:g}. Values must be finite "
            f"and within {MAX_MAGNITUDE:g} of zero. Use None or NaN for a step that is missing."
        )
    return numbers, False


def _as_floats(steps: Any, n_dims: int, place: Place) -> Floats:
    if isinstance(steps, ndarray) and len(steps):
        if steps.dtype.kind in "biuf":
            return steps.astype(FLOAT, "C")
        if steps.dtype.kind in "cmM":
            raise ValueError(
                f"Steps must be real numbers, but from {place(0)} they are {steps.dtype}."
            )
    shape = (len(steps), *step_shape(n_dims))
    try:
        return writable_floats(steps).reshape(shape)
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(shape)
        for t, step in enumerate(steps):
            numbers[t] = _read_step(step, n_dims, place, t)
        return numbers


def is_complete(numbers: Floats) -> bool:
    """Say whether no entry is missing."""
    return all_within(numbers, -math.inf, math.inf)


def _read_step(step: Any, n_dims: int, place: Place, t: int) -> Any:
    if is_missing(step):
        return np.nan
    try:
        entries = list(step) if n_dims > 1 else [step]
        if len(entries) == n_dims and not np.iscomplexobj(step):
            numbers = [np.nan if is_missing(entry) else float(entry) for entry in entries]
            return numbers if n_dims > 1 else numbers[0]
    except (TypeError, ValueError, OverflowError):
        pass
    wanted = f"{n_dims} numbers" if n_dims > 1 else "one number"
    raise ValueError(
        f"The value at {place(t)} is {step!r:.60}, but each step is {wanted}. "
        "Use None or NaN for a step that is missing."
    )
