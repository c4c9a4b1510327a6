"""A progress bar that short work does not pay for."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
QUIET_SECONDS = 2.0


def progress_bar(items: Iterable[Item], total: int, unit: str, progress: bool) -> Iterable[Item]:
    """Show a bar once the work has taken two seconds. ``TQDM_DISABLE=1`` turns all bars off."""
    return _with_late_bar(iter(items), total, unit) if progress else items


def _with_late_bar(items: Iterator[Item], total: int, unit: str) -> Iterator[Item]:
    """Even a hidden bar takes as long to make as several updates of a small model."""
    deadline = monotonic() + QUIET_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if monotonic() >= deadline and done != total:
            from tqdm import tqdm

            yield from tqdm(items, total=total, initial=done, unit=unit, leave=False)
