"""Checks of the plain arguments that users pass, and the limits on size."""

import math
import operator
import warnings
from pathlib import Path
from sys import _getframe
from typing import Any

import numpy as np
from numpy import asarray, empty

from hmmbook.algorithms.compiling import Floats, brief_kernel

MAX_ARRAY_GB = 16
MAX_CELLS = MAX_ARRAY_GB * 10**9 // 8
LARGEST_FLOAT = float(np.finfo(float).max)
_PACKAGE = str(Path(__file__).parent)


def whole_number(name: str, value: Any, least: int = 0) -> int:
    """Return ``value`` as an int, accepting whole floats such as ``1e6``."""
    if type(value) is int and value >= least:
        return value
    is_whole_float = isinstance(value, (float, np.floating)) and float(value).is_integer()
    try:
        number = int(value) if is_whole_float else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}.")
    return number


def non_negative(name: str, value: Any) -> float:
    """Return ``value`` as a finite float that is 0 or more."""
    if not isinstance(value, (int, float, np.number)) or not 0 <= value < math.inf:
        raise ValueError(f"{name} must be a finite number, at least 0; got {value!r}.")
    return float(value)


def finite_array(name: str, values: Any) -> Floats:
    """Return a new float array, or say which entry is no finite number."""
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers, in rows of equal length: {error}") from None
    require_all(name, array, np.isfinite(array), "Every entry must be a finite number.")
    return array


def writable_floats(values: Any) -> Floats:
    """Return an array of the one kind that kernels are compiled for, copying only if need be."""
    array = asarray(values, float, "C")
    return array if array.flags.writeable else array.copy()


@brief_kernel
def all_within(values: Any, low: float, high: float) -> bool:
    """Say whether an array lies from ``low`` to ``high``, with no NaN.

    NumPy would take several calls and temporary arrays, which is most of a short sequence's time.
    """
    inside = True
    for value in values.flat:
        inside &= (value >= low) & (value <= high)
    return inside


def require_all(name: str, array: Floats, is_right: Any, mend: str) -> None:
    """Name the first entry of ``array`` for which ``is_right`` is false."""
    if not is_right.all():
        where = np.argwhere(~is_right)[0].tolist()
        raise ValueError(f"{name}{where} is {array[tuple(where)]:g}. {mend}")


def require_memory(what: str, n_numbers: int, mend: str, limit_gb: float = MAX_ARRAY_GB) -> None:
    """Refuse at once to build an array that is too large."""
    if n_numbers * 8 > limit_gb * 1e9:
        size = f"{n_numbers * 8 / 1e9:,.1f} GB"
        raise ValueError(f"{what} would take {size}, over the limit of {limit_gb} GB. {mend}")


def require_trellis(length: int, n: int) -> None:
    """Refuse a T x N array that is too large."""
    if length * n > MAX_CELLS:
        require_memory("A table of steps by states", length * n, "Work on shorter sequences.")


def new_table(length: int, n: int) -> Floats:
    """Return an unfilled T x N array."""
    if length * n > MAX_CELLS:
        require_trellis(length, n)
    return empty((length, n))


def warn(message: str) -> None:
    """Give a warning that points at the user's line, however deep in the package it arose."""
    level = 1
    while _getframe(level - 1).f_code.co_filename.startswith(_PACKAGE):
        level += 1
    warnings.warn(message, stacklevel=level)
