"""`sarship.open`, `detect` and `read`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sarship.ais import DateOrder
from sarship.detection.model import DEFAULT, load_model
from sarship.detection.overview import MAX_SIDE
from sarship.errors import SarshipError
from sarship.imagery.radiometry import Units
from sarship.imagery.scene import Scene
from sarship.imagery.sources import find_sources
from sarship.outputs.formats import Format, output_format
from sarship.pipeline.jobs import Job
from sarship.pipeline.run import Run
from sarship.pipeline.settings import File, Settings, Time, checked_overrides, listed, read_layers
from sarship.pipeline.ships import Ships

if TYPE_CHECKING:
    from sarship.ais.reader import Feed

_ALL_OVERVIEW_PIXELS, _SMALLEST_OVERVIEW = 40e6, 400


def open(
    input: Any,
    *,
    units: Units | str | None = None,
    pixel_size: float | None = None,
    band: str | int | None = None,
    time: Time | None = None,
) -> Scene:
    """Open one scene, without reading its pixels yet.

    Args:
        input: Anything that `detect` takes, if it is one scene.
        units: `amplitude`, `power`, `db`, `complex` or `8-bit`. By default, told from the values.
        pixel_size: In metres. By default, from the georeferencing.
        band: The one to put first: a polarisation, a band's name or its number.
        time: When it was taken, if it does not say. In UTC unless it has a zone.
    """
    if len(sources := find_sources(input)) != 1:
        raise SarshipError(f"{input}: is {len(sources)} scenes; open one at a time")
    return Job.of(sources[0], checked_overrides(units, pixel_size, band, time)).open()


def detect(
    inputs: Any,
    *,
    model: str | Path = DEFAULT,
    min_score: float | None = None,
    units: Units | str | None = None,
    pixel_size: float | None = None,
    band: str | int | None = None,
    screen: bool = True,
    land: Any = True,
    aoi: Any = None,
    ignore: Any = None,
    keep_rejected: bool = False,
    ais: Any = None,
    ais_dates: DateOrder | str | None = None,
    time: Time | None = None,
    device: str = "cpu",
    pictures: bool = True,
    store: File | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] = lambda _: None,
    on_error: Callable[[SarshipError], None] | None = None,
) -> Ships:
    """Find the ships in radar images. Reasons to doubt the result come as SarshipWarning.

    Args:
        inputs: A path, a URL, a Scene, a NumPy array, an xarray DataArray or an open rasterio
            dataset, or several. A folder stands for the scenes in it.
        model: `default`, `csef-net`, a run folder or an ONNX file.
        min_score: From 0 to 1. By default, the model's own threshold.
        units: `amplitude`, `power`, `db`, `complex` or `8-bit`. By default, told from the values.
        pixel_size: In metres. By default, from the georeferencing.
        band: A polarisation, a band's name or its number. By default, cross-polarisation if there.
        screen: False shows the network all of the sea, not only what the screen keeps.
        land: A layer of land, instead of the built-in coastline, or False for no mask. A layer is
            a vector file, a Shapely shape in WGS 84, or a GeoPandas frame in any projection.
        aoi: Search only in a layer's polygons, or in (west, south, east, north).
        ignore: Layers of turbines, platforms and other things that are not ships.
        keep_rejected: Also give the false alarms, each with its reason.
        ais: AIS files, folders of them, or pandas or Polars frames, to tell which ships are dark.
        ais_dates: `day-first` or `month-first`, for files whose dates could be either.
        time: For scenes that do not say: ISO 8601, a datetime or a datetime64. In UTC unless it
            has a zone.
        device: `cpu`, or `cuda` for ONNX Runtime's CUDA provider.
        pictures: False is a little quicker, and leaves a report without its pictures.
        store: A `.parquet` folder that gets each scene as it ends. Scenes there are not repeated.
        scheduler: The address of a Dask scheduler to search on.
        progress: Called, from other threads, with each further share of the work that is done.
        on_error: Called for each input that cannot be read, which is then left out. Without it,
            the first such input raises SarshipError.
    """
    overrides = checked_overrides(units, pixel_size, band, time)
    jobs = [Job.of(source, overrides) for source in find_sources(inputs)]
    layers, side = read_layers(land, aoi, ignore), overview_side(len(jobs)) * pictures
    settings = Settings(model, min_score, overrides, screen, layers, keep_rejected, device, side)
    run = started(settings, open_feed(ais, ais_dates), store)
    run.scheduler, run.progress, run.on_error = scheduler, progress, on_error
    return Ships.of(run(jobs), *listed(ais), *listed(ignore), land, aoi)


def read(
    results: File | Sequence[File],
    *,
    ais: Any = None,
    ais_dates: DateOrder | str | None = None,
    ignore: Any = None,
    review: File | Sequence[File] | None = None,
    keep_rejected: bool = False,
) -> Ships:
    """Open saved results. Neither the imagery nor the network is needed, and no file is changed.

    Args:
        results: GeoParquet, GeoJSON, GeoPackage, KML or CSV files of any release, or folders.
        ais: As for `detect`. Earlier matches stay, unless the new tracks explain them better.
        ais_dates: As for `detect`.
        ignore: As for `detect`.
        review: Files that were saved from the report's review.
        keep_rejected: Also give the false alarms that were stored.
    """
    from sarship.pipeline.revise import revised
    from sarship.results.reading import read_results

    stored = read_results(map(Path, listed(results)))
    if keep_rejected:
        stored = replace(stored, scenes=[replace(s, keep_rejected=True) for s in stored.scenes])
    reviews = list(map(Path, listed(review)))
    found = revised(stored, open_feed(ais, ais_dates), read_layers(ignore=ignore), reviews)
    return Ships.of(found, *listed(results), *listed(ais), *listed(ignore), *reviews)


def overview_side(scenes: int) -> int:
    return int(
        min(MAX_SIDE, max(_SMALLEST_OVERVIEW, math.sqrt(_ALL_OVERVIEW_PIXELS / max(scenes, 1))))
    )


def open_feed(ais: Any, dates: str | None) -> Feed | None:
    if ais is None:
        return None
    from sarship.ais.reader import Feed  # Polars is slow to import

    if dates is not None and dates not in list(DateOrder):
        raise SarshipError(f"AIS dates are {' or '.join(DateOrder)}, not '{dates}'")
    return Feed.of(listed(ais), DateOrder(dates) if dates else None)


def started(
    settings: Settings, feed: Feed | None, store: File | None, areas: dict[str, Any] | None = None
) -> Run:
    run = Run(settings, load_model(settings.model, settings.device), feed)
    if store is not None:
        from sarship.pipeline.archive import Archive

        output_format(Path(store), Format.GEOPARQUET, feed.paths if feed else [])
        run.archive = Archive(Path(store), settings, run.model.info, areas or {})
    return run
