"""A checked vector or matrix of probabilities, with the forms of it that the kernels use."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmbook.algorithms.baum_welch import reestimate
from hmmbook.algorithms.compiling import Floats
from hmmbook.algorithms.sampling import cumulative
from hmmbook.checks import finite_array, require_all, require_memory

KEEP_WITHIN = 1e-12
RENORMALIZE_WITHIN = 0.005 + KEEP_WITHIN


def log(probs: Floats) -> Floats:
    """Take logs, with log 0 = -inf and no complaint."""
    with np.errstate(divide="ignore"):
        return np.log(probs)


def check_probabilities(name: str, values: Any, shape: tuple[int, ...]) -> Floats:
    """Return a new array whose rows sum to 1, or say what is wrong with ``values``."""
    probs = finite_array(name, values)
    if probs.shape != shape:
        mend = "one row per state" if len(shape) == 2 else "one entry per state"
        if probs.shape == shape[::-1]:
            mend += ". It looks transposed: try its .T"
        raise ValueError(f"{name} has shape {probs.shape} but needs {shape}, {mend}.")
    require_all(name, probs, probs >= 0, "A probability cannot be negative.")

    sums = probs.sum(axis=-1, keepdims=True)
    errors = np.abs(sums - 1)
    if errors.max() > RENORMALIZE_WITHIN:
        row = int(np.argmax(errors > RENORMALIZE_WITHIN))
        place = f"Row {row} of {name}" if probs.ndim == 2 else name
        mend = "Correct an entry, or divide by the sum."
        if probs.ndim == 2 and np.allclose(probs.sum(axis=0), 1, rtol=0, atol=RENORMALIZE_WITHIN):
            mend = "Its columns sum to 1, so it looks transposed: a row is the state you are in."
        raise ValueError(f"{place} sums to {sums.flat[row]:g}, not 1. {mend}")
    return np.divide(probs, sums, out=probs, where=errors > KEEP_WITHIN)


class Probabilities:
    """Rows that sum to 1.

    Everything is computed from ``values``, which never changes. Users are handed ``shown``, a
    copy that they may edit.
    """

    # The memory behind ``shown``, and what it held when last checked. Bytes compare quickest.
    memory: bytearray | None = None
    checked: bytes | None = None

    def __init__(self, name: str, values: Floats) -> None:
        self.name, self.values = name, values

    @property
    def shown(self) -> Floats:
        if self.memory is None:
            self.checked = self.values.tobytes()
            self.memory = bytearray(self.checked)
        return np.ndarray(self.values.shape, float, self.memory)

    @classmethod
    def given(cls, name: str, values: Any, shape: tuple[int, ...]) -> Self:
        """Check a user's values, or fill in equal probabilities for ``None``."""
        require_memory(name, int(np.prod(shape, dtype=object)), "Use fewer states or symbols.", 2)
        if values is None:
            return cls(name, np.full(shape, 1 / shape[-1]))
        return cls(name, check_probabilities(name, values, shape))

    def replaced(self, values: Any) -> Self:
        """Check a user's values to stand in place of these."""
        return type(self)(self.name, check_probabilities(self.name, values, self.values.shape))

    def current(self) -> Self:
        """Return these probabilities with any edit to ``shown`` checked and taken in."""
        if self.memory == self.checked:
            return self
        edited = self.replaced(self.shown)
        self.shown[...] = edited.values
        edited.memory, edited.checked = self.memory, edited.values.tobytes()
        return edited

    def redrawn(self, rng: np.random.Generator) -> Self:
        """Draw each row from a flat Dirichlet over its entries that are not zero."""
        return self.refitted(rng.standard_exponential(self.values.shape))

    def refitted(self, counts: Floats, pseudocount: float = 0.0) -> Self:
        """Return the probabilities that fit these counts best, which they overwrite."""
        reestimate(counts, pseudocount, self.values)
        return type(self)(self.name, counts)

    @property
    def n_free(self) -> int:
        """The entries that are not zero, less one per row because rows sum to 1."""
        return int(np.count_nonzero(self.values)) - self.values.size // self.values.shape[-1]

    @property
    def log_prior(self) -> float:
        """What each unit of pseudocount adds to the objective of training."""
        return float(self.logs[self.values > 0].sum())

    @cached_property
    def logs(self) -> Floats:
        return log(self.values)

    @cached_property
    def sums(self) -> Floats:
        return cumulative(self.values)
