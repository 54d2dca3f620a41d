"""Showing a model its ships at the sizes it was trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sarship.detection.cells import CELL
from sarship.detection.model import ModelInfo
from sarship.detection.tiling import TILE
from sarship.imagery.scene import Scene

_LONGEST_SHIP_M = 400
_CONTEXT = 24
_COARSE_M, _COARSE_ZOOM = 7, 1.25
_USUAL_M = 10
_SHARP_ZOOM, _MAX_ZOOM = 3, 4
"""Past the first, the blur costs as many ships as the size gains."""
_WIDEST_HALO = 128


@dataclass(frozen=True)
class Scale:
    """Pairs are for x, then y."""

    looks: tuple[int, int] = (1, 1)
    """How many pixels are averaged into one as the scene is read."""
    zoom: tuple[float, float] = (1.0, 1.0)
    """How much each window is then enlarged for the model."""
    halo: int = _WIDEST_HALO
    """The margin, after looks and before zoom, that holds half of any ship and some sea."""
    longest: float = np.inf
    """No ship's box is longer, in the same pixels, even with its blur and smear."""
    coarse: bool = False
    """Whether small ships cover only a few of the model's pixels."""
    is_physical: bool = False
    """Whether the size of the pixels, or else what their values mean, is known."""

    @classmethod
    def of(cls, scene: Scene, model: ModelInfo) -> Self:
        side = max(scene.shape)
        if model.image_size and scene.pixel_size is None and side <= TILE + _WIDEST_HALO:
            return cls(zoom=(model.image_size / side,) * 2)
        is_picture = not scene.pixel_size and scene.band.radiometry.is_8_bit
        return cls.fitting(scene.pixel_size, model.pixel_sizes, is_picture)

    @classmethod
    def fitting(
        cls, pixel_size: tuple[float, float] | None, known: tuple[float, float], is_picture: bool
    ) -> Self:
        """Make pixels square, and of a size in the `known` range of metres."""
        if pixel_size is None:
            # Bare radar values are mostly Sentinel-1's; pictures come at every scale.
            bare = cls(zoom=(_COARSE_ZOOM, _COARSE_ZOOM), coarse=True, is_physical=True)
            return cls() if is_picture else bare
        finest, coarsest = known
        spacing = np.array(pixel_size)
        target = max(np.sqrt(spacing.prod()), finest)
        if target > coarsest:
            target = max(target / np.ceil(target / coarsest - 0.01), target / _MAX_ZOOM)
        looks = np.maximum(np.round(target / spacing), 1)
        spacing = spacing * looks
        zoom = spacing / target
        if spacing.max() < 1.15 * spacing.min() and 0.7 < zoom.mean() < 1.35:
            zoom = np.ones(2)  # near enough, and resampling only blurs
        if coarse := bool(target >= _COARSE_M):
            # More small, faint ships are found at the scale of Sentinel-1's usual pixels, enlarged.
            wanted = np.round(4 * _COARSE_ZOOM * spacing.min() / _USUAL_M) / 4
            zoom *= max(1, np.clip(wanted, _COARSE_ZOOM, _SHARP_ZOOM) / zoom.min())
        ship = float(_LONGEST_SHIP_M / spacing.min())
        return cls(
            looks=(int(looks[0]), int(looks[1])),
            zoom=(float(zoom[0]), float(zoom[1])),
            halo=min(_WIDEST_HALO, CELL * int(np.ceil((ship / 2 + _CONTEXT) / CELL))),
            longest=2 * ship + _CONTEXT,
            coarse=coarse,
            is_physical=True,
        )
