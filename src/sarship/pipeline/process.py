"""One scene from pixels to a result: search, measure, and apply the rules."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sarship.arrays import Mask
from sarship.boxes import Detections, centres, iou
from sarship.detection.cells import Where
from sarship.detection.model import Model
from sarship.detection.search import Search
from sarship.errors import SarshipError
from sarship.imagery.radiometry import Units
from sarship.imagery.scene import Scene
from sarship.pipeline import notes
from sarship.pipeline.settings import Settings
from sarship.results.scene import OUTSIDE, SceneResult
from sarship.vessels import rules, wind_farms
from sarship.vessels.chips import as_picture
from sarship.vessels.describe import describe
from sarship.vessels.measurements import measure
from sarship.vessels.track import track_of

if TYPE_CHECKING:
    from sarship.geography.mask import SceneMask

COARSEST_PIXEL_M = 100
_WIDEST_KM = 4000
_BEYOND_AOI_M = 900
"""A ship just outside has to be known, or its AIS track might be given to one inside."""


def process(
    scene: Scene, settings: Settings, model: Model, pool: Executor, advance: Callable[[float], None]
) -> SceneResult:
    _check(scene, settings)
    search = Search(scene, model, settings.min_score, settings.screen)
    mask = _mask_of(scene, settings)
    cover = mask.cover(search.cell) if mask else None
    wanted = mask.cells_in_aoi(search.cell, _BEYOND_AOI_M) if mask else None
    if cover:
        search.where = Where(cover.water, cover.afloat, cover.unsure)
    if (other := scene.other_polarisation) and (wanted is None or wanted.any()):
        pool.submit(lambda: other.raster)  # in a zip, inflating it takes as long as the search
    if scene.is_remote:  # while the first blocks are on their way
        pool.submit(lambda: [band.calibration() for band in scene.bands.values()])
    if settings.overview_side:
        search.start_overview(wanted, settings.overview_side)
    search.run(pool, wanted, advance)

    if wanted is not None and scene.pixel_size:
        _follow_farms(search, wanted, scene.pixel_size, pool, lambda _: advance(0))

    found = search.detections
    is_land = np.zeros(len(found), bool)
    if mask and cover:
        is_land = mask.is_land(found.boxes, search.are_afloat)
        if settings.keep_rejected and cover.land.any():
            ashore = Search(scene, model, settings.min_score, settings.screen)
            ashore.where = Where.within(cover.land)
            ashore.run(pool, wanted, lambda _: advance(0))
            found, is_land = _with_land(found, is_land, ashore.detections, mask, search)
    result = _examined(scene, search, found, is_land, mask, wanted, settings, model, pool)
    result = replace(result, share_seen=search.share_seen, own_notes=notes.of(scene, search))
    if mask and cover:
        result = _with_coverage(result, search, mask, cover.land)
    if settings.overview_side and (overview := search.finish_overview(pool)):
        result = replace(result, overview=as_picture(*overview))
    return replace(result, own_warnings=notes.warnings(result, scene, search, settings)).judged()


def _check(scene: Scene, settings: Settings) -> None:
    if scene.pixel_size and min(scene.pixel_size) > COARSEST_PIXEL_M:
        raise SarshipError(
            f"{scene.name}: its pixels of {min(scene.pixel_size):.0f} m are past the limit of "
            f"{COARSEST_PIXEL_M} m, and cannot show ships; use the full-resolution image"
        )
    sides = np.multiply(scene.shape[::-1], scene.geolocation.pixel_size if scene.geolocation else 0)
    if sides.max() > 1000 * _WIDEST_KM:
        raise SarshipError(f"{scene.name}: is past the limit of {_WIDEST_KM:,} km a side")
    if settings.layers.by_name and not (scene.geolocation and scene.pixel_size):
        raise SarshipError(f"{scene.name}: has no position, which --aoi, --land and --ignore need")


def _mask_of(scene: Scene, settings: Settings) -> SceneMask | None:
    if not (scene.geolocation and scene.pixel_size):
        return None
    from sarship.geography.mask import SceneMask, is_swapped  # Shapely is slow to import

    if (aoi := settings.layers.aoi) is not None and is_swapped(aoi, scene.geolocation):
        raise SarshipError(
            f"{scene.name}: the area of interest fits it only as lat,lon; give lon,lat"
        )
    return SceneMask.of(settings.layers, scene.geolocation)


def _follow_farms(
    search: Search,
    wanted: Mask,
    pixel_size: tuple[float, float],
    pool: Executor,
    advance: Callable[[float], None],
) -> None:
    """A turbine is told by its neighbours, which may lie outside the area of interest."""
    reach = np.ceil(wind_farms.REACH_M / np.multiply(search.cell, pixel_size)).astype(int) + 1
    while True:
        boxes, wider = search.detections.boxes, wanted.copy()
        cells = centres(boxes[wind_farms.may_be_turbines(boxes, pixel_size)]) // search.cell
        for x, y in cells.astype(int).tolist():
            if wanted[y, x]:
                wider[max(y - reach[1], 0) : y + reach[1], max(x - reach[0], 0) : x + reach[0]] = (
                    True
                )
        if (wider == wanted).all():
            return
        search.run(pool, wanted := wider, advance)


def _with_land(
    found: Detections, is_land: Mask, ashore: Detections, mask: SceneMask, search: Search
) -> tuple[Detections, Mask]:
    """The land is searched on its own, so that what is found at sea does not depend on it."""
    is_new = iou(ashore.boxes, found.boxes).max(axis=1, initial=0) < 0.1
    ashore = ashore[is_new & mask.is_land(ashore.boxes, search.are_afloat)]
    return Detections.join([found, ashore]), np.append(is_land, np.ones(len(ashore), bool))


def _examined(
    scene: Scene,
    search: Search,
    found: Detections,
    is_land: Mask,
    mask: SceneMask | None,
    wanted: Mask | None,
    settings: Settings,
    model: Model,
    pool: Executor,
) -> SceneResult:
    geolocation = scene.geolocation if scene.pixel_size else None
    result = SceneResult(
        source=scene.name,
        shape=scene.shape,
        candidates=[],
        keep_rejected=settings.keep_rejected,
        time=None if scene.time is None else f"{scene.time.astype('M8[s]')}Z",
        classes=model.info.classes,
        pixel_size=scene.pixel_size,
        grid=[(x, y) for x, y in geolocation.grid.round(6).tolist()] if geolocation else None,
        orbit=scene.geometry.orbit(scene.shape[0]) if scene.geometry else None,
    )
    if not len(found):
        return result
    radiometry = scene.band.radiometry
    is_clipped = radiometry.units is Units.PICTURE or radiometry.ceiling is not None
    track = None if is_clipped else track_of(scene)
    own = measure(scene, scene.band, found.boxes, pool, track, bool(settings.overview_side))
    at_the_shore = mask.touch_land(found.boxes) if mask else np.zeros_like(is_land)
    against = rules.objections(
        rules.Candidates(scene, found.boxes, own, is_land, at_the_shore, track, search, pool)
    )
    bands = {scene.band: own}
    if (other := scene.other_polarisation) and other.is_radar:
        # In a remote product, each of these windows costs a block of a megabyte.
        needed = ~(against["land"] | against["ghost"] | against["sidelobe"])
        if wanted is not None:
            x, y = (centres(found.boxes) // search.cell).astype(int).T
            needed &= wanted[y, x]
        bands[other] = measure(scene, other, found.boxes, pool, only=needed)
    ships = describe(found, scene, model.info, bands)
    ids = np.array([ship.id for ship in ships])
    chips = zip(ships, own.chips, is_land & (not settings.keep_rejected), strict=True)
    return replace(
        result,
        candidates=sorted(ships, key=lambda ship: -ship.score),
        objections={rule: ids[marked].tolist() for rule, marked in against.items()},
        chips={
            ship.id: chip for ship, chip, is_never_shown in chips if chip and not is_never_shown
        },
    )


def _with_coverage(result: SceneResult, search: Search, mask: SceneMask, land: Mask) -> SceneResult:
    from sarship.geography.searched import searched_area

    inland_water = search.inland_water | (mask.land_cells(search.cell) & ~land)
    masked, in_aoi = land & ~inland_water, mask.cells_in_aoi(search.cell, margin_m=0)
    masked = masked if in_aoi is None else masked[in_aoi]
    boxes = np.reshape([(s.xmin, s.ymin, s.xmax, s.ymax) for s in result.candidates], (-1, 4))
    inside = zip(result.candidates, mask.is_in_aoi(centres(boxes)), strict=True)
    return replace(
        result,
        searched=searched_area(mask, search.has_data, inland_water, search.cell),
        share_land=float(masked.mean()) if masked.size else 0,
        objections=result.objections | {OUTSIDE: [ship.id for ship, is_in in inside if not is_in]},
    )
