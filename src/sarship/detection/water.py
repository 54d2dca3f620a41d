"""Telling water from land by the pixels, where the maps only know that some is near.

Water is about the darkest thing there is. So are runways and dry sand, which is why this is not
asked anywhere else.
"""

import cv2
import numpy as np

from sarship.arrays import Floats, Mask, Pixels
from sarship.detection.cells import CELL

_BLOCK_M = 50
# These three are in nepers of amplitude, of which one is 8.7 dB.
_BELOW_LAND, _ABOVE_DARKEST, _EVEN = 0.46, 0.45, 0.17
_OPEN_M, _OPEN_SHARE = 600, 0.8
_LEAST_HECTARES = 5
_ENOUGH_LAND, _EVEN_LAND = 0.05, 0.1
_AFLOAT_SHARE = 0.35
"""Of the blocks round a target. A ship at a quay has water on one side and at both ends."""


def block_size(pixel_m: float) -> int:
    return int(2 ** np.round(np.log2(_BLOCK_M / pixel_m)).clip(1, 4))


def find_water(amplitude: Pixels, unsure: Mask, dry: Mask, pixel_m: float) -> Mask:
    """For each block of the `unsure` cells. The `dry` ones show what land is like here."""
    block = block_size(pixel_m)
    padded = np.pad(amplitude, [(0, -side % CELL) for side in amplitude.shape], mode="edge")
    means = cv2.resize(padded.astype(np.float32), None, None, 1 / block, 1 / block, cv2.INTER_AREA)
    asked, dry = (own.repeat(CELL // block, 0).repeat(CELL // block, 1) for own in (unsure, dry))
    has_data = means > 0 if amplitude.dtype != np.uint8 else np.ones(means.shape, bool)
    has_data = np.asarray(cv2.erode(has_data.view(np.uint8), np.ones((3, 3), np.uint8)), bool)
    if not (asked := asked & has_data).any():
        return asked
    logarithms = cv2.log(means + np.float32(amplitude.dtype == np.uint8 or 1e-30))
    levels = np.asarray(cv2.medianBlur(logarithms, 3), np.float32)
    is_dark = levels < _percentile(levels, has_data, 2) + _ABOVE_DARKEST
    is_open = _is_open(levels, round(_OPEN_M / block / pixel_m) | 1)
    is_water = is_open & is_dark
    if (dry := dry & has_data).mean() > _ENOUGH_LAND:
        below_land = _percentile(levels, dry, 50) - levels
        is_dark &= below_land > _BELOW_LAND
        is_water &= (below_land > _BELOW_LAND) | (is_open[dry].mean() < _EVEN_LAND)
    elif (shores := asked & ~is_water).any():
        is_dark &= levels < _percentile(levels, shores, 70) - _BELOW_LAND
    wet = ((is_dark | is_water) & has_data).view(np.uint8)
    water = cv2.morphologyEx(wet, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    _, pools, sizes, _ = cv2.connectedComponentsWithStats(water, connectivity=4)
    is_large = sizes[:, cv2.CC_STAT_AREA] * (block * pixel_m) ** 2 >= _LEAST_HECTARES * 1e4
    return np.asarray(is_large.take(np.asarray(pools, int)) & water.view(bool) & asked)


def is_afloat(water: Mask, box: Floats) -> bool:
    """For a box in blocks."""
    inner = np.concatenate([np.floor(box[:2]), np.ceil(box[2:])]).astype(int)
    parts = [
        water[max(y0, 0) : y1, max(x0, 0) : x1]
        for x0, y0, x1, y1 in (inner, np.add(inner, (-2, -2, 2, 2)))
    ]
    wet, size = parts[1].sum() - parts[0].sum(), parts[1].size - parts[0].size
    return bool(wet >= _AFLOAT_SHARE * max(size, 1))


def _is_open(levels: Floats, side: int) -> Mask:
    """Where nearly all of a wide square is at one level, as no land but desert and forest is."""
    coarse = cv2.medianBlur(np.ascontiguousarray(levels[::3, ::3]), 5)
    usual = cv2.resize(coarse, levels.shape[::-1], interpolation=cv2.INTER_LINEAR)
    even = (np.abs(levels - usual) < _EVEN).view(np.uint8)
    wide = cv2.blur(even.astype(np.float32), (side, side)) > _OPEN_SHARE
    return np.logical_and(cv2.dilate(wide.view(np.uint8), np.ones((side, side), np.uint8)), even)


def _percentile(levels: Floats, where: Mask, percent: int) -> float:
    values = levels[where]
    return float(np.percentile(values[:: len(values) // 5000 + 1], percent))
