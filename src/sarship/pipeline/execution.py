"""Searching many scenes at once on this machine's cores."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, as_completed
from threading import Event

from sarship.detection.model import Model
from sarship.imagery.gdal import small_block_cache
from sarship.pipeline.jobs import Job, Outcome, attempt
from sarship.pipeline.settings import Settings
from sarship.threads import core_count, pool

_MAX_OPEN_SCENES = 8

type Outcomes = Generator[tuple[Job, Outcome]]
"""In the order that they end."""


def run_on_threads(
    jobs: Sequence[Job],
    settings: Settings,
    with_content: bool,
    model: Model,
    advance: Callable[[float], None],
) -> Outcomes:
    stopped = Event()

    def unless_stopped(share: float) -> None:
        if stopped.is_set():
            raise CancelledError
        if share:
            advance(share)

    scenes_at_once = min(core_count(), _MAX_OPEN_SCENES)
    with small_block_cache(), pool(scenes_at_once) as scenes, pool(core_count()) as tiles:
        arguments = settings, with_content, model, tiles, unless_stopped
        try:
            futures = {scenes.submit(attempt, job, *arguments): job for job in jobs}
            for future in as_completed(futures):
                yield futures.pop(future), future.result()
        finally:
            stopped.set()
