"""`sarship.search` and `watch`: an area, instead of a scene."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sarship.ais import DateOrder
from sarship.ais.query import NEAR_METRES, Query
from sarship.catalogues import DEFAULT_CATALOGUE
from sarship.catalogues.passes import Pass, Product, passes_in
from sarship.catalogues.stac import find_items, url_of
from sarship.detection.model import DEFAULT
from sarship.errors import SarshipError
from sarship.geography import shapes
from sarship.geography.vectors import read_area, read_named_areas
from sarship.imagery.geolocation import METRES_PER_DEGREE
from sarship.imagery.scene import Overrides
from sarship.imagery.times import seconds_since_1970, utc
from sarship.pipeline.api import open_feed, started
from sarship.pipeline.jobs import Content, Job
from sarship.pipeline.run import Run
from sarship.pipeline.series import over_passes
from sarship.pipeline.settings import File, Settings, checked_overrides, listed, read_layers
from sarship.pipeline.ships import Ships
from sarship.results.collection import Results
from sarship.results.passes import time_of
from sarship.storage.access import S3, is_url, public

type Date = str | date | np.datetime64
OVERVIEW_SIDE = 1600
_DOLLARS_A_GB = 0.09
"""What AWS lists for data that leaves it."""


def search(
    area: Any, since: Date, until: Date | None = None, *, catalog: str = DEFAULT_CATALOGUE
) -> list[Pass]:
    """List the Sentinel-1 passes over an area. The catalogue is sent its bounds and the dates.

    Args:
        area: (west, south, east, north), a vector file, a Shapely shape or a GeoPandas frame.
        since: A date or a time, in UTC unless it has a zone.
        until: The same, and a date includes all of its day. By default, now.
        catalog: `planetary-computer`, `copernicus`, `earth-search`, or any STAC API's URL.
    """
    url, polygons, period = url_of(catalog), read_area(area), _period(since, until)
    items = find_items(url, polygons, *(each.replace(tzinfo=UTC) for each in period))
    return passes_in(items, shapely.union_all(polygons), public(url))


def watch(
    area: Any,
    since: Date,
    until: Date | None = None,
    *,
    catalog: str = DEFAULT_CATALOGUE,
    store: File | None = None,
    ais: Any = None,
    ais_dates: DateOrder | str | None = None,
    ignore: Any = None,
    keep_rejected: bool = False,
    land: Any = True,
    model: str | Path = DEFAULT,
    min_score: float | None = None,
    band: str | None = None,
    screen: bool = True,
    device: str = "cpu",
    scheduler: str | None = None,
    progress: Callable[[float], None] = lambda _: None,
    on_error: Callable[[SarshipError], None] | None = None,
) -> Ships:
    """Find the ships in every pass over an area, fetching only what lies under its water.

    The first four arguments are those of `search`, and the rest those of `detect`.

    Args:
        store: A `.parquet` folder that gets each pass as it ends. With it, a later call searches
            only the passes that are new, or that failed.
    """
    layers, areas = read_layers(land, area, ignore), read_named_areas(area)
    overrides = checked_overrides(None, None, band, None)
    settings = Settings(
        model, min_score, overrides, screen, layers, keep_rejected, device, OVERVIEW_SIDE
    )
    run = started(settings, open_feed(ais, ais_dates), store, areas)
    run.scheduler, run.progress, run.on_error = scheduler, progress, on_error
    products = [p for each in search(area, since, until, catalog=catalog) for p in each.products]
    whole = shapely.union_all(layers.aoi)
    jobs = {_job(product, overrides, whole): product for product in products}
    _check_access(
        [p for job, p in jobs.items() if not (run.archive and run.archive.finished(job))], whole
    )
    first, last = _period(since, until)
    results = _watched(run, list(jobs), areas)
    names = {job.name for job in jobs}
    scenes = [s for s in results.scenes if s.source in names or first <= time_of(s) <= last]
    return Ships.of(replace(results, scenes=scenes), area, *listed(ais), *listed(ignore), land)


def watch_files(products: Sequence[Path], area: Any, ais: Any) -> Ships:
    """As `watch` does, with passes that are at hand."""
    settings = Settings(layers=read_layers(aoi=area), overview_side=OVERVIEW_SIDE)
    jobs = [Job.of(product, Overrides()) for product in products]
    run = started(settings, open_feed(ais, None), None)
    return Ships.of(_watched(run, jobs, read_named_areas(area)), area, ais)


def _watched(run: Run, jobs: Sequence[Job], areas: dict[str, Any]) -> Results:
    """Every pass that is known, the stored ones too, in order of time."""
    results = run(jobs)
    if not run.archive:
        return replace(
            results, scenes=sorted(over_passes(results.scenes), key=time_of), areas=areas
        )
    entries = {file: entry.scene for file, entry in run.archive.entries.items() if entry.scene.time}
    scenes = over_passes(list(entries.values()))
    for file, scene in zip(entries, scenes, strict=True):
        run.archive.update(file, scene)
    return replace(results, scenes=sorted(scenes, key=time_of), areas=areas)


def _job(product: Product, overrides: Overrides, area: Any) -> Job:
    if not is_url(product.band.url):
        raise SarshipError(f"{product.id}: the catalogue gives no URL for its files")
    parts = shapes.polygons_of(np.array([area & product.footprint]))
    margin = (
        NEAR_METRES
        / METRES_PER_DEGREE
        / max(np.cos(np.radians(np.abs(area.bounds[1::2]).max())), 0.05)
    )
    boxes = [
        tuple(box) for box in (shapely.bounds(parts) + np.array([-1, -1, 1, 1]) * margin).tolist()
    ]
    query = Query(float(seconds_since_1970(product.time)), boxes)
    return Job(
        product.band, overrides, product.name, Content([product.key], [product.key], {}), query
    )


def _check_access(products: list[Product], area: Any) -> None:
    """Before anything is fetched, and once, not for each pass."""
    for access, url in {product.band.access: product.band.url for product in products}.items():
        if isinstance(access, S3):
            access.check(url)
    gigabytes = sum(p.megabytes_for(area) for p in products if p.costs_money) / 1000
    if gigabytes and not os.environ.get("AWS_REQUEST_PAYER"):
        raise SarshipError(
            f"AWS bills you for these files: about {gigabytes:.2f} GB, which would cost about "
            f"${max(gigabytes * _DOLLARS_A_GB, 0.01):.2f}. "
            "To agree to pay, set AWS_REQUEST_PAYER=requester"
        )


def _period(since: Date, until: Date | None) -> tuple[datetime, datetime]:
    now = datetime.now(UTC).replace(tzinfo=None)
    first, last = _moment(since, time.min), now if until is None else _moment(until, time.max)
    if first > last:
        raise SarshipError(
            f"{first:%Y-%m-%d} is after {'today' if until is None else f'{last:%Y-%m-%d}'}"
        )
    return first, last


def _moment(given: Date, of_day: time) -> datetime:
    text = str(given).strip()
    try:
        moment: datetime = utc(text).astype(datetime)
    except ValueError:
        raise SarshipError(f"give a date as 2026-06-01, not '{given}'") from None
    return datetime.combine(moment, of_day) if len(text) <= len("2026-06-01") else moment
