"""How the kernels are compiled.

A kernel makes no arrays: it fills those that it is handed, and takes vectors from ``scratch``.
So Numba need not track who owns an array (``_nrt=False``), which is half of what a call costs.

Numba's cache notices edits only to the file that holds a kernel. So a kernel calls only kernels
in its own file, and after changing this file you must delete the ``__pycache__`` folders.
"""

from collections.abc import Callable, Sized
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from hmmbook.algorithms.loading import QuickCache

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])

LARGEST_UNROLLED = 20


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function with every rule of floating-point arithmetic kept."""
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, **options}
    compiled: Any = numba.njit(function, cache=True, **options)
    compiled._cache = QuickCache(function)
    return cast(Function, compiled)


def brief_kernel(function: Function) -> Function:
    """Compile a function that is over too soon to be worth letting other threads run meanwhile."""
    return kernel(function, nogil=False)


def summing_kernel(function: Function) -> Function:
    """Compile a function whose sums may be taken in any order, and so several terms at once.

    Full ``fastmath`` would also assume that there is no infinity, and log 0 is one.
    """
    return kernel(function, fastmath={"reassoc", "contract", "nsz"}, forceinline=True)


@cache
def sized(n: int) -> Sized:
    """Return something of length ``n``, from which a kernel reads its number of states.

    A tuple's length is part of its type, so Numba compiles a version for that very ``n`` with
    the short loops unrolled. All larger models share the version compiled for an array.
    """
    return (None,) * n if n <= LARGEST_UNROLLED else np.empty(n, np.int8)


def laid_out(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the same matrix, laid out in memory for ``vector @ matrix`` and ``matrix @ vector``.

    The compiler takes several neighboring numbers at once: several columns of a mid-sized matrix,
    and otherwise several terms of one column.
    """
    if len(matrix) <= 8:
        return matrix, matrix  # it makes no difference
    by_columns = np.asfortranarray(matrix)
    is_mid_sized = 10 <= len(matrix) <= LARGEST_UNROLLED
    return (matrix, by_columns) if is_mid_sized else (by_columns, matrix)


def scratch(n: int) -> Floats:
    """Return room for ``n`` floats, to be indexed inside one kernel and never returned.

    Compiled, this is room on the stack. The compiler then knows that no other array overlaps it,
    and keeps a short vector in registers, which more than doubles the speed of small models.
    """
    return np.empty(n)


@type_callable(scratch)
def _scratch_type(context: Any) -> Any:
    return lambda n: numba.types.CPointer(numba.float64)


@lower_builtin(scratch, numba.types.Integer)
def _scratch_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    room = builder.alloca(context.get_data_type(numba.float64), size=arguments[0])
    room.align = 64  # a cache line, so that a load of several numbers straddles none
    return room
