"""Azimuth ambiguities: the faint copies of anything bright, some kilometres along the track."""

from concurrent.futures import Executor

import cv2
import numpy as np

from sarship.arrays import Floats, Mask, Pixels
from sarship.boxes import XYXY, centres, sizes
from sarship.detection.search import Search
from sarship.imagery.rasters import Rect
from sarship.imagery.scene import Band
from sarship.imagery.stretch import sea_level
from sarship.imagery.windows import rects_round
from sarship.vessels.measurements import Measurements, in_tasks
from sarship.vessels.track import Track

_LEAST_DB = {-2: 24, -1: 18, 1: 18, 2: 24}
"""By order. A first ghost is 21 to 36 dB under its source, and energies are good to about 3."""
_BRIGHTEST = 100
"""Over the sea's amplitude. The source of such a ghost would be past what a product can hold."""
_SHARPER_DB, _BOAT_M, _PLAIN_BOAT = 2, 90, 9
_ARM_M = np.outer([-1, 1], np.arange(120, 500, 15)).ravel()
_PLAINLY_BRIGHTER = 0.12
_CLIPPED_AWAY, _FLAT_TOP = 4, 4
"""Real ships that are clipped had about four times the energy that is left of them."""


def are_ghosts(
    band: Band, boxes: XYXY, own: Measurements, track: Track, search: Search, pool: Executor
) -> Mask:
    """By the pixels where each one's source would be, masked or not.

    A real ship at a ghost's place is too bright for its supposed source, and so stays. Without an
    orbit there are many such places. Then a target stays too if it is sharper than its source, or
    if its source's sidelobes show that the satellite flew the other way.
    """
    may_be = (own.energies > 0) & (own.peaks < _BRIGHTEST * own.levels)
    if track.crosses is not None:  # which leaves four times as many
        is_small = sizes(boxes).max(axis=1) < _BOAT_M * np.linalg.norm(track.crosses[0, 0])
        may_be &= ~(is_small & (own.peaks > _PLAIN_BOAT * own.levels))
    asked = np.flatnonzero(may_be)
    if not (track.ghost_steps and len(asked)):
        return np.zeros(len(boxes), bool)
    orders = np.array([order for order in _LEAST_DB if track.is_exact or abs(order) == 1])
    shifts = track.ghost_steps(centres(boxes[asked]))[:, :, None] * orders[:, None]
    margins = track.errors[0] * np.abs(shifts) + track.errors[1] * np.abs(shifts[..., ::-1])
    places = boxes[asked, None, None] + np.concatenate([shifts - margins, shifts + margins], -1)
    rects = rects_round(places.reshape(-1, 4), band.raster.shape)
    owners, sides = asked.repeat(len(rects) // len(asked)), np.ceil(sizes(boxes)).astype(int)
    least = 10 ** (np.resize([_LEAST_DB[order] for order in orders], len(rects)) / 10)
    # Most places are open sea, which need not be read again.
    lost = _CLIPPED_AWAY if band.radiometry.is_clipped else 1
    dimmest = np.sqrt(least / lost * own.energies[owners] / sides[owners].prod(axis=1)).tolist()
    rects = [
        rect if search.brightest_in(rect) >= needed else Rect(0, 0, 0, 0)
        for rect, needed in zip(rects, dimmest, strict=True)
    ]
    is_ghost = np.zeros(len(boxes), bool)

    def is_source(number: int, ghost: int) -> bool:
        amplitude, area = band.amplitude(rect := rects[number]), sides[ghost].prod()
        needed = least[number] * own.energies[ghost]
        if amplitude.max() < dimmest[number]:
            return False
        energy, (y, x) = _brightest_patch(amplitude, sides[ghost])
        energy -= own.sea[ghost] * area
        if lost > 1 and _has_flat_top(amplitude, y, x):
            is_dim = own.peaks[ghost] < _PLAIN_BOAT * own.levels[ghost]
            return bool(is_dim and energy * lost >= needed)
        if track.is_exact or energy < needed:
            return bool(energy >= needed)
        sharper = (own.peaks[ghost] / amplitude[y, x]) ** 2 * energy / own.energies[ghost]
        if sharper > 10 ** (_SHARPER_DB / 10) or track.crosses is None:
            return bool(sharper <= 10 ** (_SHARPER_DB / 10))
        heading = number * len(track.crosses) * len(asked) // len(rects) % len(track.crosses)
        arms = _arms(band, rect.top + y, rect.left + x, track.crosses)
        return bool(arms[heading] > arms.max() - _PLAINLY_BRIGHTER)

    def task(numbers: list[int]) -> None:
        for number in numbers:
            if not is_ghost[owners[number]] and is_source(number, owners[number]):
                is_ghost[owners[number]] = True

    list(pool.map(task, in_tasks(band, rects)))
    return is_ghost


def _brightest_patch(amplitude: Pixels, size: Pixels) -> tuple[float, tuple[int, int]]:
    """The most power that a box of this width and height holds anywhere, and where its peak is."""
    power = np.square(amplitude, dtype=np.float32)
    sums = cv2.boxFilter(power, -1, size.tolist(), None, (0, 0), False, cv2.BORDER_CONSTANT)
    _, energy, _, (left, top) = cv2.minMaxLoc(sums)
    x, y = cv2.minMaxLoc(power[top : top + size[1], left : left + size[0]])[3]
    return energy, (top + y, left + x)


def _has_flat_top(amplitude: Pixels, row: int, col: int) -> bool:
    near = amplitude[max(row - 3, 0) : row + 4, max(col - 3, 0) : col + 4]
    return bool(np.count_nonzero(near == amplitude[row, col]) >= _FLAT_TOP)


def _arms(band: Band, row: int, col: int, crosses: Floats) -> Floats:
    """For each pass, how bright it is where that would put this peak's sidelobes, in nepers."""
    offsets = (
        np.rint(crosses[:, :, None] * _ARM_M[:, None]).astype(int).reshape(len(crosses), -1, 2)
    )
    whole = Rect(0, 0, *band.raster.shape)
    rect = Rect(row, col, row + 1, col + 1).grown(int(np.abs(offsets).max()), whole)
    x, y = np.moveaxis(np.add(offsets, (col - rect.left, row - rect.top)), -1, 0)
    amplitude = band.amplitude(rect)
    values = amplitude[y.clip(0, len(amplitude) - 1), x.clip(0, amplitude.shape[1] - 1)]
    return np.asarray(np.log(values.clip(min=sea_level(amplitude)), dtype=float).mean(axis=1))
