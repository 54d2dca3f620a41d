"""What a report leaves out in order to stay small enough to send."""

import base64
import math
from dataclasses import dataclass

import cv2
import numpy as np

from sarship.results.collection import Results
from sarship.results.scene import Picture, SceneResult
from sarship.results.ship import TWIN, Ship
from sarship.vessels.chips import as_picture

_OVERVIEW_BYTES, _CHIP_BYTES = 4.5e6, 5.5e6
"""As JPEG. With a third more for base 64, and 30,000 rows, that is under 25 MB."""
_BYTES_A_PIXEL, _SMALLEST_SIDE = 0.25, 96


def address(picture: Picture) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(picture.jpeg).decode()}"


def chip_of(scene: SceneResult, ship: Ship) -> Picture | None:
    return scene.chips.get(ship.id.removesuffix(TWIN))


@dataclass(frozen=True)
class Budget:
    side: int
    """The most pixels across a scene's picture."""
    without_chips: set[tuple[int, str]]
    left_out: list[str]

    @classmethod
    def of(cls, results: Results) -> Budget:
        ranked = sorted(
            (
                (scene, ship, chip)
                for scene in results.scenes
                for ship in scene.rows
                if (chip := chip_of(scene, ship))
            ),
            key=lambda each: _rank(each[1]),
        )
        fitting = np.searchsorted(np.cumsum([len(chip.jpeg) for *_, chip in ranked]), _CHIP_BYTES)
        dropped = {(id(scene), ship.id) for scene, ship, _ in ranked[fitting:]}
        left_out = [
            f"{len(dropped):,} of {len(ranked):,} chips are left out, "
            "those of matched and of small ships first"
        ] * bool(dropped)
        side = 2**14
        if (
            sum(len(scene.overview.jpeg) for scene in results.scenes if scene.overview)
            > _OVERVIEW_BYTES
        ):
            side = max(
                _SMALLEST_SIDE,
                int(math.sqrt(_OVERVIEW_BYTES / _BYTES_A_PIXEL / len(results.scenes))),
            )
            left_out.append(f"scenes' pictures are cut down to {side:,} pixels across")
        return cls(side, dropped, left_out)

    def chip(self, scene: SceneResult, ship: Ship) -> Picture | None:
        return None if (id(scene), ship.id) in self.without_chips else chip_of(scene, ship)

    def overview(self, scene: SceneResult) -> Picture | None:
        if not (scene.overview and self.left_out):
            return scene.overview
        grey = np.asarray(
            cv2.imdecode(np.frombuffer(scene.overview.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
        )
        if (zoom := self.side / max(grey.shape)) >= 1:
            return scene.overview
        size = [math.ceil(length * zoom) for length in grey.shape[::-1]]
        return as_picture(
            np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8),
            scene.overview.box,
        )


def _rank(ship: Ship) -> tuple[bool, bool, float]:
    is_plain = bool(ship.mmsi and not ship.ais_note and not ship.alongside)
    return not ship.is_ship, is_plain, -(ship.length_m or 0)
