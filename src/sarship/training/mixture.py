"""All that a run draws from, and how often: its own examples, land, and composed scenes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch.utils.data import Dataset

from sarship.arrays import Floats
from sarship.boxes import centres, merge
from sarship.datasets.labelled import Label
from sarship.detection.model import load_model
from sarship.errors import SarshipError
from sarship.imagery.readers import open_scene
from sarship.imagery.sources import find_sources
from sarship.imagery.stretch import stretch
from sarship.simulation.hulls import Hull
from sarship.simulation.tiles import Materials, random_tile, with_more_ships
from sarship.training.examples import Example
from sarship.training.loaders import loaded
from sarship.training.recipe import Recipe

_SHORTEST_HULL, _REAL_WATER_SHARE, _TEMPTING = 14, 0.25, 0.06


def with_chances(
    examples: list[Example], recipe: Recipe, classes: Sequence[str], workers: int = 0
) -> tuple[list[Example], Floats]:
    """`workers` is how many other processes compose scenes."""
    if recipe.simulated_images and len(classes) > 1:
        raise SarshipError("simulated ships have no class: with several, set simulated_images = 0")
    counts = np.array([max(1.0, len(example.classes)) for example in examples])
    weights = counts**recipe.augmentation.crowd_exponent
    weights[[example.is_cluttered() for example in examples]] *= recipe.augmentation.clutter_weight
    weights /= weights.sum()

    lands = _land(Path(recipe.land)) if recipe.land else []
    composed = list(loaded(_Composed(examples, weights, lands, recipe), workers))
    sizes = np.array([land.picture.size / 2**17 + len(land.spots) for land in lands])
    others = np.concatenate(
        [
            recipe.land_share * sizes / sizes.sum(),
            np.full(len(composed), recipe.simulated_share / max(1, len(composed))),
        ]
    )
    return examples + lands + composed, np.append(weights * (1 - others.sum()), others)


def _land(folder: Path) -> list[Example]:
    """Crops are drawn to whatever the shipped model takes for a ship there."""
    found, model = [], load_model()
    for source in find_sources(folder):
        with open_scene(source) as scene:
            picture = stretch(scene.read())
        spots = centres(merge(model(picture, _TEMPTING)).boxes)
        found.append(replace(Example.of(picture, [], []), spots=spots))
    return found


class _Composed(Dataset[Example]):
    def __init__(
        self, examples: list[Example], chances: Floats, lands: list[Example], recipe: Recipe
    ) -> None:
        self._examples, self._chances, self._recipe = examples, chances, recipe
        hulls = hulls_of(examples) if recipe.pasted_ships else []
        self._materials = Materials(hulls, [land.picture for land in lands])

    def __len__(self) -> int:
        return self._recipe.simulated_images

    def __getitem__(self, number: int) -> Example:
        rng, hulls = np.random.default_rng([self._recipe.seed, number]), self._materials.hulls
        if hulls and rng.random() < _REAL_WATER_SHARE:
            real = self._examples[rng.choice(len(self._examples), p=self._chances)]
            picture, outlines = with_more_ships(real.picture, list(real.outlines), hulls, rng)
            outlines += list(real.outlines)
        else:
            real, (picture, outlines) = None, random_tile(rng, self._materials)
        labels = [Label.outlined("ship", outline) for outline in outlines]
        return replace(Example.of(picture, labels, ["ship"]), known=real.known if real else None)


def hulls_of(examples: list[Example]) -> list[Hull]:
    whole = (
        Hull.cut_from(example.picture, outline)
        for example in examples
        for outline in example.outlines
        if example.can_rotate
        and ((outline > 2) & (outline + 2 < example.picture.shape[::-1])).all()
    )
    if not (hulls := [hull for hull in whole if hull.sides[0] >= _SHORTEST_HULL]):
        raise SarshipError("pasted_ships needs labels that are outlines or rotated boxes")
    return hulls
