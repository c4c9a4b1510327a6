"""Ordered labels for states or symbols, and the way from a label to its position."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy import ndarray

from hmmbook.algorithms.compiling import Ints
from hmmbook.checks import all_within, whole_number

INT64 = np.dtype(np.int64)
MAX_LABELS = 10_000_000
Place = Callable[[int], str]


def is_missing(step: Any) -> bool:
    """Say whether a step is None, NaN, ``pd.NA`` or a masked entry."""
    if isinstance(step, float | np.floating):
        return bool(np.isnan(step))
    return step is None or type(step).__name__ in ("NAType", "MaskedConstant")


def plain(value: Any) -> Any:
    """Turn NumPy scalars into Python's, and booleans and whole floats into integers."""
    value = value.item() if isinstance(value, np.generic) else value
    is_whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer())
    return int(value) if is_whole else value


def tidy(label: str) -> str:
    """Drop the differences that typing makes: letter case and outer spaces."""
    return label.strip().casefold()


def in_order(values: Any, *axes: list[Any]) -> Any:
    """Reorder a pandas table whose rows or columns carry these string labels in another order."""
    for axis, (own, names) in enumerate(zip(getattr(values, "axes", ()), axes, strict=False)):
        if isinstance(names[0], str) and len(own) == len(names) and set(own) == set(names):
            values = values.take([own.get_loc(name) for name in names], axis=axis)
    return values


def _read_names(argument: str, labels: Any) -> list[Any]:
    if not isinstance(labels, Iterable):
        count = whole_number(f"{argument}, as a count,", labels, least=1)
        if count > MAX_LABELS:
            raise ValueError(f"{argument} is {count:,}, over the limit of {MAX_LABELS:,}.")
        return list(range(count))
    if isinstance(labels, str | bytes | Mapping | Set):
        mend = "sorted(...)" if isinstance(labels, Set) else "list(...)"
        kind = type(labels).__name__
        raise ValueError(
            f"{argument} must be a list of labels or a count, not a {kind}: use {mend}."
        )

    names = [plain(label) for label in labels]
    if not names:
        raise ValueError(f"{argument} is empty: give at least one label.")
    seen = set()
    for position, name in enumerate(names):
        if type(name) not in (str, int) or type(name) is not type(names[0]):
            raise ValueError(
                f"{argument}[{position}] is {name!r}. Labels must be all strings or all integers."
            )
        if name in seen:
            raise ValueError(f"{argument}[{position}] repeats {name!r}. Labels must be unique.")
        seen.add(name)
    return names


class Labels:
    """The labels of a model's states or symbols. A missing step has the position after the last."""

    def __init__(self, kind: str, labels: Any) -> None:
        self.kind = kind
        self.names = _read_names("states" if kind == "state" else "observations", labels)
        self.positions = np.arange(len(self.names))
        are_strings = isinstance(self.names[0], str)
        self.are_characters = are_strings and all(len(name) == 1 for name in self.names)
        self.codes = self.positions if are_strings else np.array(self.names)
        self.codes_are_positions = bool(np.array_equal(self.codes, self.positions))
        if kind == "state" and not self.codes_are_positions:
            raise ValueError(
                f"Integer states are positions, 0 to {len(self.names) - 1}; got {self.listing()}. "
                "Give string labels, or a count."
            )

        # With symbols "1" and "2", the step 1 could mean either one.
        self._takes_codes = kind == "state" or not (
            are_strings and any(re.fullmatch(r"\s*[+-]?\d+\s*", name) for name in self.names)
        )
        self._lookup: dict[Any, int] = {name: k for k, name in enumerate(self.names)}
        if self._takes_codes:
            self._lookup.update({code: k for k, code in enumerate(self.codes.tolist())})
        self._lookup[None] = len(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def name(self, positions: Ints) -> list[Any]:
        """Return the label at each position."""
        return self._name_array[positions].tolist()

    def encode(self, steps: Any, place: Place) -> Ints:
        """Return the position of each step in a flat list or array."""
        if isinstance(steps, ndarray):
            is_usable = steps.dtype is INT64 and steps.flags.carray
            are_integers = is_usable or steps.dtype.kind in "iub"
            if are_integers and self._takes_codes and self.codes_are_positions:
                codes = steps if is_usable else steps.astype(INT64)
                if all_within(codes, 0, len(self.names) - 1):
                    return codes
            if steps.dtype.kind in "iubf":
                distinct = np.unique(steps)
                found = self._find_all(distinct.tolist())[np.searchsorted(distinct, steps)]
                return self._all_found(found, steps, place)
            steps = steps.tolist()
        try:
            if len(steps) > 1 and len(self.names) < 256:  # bytes are the quickest way to an array
                return np.frombuffer(bytes(itemgetter(*steps)(self._lookup)), np.uint8).astype(
                    INT64
                )
            return np.fromiter(map(self._lookup.__getitem__, steps), np.int64, len(steps))
        except (KeyError, TypeError):
            return self._all_found(self._find_all(steps), steps, place)

    def _find_all(self, steps: list[Any]) -> Ints:
        return np.fromiter(map(self._find, steps), np.int64, len(steps))

    def _find(self, step: Any) -> int:
        """Return a step's position, or -1. Case and outer spaces count only if they must."""
        if isinstance(step, str) and step not in self._lookup:
            matches = self._by_tidy_name.get(tidy(step), [])
            if len(matches) > 1:
                matches = [k for k in matches if self.names[k] == step.strip()]
            return matches[0] if len(matches) == 1 else -1
        if is_missing(step):
            return len(self.names)
        try:
            return self._lookup.get(step, -1)
        except TypeError:
            return -1

    def _all_found(self, found: Ints, steps: Any, place: Place) -> Ints:
        if len(found) and found.min() < 0:
            t = int(np.argmin(found))
            step = plain(steps[t])
            raise ValueError(f"Unknown {self.kind} {step!r} at {place(t)}. {self._mend(step)}")
        return found

    def _mend(self, step: Any) -> str:
        known = f"The {self.kind}s are {self.listing()}"
        if isinstance(step, list | tuple | ndarray):
            return "A step is one label or code. Several sequences are a list of sequences only."
        if isinstance(step, int) and not self._takes_codes:
            return (
                f"{known}, which look like integers, so an integer is ambiguous. Pass the labels "
                "as strings ([model.observations[k] for k in codes]), or use integer symbols."
            )
        if isinstance(step, str):
            by_tidy_name = {tidy(str(name)): name for name in self.names}
            if near := difflib.get_close_matches(tidy(step), by_tidy_name, n=1, cutoff=0.5):
                return f"Did you mean {by_tidy_name[near[0]]!r}? {known}."
        elif isinstance(self.names[0], str):
            known += f", with codes 0 to {len(self.names) - 1}"
        return f"{known}. Use None for a step that is missing."

    def listing(self) -> str:
        return ", ".join(map(repr, self.names[:8])) + (", ..." if len(self.names) > 8 else "")

    @cached_property
    def _name_array(self) -> Any:
        return np.array(self.names, dtype=object)

    @cached_property
    def _by_tidy_name(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for k, name in enumerate(self.names):
            if isinstance(name, str) and name.strip():
                groups.setdefault(tidy(name), []).append(k)
        return groups
