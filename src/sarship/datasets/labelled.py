"""Labelled images, whatever format they came in."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sarship.boxes import XYXY, Outline, areas, centres, corners, enclosing, sizes
from sarship.errors import SarshipError
from sarship.imagery.readers import open_scene
from sarship.imagery.scene import Scene

type Box = tuple[float, float, float, float]
"""xmin, ymin, xmax, ymax in continuous pixels."""
_SAME_SIZE = 2  # pixels


@dataclass(frozen=True)
class Label:
    name: str
    box: Box
    outline: Outline | None = None
    """The object's own shape or rotated box, if known. It lets training rotate the image."""
    area: float | None = None
    """As a COCO file states it, which decides the size class."""
    difficult: bool = False
    """Trained on, but neither a hit nor a miss when scoring."""
    crowd: bool = False
    """A box round many objects: as `difficult`, and not trained on."""

    @classmethod
    def outlined(cls, name: str, outline: Outline, difficult: bool = False) -> Label:
        xmin, ymin, xmax, ymax = enclosing([outline])[0].tolist()
        return cls(name, (xmin, ymin, xmax, ymax), outline, difficult=difficult)

    def turned(self, degrees: float) -> Label:
        """Clockwise about its centre. CVAT stores a rotated box as an upright one and an angle."""
        if not degrees % 360:
            return self
        cos, sin, middle = (
            np.cos(np.radians(degrees)),
            np.sin(np.radians(degrees)),
            centres(np.array(self.box)),
        )
        outline = (corners(*self.box) - middle) @ [[cos, sin], [-sin, cos]] + middle
        return replace(self, box=self.outlined(self.name, outline).box, outline=outline)


@dataclass(frozen=True)
class LabelledImage:
    path: Path
    labels: list[Label]
    id: int | str | None = None
    """Its id in a COCO file."""
    stated_size: tuple[float, float] | None = None
    """The width and height of the image that the labels were drawn on, if their file says."""
    looked_at: list[Box] | None = None
    """The parts in which what has no label is no object. None is all of it."""
    is_mapped: bool = False
    """Whether it was labelled on a map, where only what is afloat is."""

    @property
    def boxes(self) -> XYXY:
        return np.array([label.box for label in self.labels], dtype=float).reshape(-1, 4)

    def scene(self) -> Scene:
        """Opened as `detect` opens it, once the labels are seen to be for it as it is stored."""
        scene = open_scene(self.path)
        if fault := self._misfit(scene):
            scene.close()
            raise SarshipError(f"{self.path}: {fault}")
        return scene

    def _misfit(self, scene: Scene) -> str | None:
        size, boxes = scene.shape[::-1], self.boxes
        stated = self.stated_size if self.stated_size and all(self.stated_size) else None
        differs = stated is not None and np.abs(np.subtract(stated, size)).max() > _SAME_SIZE
        # Some labelling tools turn a picture as its EXIF says, and others do not.
        turn = int(scene.tags.get("EXIF_Orientation", "1").strip("() ") or 1)
        is_settled = turn > 4 and stated is not None and not differs and size[0] != size[1]
        if turn > 1 and self.labels and not is_settled:
            return "its EXIF turns it, so its labels could be for either way up; save it upright"
        if stated and differs:
            return "is {} × {} pixels, but its labels are for {:g} × {:g}".format(*size, *stated)
        if (outside := ((boxes[:, :2] >= size) | (boxes[:, 2:] <= 0)).any(1)).any():
            return f"its label {tuple(boxes[outside][0].tolist())} lies outside the image"
        return None


@dataclass(frozen=True)
class Dataset:
    """One split."""

    images: list[LabelledImage]
    classes: tuple[str, ...]
    category_ids: dict[int, str] = field(default_factory=dict)
    """The class that each of a COCO file's ids stands for."""
    notes: list[str] = field(default_factory=list)
    """Oddities that the user should hear of."""
    is_review: bool = False

    def __post_init__(self) -> None:
        emptied = []
        for number, image in enumerate(self.images):
            boxes = image.boxes
            if (
                faulty := ~(np.isfinite(boxes) & (np.tile(sizes(boxes), 2) >= 0)).all(axis=1)
            ).any():
                box = tuple(boxes[faulty][0].tolist())
                raise SarshipError(f"{image.path}: its label {box} is reversed, or not numbers")
            if (empty := areas(boxes) == 0).any():
                kept = [label for label, drop in zip(image.labels, empty, strict=True) if not drop]
                self.images[number] = replace(image, labels=kept)
                emptied += [image.path] * empty.sum()
        if emptied:
            self.notes.append(
                f"{len(emptied)} empty boxes are left out, such as one in {emptied[0]}"
            )

    def spelt_as(self, known: Sequence[str] = ()) -> Dataset:
        """With the `known` classes first, and `Ship` and `ship` as one class."""
        spellings: dict[str, str] = {}
        names = {
            name: spellings.setdefault(name.casefold(), name) for name in (*known, *self.classes)
        }
        images = [
            replace(
                image, labels=[replace(label, name=names[label.name]) for label in image.labels]
            )
            for image in self.images
        ]
        ids = {number: names.get(name, name) for number, name in self.category_ids.items()}
        return replace(self, images=images, classes=tuple(spellings.values()), category_ids=ids)


def classes_of(images: Sequence[LabelledImage]) -> tuple[str, ...]:
    return tuple(sorted({label.name for image in images for label in image.labels}))
