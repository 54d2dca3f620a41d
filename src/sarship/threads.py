"""Keeping every core busy. The heavy work is in libraries that release the GIL."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import cv2


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def pool(threads: int) -> Iterator[Executor]:
    """A pool that, on an error or Ctrl-C, drops its queued work and does not wait for the rest."""
    executor = ThreadPoolExecutor(threads)
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # its own threads would only compete with these
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        cv2.setNumThreads(opencv_threads)


def ahead[T](items: Iterator[T]) -> Iterator[T]:
    """The same items, each made on another thread while the last is in use."""
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = maker.submit(next, items, None)
            yield item
