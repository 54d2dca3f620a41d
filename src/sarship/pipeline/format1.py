"""Whether a result that 0.2.0 stored still stands, and what is kept of it if not.

It stored only a digest of its settings, so that is made again as 0.2.0 made it.
"""

import hashlib
from dataclasses import replace
from itertools import product

import msgspec
import numpy as np
import shapely

from sarship.geography.mask import SceneMask
from sarship.imagery.scene import Scene
from sarship.pipeline.settings import Settings
from sarship.results.geoparquet import Stored
from sarship.results.scene import SceneResult

_DEFAULT_MODEL = "default@87082b3a"
_SAME_SHARE_OF_LAND = 0.02
_SAME_SHIP_PIXELS = 10


def holds(entry: Stored, scene: Scene, settings: Settings) -> bool:
    """Its mask could swap land and sea, and took lakes for land, so that has to agree too."""
    old = entry.scene
    if entry.provenance.old_settings not in _digests(scene, settings) or old.shape != scene.shape:
        return False
    if old.share_land is None or not scene.geolocation:
        return old.share_land is None
    mask, cell = SceneMask.of(settings.layers, scene.geolocation), (32, 32)
    land, wanted = mask.cover(cell).land, mask.cells_in_aoi(cell, margin_m=0)
    land = land if wanted is None else land[wanted]
    return not land.size or abs(float(land.mean()) - old.share_land) < _SAME_SHARE_OF_LAND


def with_its_ais(new: SceneResult, old: SceneResult) -> SceneResult:
    """The scene was searched again, and each ship that is where one was keeps that one's status."""
    from sarship.ais.update import merged  # Polars is slow to import

    if not (old.ais and old.rows and new.candidates and old.shape == new.shape):
        return new
    points = np.array([(ship.col, ship.row) for ship in new.candidates])
    earlier = []
    for ship in old.rows:
        distances = np.hypot(*(points - (ship.col, ship.row)).T)
        if distances.min() < _SAME_SHIP_PIXELS:
            earlier.append(msgspec.structs.replace(ship, id=new.candidates[distances.argmin()].id))
    unknown = [msgspec.structs.replace(ship, ais_status="unknown") for ship in new.candidates]
    blank = (
        new if new.ais and new.ais.has_reports else replace(new, candidates=unknown, ais=old.ais)
    )
    return merged(replace(old, candidates=earlier), blank)


def _digests(scene: Scene, settings: Settings) -> set[str]:
    given, layers = scene.origin[1], settings.layers
    units = given.units and f"<Units.{given.units.name}: {given.units.value!r}>"
    overrides = (
        f"Overrides(units={units}, pixel_size={given.pixel_size!r}, "
        f"band={given.band!r}, time={given.time!r})"
    )
    options = f"({settings.min_score!r}, {overrides}, {settings.screen}, {settings.keep_rejected})"
    structures = np.concatenate([np.empty(0, object), *layers.structures.values()])
    shapes = [s if s is None else shapely.to_wkb(s).tolist() for s in (layers.land, layers.aoi)]
    texts = (
        f"({_DEFAULT_MODEL!r}, {options}, {[*shapes, known]!r}, {has_ais})"
        for known, has_ais in product(([], shapely.to_wkb(structures).tolist()), (False, True))
    )
    is_default = str(settings.model) == "default"
    return {hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts if is_default}
