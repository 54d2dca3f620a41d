"""From a tile's suspect cells to the windows that the model sees, and back to boxes."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from sarship.arrays import Ints, Mask, Pixels, grown
from sarship.boxes import Detections, centres, sizes
from sarship.detection.augmentation import detect_augmented
from sarship.detection.cells import CELL
from sarship.detection.glare import with_glaring
from sarship.detection.model import Model
from sarship.detection.scale import Scale
from sarship.detection.specks import with_specks
from sarship.detection.tiling import Tile
from sarship.imagery.rasters import Rect
from sarship.imagery.stretch import stretch

_CONTEXT, _GRID = 16, 4
_REACH, _FAINT_REACH = np.array([[-14, -14, 18, 18], [-22, -22, 26, 26]])
"""The network needs more sea round a faint ship, to see that it stands out."""


class Part(NamedTuple):
    area: Rect
    """In a tile's core. The ships whose centres lie here are this part's."""
    window: Rect
    """What the model is shown."""


def parts_round_cells(cells: Mask, screened: Rect, tile: Tile, halo: int) -> list[Part]:
    """They cover these cells and the cells next to them."""
    areas = [r.grown(0, tile.core) for r in _groups(grown(cells).view(np.uint8), CELL, screened)]
    areas = [a for a in areas if not any(a is not b and a.grown(0, b) == a for b in areas)]
    return _or_whole([Part(area, _with_context(area, tile, halo)) for area in areas], tile)


def parts_round_extents(
    extents: Ints, are_faint: Mask, screened: Rect, tile: Tile, scale: Scale
) -> list[Part]:
    """In coarse pixels no ship reaches far past what is bright of it, so windows can be small."""
    near = np.zeros([side // _GRID + 1 for side in screened.relative_to(screened)[2:]], np.uint8)
    reach = np.where(are_faint[:, None], _FAINT_REACH, _REACH)
    for top, left, bottom, right in ((extents + reach).clip(min=0) // _GRID).tolist():
        near[top:bottom, left:right] = 1
    reached = _groups(near, _GRID, screened)
    parts = [Part(rect.grown(0, tile.core), _padded(rect, tile, scale)) for rect in reached]
    return _or_whole(
        [part for part in parts if min(part.area.relative_to(part.area)[2:]) > _GRID], tile
    )


def _groups(marks: Pixels, side: int, frame: Rect) -> list[Rect]:
    """Round each group of marks, which stand for squares of this side in the frame."""
    outlines, _ = cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = ([side * n for n in cv2.boundingRect(outline)] for outline in outlines)
    return [
        Rect(frame.top + y, frame.left + x, frame.top + y + h, frame.left + x + w)
        for x, y, w, h in boxes
    ]


def _or_whole(parts: list[Part], tile: Tile) -> list[Part]:
    cost = sum(part.window.area for part in parts)
    return parts if cost < tile.bounds.area else [Part(tile.core, tile.bounds)]


def _padded(rect: Rect, tile: Tile, scale: Scale) -> Rect:
    """With as much more sea as the model would otherwise be given zeros."""
    edges = []
    for low, high, zoom in zip(rect[:2], rect[2:], scale.zoom[::-1], strict=True):
        side = int(math.ceil((high - low + _CONTEXT) * zoom / CELL) * CELL / zoom)
        edges.append(((low + high - side) // 2, (low + high - side) // 2 + side))
    (top, bottom), (left, right) = edges
    return Rect(top, left, bottom, right).grown(0, tile.bounds)


def search_part(
    model: Model, tile: Tile, part: Part, scale: Scale, level: float, min_score: float
) -> Detections:
    area, window = part
    picture = shown = stretch(tile[window], level)
    zoom = np.array(scale.zoom)
    if scale.zoom != (1, 1):
        shown = np.asarray(cv2.resize(picture, None, fx=zoom[0], fy=zoom[1]), np.uint8)
    top, left, bottom, right = area.relative_to(window)
    wanted = np.array([[left, top, right, bottom]]) * np.tile(zoom, 2)
    found = detect_augmented(model, shown, min_score, scale, wanted).moved(zoom=1 / zoom)
    if tile.amplitude.dtype == np.uint8:
        found = with_specks(found, model, picture) if model.info.test_time_augmentation else found
    elif scale.is_physical and len(model.info.classes) == 1:
        found = with_glaring(found, picture, model.info.min_score, scale.longest)
    if not len(found := found[found.scores >= min_score].moved(window.left, window.top)):
        return found

    # Two windows place a ship on their seam slightly differently, and each could leave it to
    # the other. So both keep it, and the scene's merge makes them one.
    middle, slack = centres(found.boxes), sizes(found.boxes) / 4
    first, last = np.array([area.left, area.top]), np.array([area.right, area.bottom])
    ours = ((middle >= first - slack) & (middle <= last + slack)).all(axis=1)
    found = found[np.asarray(ours & (sizes(found.boxes).max(axis=1) <= scale.longest))]
    return found[np.array([_has_data(tile, *box) for box in found.boxes], dtype=bool)]


def _with_context(area: Rect, tile: Tile, halo: int) -> Rect:
    """Quiet sea lies round a suspect area, except at a seam, across which a ship may reach."""
    near, far = area.grown(_CONTEXT, tile.bounds), area.grown(halo, tile.bounds)
    edges = zip(area, tile.core, near, far, strict=True)
    return Rect(*(wide if own == seam else close for own, seam, close, wide in edges))


def _has_data(tile: Tile, xmin: float, ymin: float, xmax: float, ymax: float) -> bool:
    """Black is missing data in radar values, but in a picture it may be only dark."""
    box = Rect(int(ymin), int(xmin), int(ymax) + 1, int(xmax) + 1).grown(0, tile.bounds)
    needed = 0 if tile.amplitude.dtype == np.uint8 else box.area / 3
    return bool(np.count_nonzero(tile[box]) > needed)
