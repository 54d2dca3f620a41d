"""Making examples and batches in other processes."""

import sys
from collections.abc import Iterable
from typing import Any

from torch.utils.data import DataLoader, Dataset


def loaded[T](dataset: Dataset[T], workers: int, **options: Any) -> Iterable[T]:
    """Forked workers share the examples, and do not run the user's script again."""
    start = "fork" if workers and sys.platform == "linux" else None
    return DataLoader(dataset, None, num_workers=workers, multiprocessing_context=start, **options)
