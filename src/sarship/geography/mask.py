"""The mask layers laid over one scene."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
import shapely

from sarship.arrays import Floats, Ints, Mask, grown
from sarship.boxes import XYXY, centres, corners, sizes
from sarship.geography import shapes, world
from sarship.geography.coastline import land_in
from sarship.geography.layers import Layers, Shapes, no_shapes
from sarship.geography.world import Inland
from sarship.imagery.earth import to_cartesian, to_lon_lat
from sarship.imagery.geolocation import Geolocation

type Cell = tuple[int, int]
"""The width and height, in pixels, of the blocks that are searched or not."""
_MARGIN_M, _NEAR_M = 1500, 100_000
_STRAIGHT_DEGREES = 0.02
"""Longer edges are split before they change coordinates, in which they curve."""
_SHORE_M = 60
"""A ship at a quay can seem this far inland, because the coastline is simplified."""
_POINTS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Cover:
    """For each cell of a scene."""

    water: Mask
    """Whether the maps have water there, away from any shore."""
    afloat: Mask
    """Whether they let the centre of a ship be there."""
    unsure: Mask
    """Whether there may be inland water, which only the pixels can tell."""
    land: Mask


@dataclass(frozen=True)
class SceneMask:
    """Its shapes are those near the scene, and its methods take pixels."""

    geolocation: Geolocation
    land: Shapes
    aoi: Shapes | None
    is_built_in: bool

    @classmethod
    def of(cls, layers: Layers, geolocation: Geolocation) -> Self:
        boxes, land = geolocation.bounds(_MARGIN_M), layers.land
        # A layer of some other place must not take the mask away from this one.
        if is_built_in := land is None or bool(len(land) and not is_near(land, geolocation)):
            land = np.concatenate([no_shapes(), *map(land_in, boxes)])
        else:
            land = shapes.within_any(land, boxes)
        aoi = (
            None if layers.aoi is None else shapes.polygons_of(shapes.within_any(layers.aoi, boxes))
        )
        return cls(geolocation, shapes.polygons_of(land), aoi, is_built_in)

    def cover(self, cell: Cell) -> Cover:
        land = self._drawn(self._land_rings, cell)
        shore = np.zeros(land.shape, np.uint8)  # a channel can be narrower than a cell
        cv2.polylines(shore, [_fixed(line, cell) for line in self.shores], False, (1,), shift=4)
        inland = self._inland(land, cell)
        land &= inland != Inland.WATER
        afloat = grown(~land | shore.view(bool))
        return Cover(~land, afloat, land & (inland == Inland.UNSURE), land)

    def cells_in_aoi(self, cell: Cell, margin_m: float) -> Mask | None:
        if self.aoi is None:
            return None
        inside = self._drawn(self._rings(self.aoi), cell).view(np.uint8)
        if not margin_m:
            return inside.view(bool)
        reach = np.ceil(margin_m / np.multiply(cell, self.geolocation.pixel_size)).astype(int)
        return np.asarray(cv2.dilate(inside, np.ones(2 * reach[::-1] + 1, np.uint8)), bool)

    def land_cells(self, cell: Cell) -> Mask:
        """Those that are inside the coastline, or that it crosses."""
        return self._drawn(self._land_rings, cell)

    def land_in_rows(self, rows: range) -> Mask:
        """Pixel by pixel."""
        canvas = np.zeros((len(rows), self.geolocation.shape[1]), np.uint8)
        for rings in self._land_rings:
            if rings[0][:, 1].min() < rows.stop and rings[0][:, 1].max() > rows.start:
                moved = [_fixed(ring - (0, rows.start), (1, 1)) for ring in rings]
                cv2.fillPoly(canvas, moved, (1,), shift=4)
        return canvas.view(bool)

    def is_in_aoi(self, points: Floats) -> Mask:
        if self.aoi is None:
            return np.ones(len(points), bool)
        return shapes.contain(self.aoi, self.geolocation.lon_lat(points))

    def is_land(self, boxes: XYXY, are_afloat: Callable[[XYXY], Mask] | None = None) -> Mask:
        """Well inland and not in water that the pixels show, or an islet that the box is round."""
        if not (len(self.land) and len(boxes)):
            return np.zeros(len(boxes), bool)
        places, metres = self.geolocation.lon_lat(centres(boxes)), self.geolocation.pixel_size
        # A small echo on the land side is far likelier to be a shed than a boat.
        leeway = np.minimum(_SHORE_M, (sizes(boxes) * metres).max(axis=1) / 3)
        probes = [places[:, None], *(shapes.rings_round(places, leeway / n) for n in (1, 2))]
        inland = np.asarray(shapes.contain(self.land, np.hstack(probes)).all(axis=1))
        if self.is_built_in:
            inland &= world.inland_at(*places.T) != Inland.WATER
        if are_afloat:
            inland[inland] = ~are_afloat(boxes[inland])
        beside = np.flatnonzero(shapes.are_near(self.land, places, _SHORE_M / 2) & ~inland)
        margins = np.maximum(np.divide(_SHORE_M, metres), sizes(boxes[beside]) / 2)
        wider = boxes[beside] + np.hstack([-margins, margins])
        outlines = np.reshape([corners(*box) for box in wider], (-1, 2))
        around = shapely.polygons(self.geolocation.lon_lat(outlines).reshape(-1, 4, 2))
        inland[beside[shapely.STRtree(self.land).query(around, "contains")[0]]] = True
        return inland

    def touch_land(self, boxes: XYXY) -> Mask:
        if not (len(self.land) and len(boxes)):
            return np.zeros(len(boxes), bool)
        metres = (sizes(boxes) * self.geolocation.pixel_size).min(axis=1) / 2
        return shapes.are_near(self.land, self.geolocation.lon_lat(centres(boxes)), metres)

    @cached_property
    def shores(self) -> list[Floats]:
        """Lines in pixels. Where the coastline's pieces abut is no shore."""
        points, ring_of, lon_lat, _ = self._land_points
        is_seam = ((lon_lat[1:] == lon_lat[:-1]) & (lon_lat[1:] % world.SIDE == 0)).any(axis=1)
        breaks = np.flatnonzero((np.diff(ring_of) > 0) | (is_seam & self.is_built_in)) + 1
        return [line for line in np.split(points, breaks) if len(line) > 1]

    @cached_property
    def _land_points(self) -> tuple[Floats, Ints, Floats, Ints]:
        return self._points(self.land)

    @cached_property
    def _land_rings(self) -> list[list[Floats]]:
        return _grouped(*self._land_points)

    def _rings(self, polygons: Shapes) -> list[list[Floats]]:
        return _grouped(*self._points(polygons))

    def _points(self, polygons: Shapes) -> tuple[Floats, Ints, Floats, Ints]:
        """All corners in pixels, their rings, the same in degrees, and each ring's polygon."""
        straight = shapely.segmentize(polygons, _STRAIGHT_DEGREES)
        rings, polygon_of = shapely.get_rings(straight, return_index=True)
        lon_lat, ring_of = shapely.get_coordinates(rings, return_index=True)
        parts = np.split(lon_lat, range(_POINTS_AT_ONCE, len(lon_lat), _POINTS_AT_ONCE))
        pixels = [
            self.geolocation.pixels(to_cartesian(*p.T), roughly=True) for p in parts if len(p)
        ]
        return np.concatenate([np.empty((0, 2)), *pixels]), ring_of, lon_lat, polygon_of

    def _drawn(self, polygons: list[list[Floats]], cell: Cell) -> Mask:
        height, width = self.geolocation.shape
        canvas = np.zeros((-(-height // cell[1]), -(-width // cell[0])), np.uint8)
        for rings in polygons:  # one at a time, or where two overlap would be a hole
            cv2.fillPoly(canvas, [_fixed(ring, cell) for ring in rings], (1,), shift=4)
        return canvas.view(bool)

    def _inland(self, land: Mask, cell: Cell) -> Ints:
        if not (self.is_built_in and land.any()):
            return np.zeros(land.shape, np.uint8)
        # The table's cells are far larger than the search's, so not each of these is looked up.
        step = max(1, int(600 / max(np.multiply(cell, self.geolocation.pixel_size))))
        step = max(step, max(land.shape) // 200)
        rows, cols = np.nonzero(grown(np.ascontiguousarray(land[::step, ::step])))
        points = (np.column_stack([cols, rows]) + 0.5) * step * cell
        found = np.zeros(land[::step, ::step].shape, np.uint8)
        found[rows, cols] = world.inland_at(*to_lon_lat(self.geolocation.rough_places(points)))
        return found.repeat(step, axis=0).repeat(step, axis=1)[: len(land), : land.shape[1]]


def is_near(layer: Shapes, geolocation: Geolocation, metres: float = _NEAR_M) -> bool:
    boxes = shapely.box(*np.transpose(geolocation.bounds(metres)))
    return bool(shapely.STRtree(boxes).query(layer).size)


def is_swapped(layer: Shapes, geolocation: Geolocation) -> bool:
    """Whether it lies on the scene only with latitude and longitude the other way round."""
    swapped = shapely.transform(layer, lambda points: points[:, ::-1])
    return not is_near(layer, geolocation) and is_near(swapped, geolocation, metres=0)


def _grouped(points: Floats, ring_of: Ints, _: Floats, polygon_of: Ints) -> list[list[Floats]]:
    polygons: list[list[Floats]] = [[] for _ in range(polygon_of.max(initial=-1) + 1)]
    rings = np.split(points, np.flatnonzero(np.diff(ring_of)) + 1)
    for polygon, ring in zip(polygon_of.tolist(), rings, strict=False):
        polygons[polygon].append(ring)
    return polygons


def _fixed(points: Floats, cell: Cell) -> Ints:
    """As OpenCV draws them: in sixteenths of a cell, from the middle of the first."""
    return np.asarray(points * (16 / cell[0], 16 / cell[1]) - 7.5, np.int32)
