"""COCO annotation files."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec
import numpy as np

from sarship.boxes import Outline
from sarship.datasets.labelled import Dataset, Label, LabelledImage
from sarship.errors import SarshipError, blaming


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Category(msgspec.Struct):
    id: int
    name: str
    supercategory: str | None = None


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, float, float]
    area: float | None = None
    iscrowd: int | bool = 0
    segmentation: list[list[float] | float] | dict[str, Any] | None = None
    attributes: Any = None


class _File(msgspec.Struct):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation] = []


def read_json[T](path: Path, kind: type[T]) -> T:
    with blaming(path, OSError, UnicodeError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind, strict=False)


def is_coco(path: Path) -> bool:
    text = path.read_bytes()
    return b'"images"' in text and b'"categories"' in text


def read_coco(path: Path) -> Dataset:
    file = read_json(path, _File)
    names = {
        category.id: category.name.strip()
        for category in sorted(file.categories, key=lambda c: c.id)
    }
    labels = defaultdict(list)
    for annotation in file.annotations:
        if annotation.category_id not in names:
            raise SarshipError(f"{path}: category {annotation.category_id} is used but not listed")
        x, y, width, height = annotation.bbox
        label = Label(
            names[annotation.category_id],
            (x, y, x + width, y + height),
            _outline(annotation),
            annotation.area,
            crowd=bool(annotation.iscrowd),
        )
        attributes = annotation.attributes if isinstance(annotation.attributes, dict) else {}
        with blaming(path, ValueError, TypeError):
            labels[annotation.image_id].append(label.turned(float(attributes.get("rotation") or 0)))
    if strays := labels.keys() - {image.id for image in file.images}:
        raise SarshipError(f"{path}: image {strays.pop()!r} has labels but is not listed")
    images = [
        LabelledImage(
            find_image(path, image.file_name),
            labels[image.id],
            image.id,
            (image.width or 0, image.height or 0),
        )
        for image in file.images
    ]
    # Some exporters list a parent category that nothing belongs to.
    used = {names[annotation.category_id] for annotation in file.annotations}
    parents = {kind.supercategory for kind in file.categories if kind.supercategory != kind.name}
    classes = tuple(name for name in dict.fromkeys(names.values()) if name not in parents - used)
    return Dataset(images, classes, names)


def _outline(annotation: _Annotation) -> Outline | None:
    if not isinstance(annotation.segmentation, list) or not annotation.segmentation:
        return None
    numbers = np.hstack(annotation.segmentation)
    return numbers.reshape(-1, 2) if len(numbers) >= 6 and len(numbers) % 2 == 0 else None


def find_image(annotations: Path, file_name: str) -> Path:
    beside, above = annotations.parent, annotations.absolute().parent.parent
    split = annotations.stem.removeprefix("instances_")
    folders = [beside, above / "images", beside / "images", above / "images" / split, above / split]
    written = PureWindowsPath(file_name)  # which splits at either kind of slash
    for name in (written.as_posix(), written.name):
        for folder in [*folders, above / "JPEGImages", above]:
            if name and (folder / name).exists():
                return folder / name
    raise SarshipError(f"{annotations}: {file_name} is neither beside it nor in ../images")
