"""A progress bar for long work, shown only on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
_FEWEST_ITEMS = 100


def progress(items: Iterable[T], total: int, label: str, unit: str = "notes") -> Iterable[T]:
    if total < _FEWEST_ITEMS or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, desc=label, unit=f" {unit}", delay=0.3, leave=False)
