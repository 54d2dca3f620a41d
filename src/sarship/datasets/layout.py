"""Recognising a data set's format and splits from its folder."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from sarship.datasets.coco import is_coco, read_coco
from sarship.datasets.cvat import is_cvat, read_cvat
from sarship.datasets.labelled import Dataset, LabelledImage, classes_of
from sarship.datasets.labelme import is_labelme, read_labelme
from sarship.datasets.text import (
    NAME_FILES,
    lone_class,
    numbered_lines,
    read_text_labels,
    yolo_names,
)
from sarship.datasets.voc import read_voc
from sarship.errors import SarshipError
from sarship.files import files_under
from sarship.imagery.deliveries import IMAGES, scenes_among

WHOLE = "all"
"""The name of the only split of a data set that has none."""
_SPLIT = re.compile(
    r"(?<![a-z])(trainval|train|val|test)(?:ing|id|idation)?\d*(_inshore|_offshore)?(?![a-z])"
)

_KINDS = (
    "a COCO .json or CVAT .xml file; VOC .xml, LabelMe .json, or YOLO or DOTA .txt files named as "
    "the images are; a GeoJSON, GeoPackage or shapefile layer beside its scenes; or a review"
)
_LAYERS = (".geojson", ".gpkg", ".shp")

type Splits = Mapping[str, Callable[[], Dataset]]
_Pair = tuple[Path, Path | None]


def find_splits(path: Path) -> Splits:
    """A reader for each split of a folder, or for the whole of one file of labels."""
    if not path.exists():
        raise SarshipError(f"{path}: no such folder or file of labels")
    if path.is_file():
        return {WHOLE: partial(_read_file, path)}
    files = files_under(path)
    for splits_in in (_whole_file_splits, _paired_splits, _mapped_splits):
        if splits := splits_in(path, files):
            return splits
    raise SarshipError(f"{path}: found no labels; looked for {_KINDS}")


def _read_file(path: Path) -> Dataset:
    if reader := _whole_file_reader(path):
        return reader(path)
    if path.suffix.lower() in (*_LAYERS, ".json"):
        from sarship.datasets.reviews import read_reviewed
        from sarship.results.review import is_review

        if is_review(path):
            return read_reviewed(path)
    # A layer stands for itself and the scenes beside it, and a scene for itself and its layer.
    beside = [file for file in files_under(path.parent) if file.suffix.lower() not in _LAYERS]
    layers = [path.with_suffix(end) for end in _LAYERS if path.with_suffix(end).is_file()]
    is_layer = path.suffix.lower() in _LAYERS
    if not (
        splits := _mapped_splits(path.parent, [path, *beside] if is_layer else [path, *layers[:1]])
    ):
        raise SarshipError(f"{path}: is not labels with images beside them; give {_KINDS}")
    return next(iter(splits.values()))()


def _whole_file_reader(path: Path) -> Callable[[Path], Dataset] | None:
    if path.suffix.lower() == ".json" and is_coco(path):
        return read_coco
    return read_cvat if path.suffix.lower() == ".xml" and is_cvat(path) else None


def _mapped_splits(root: Path, files: list[Path]) -> Splits:
    layers = defaultdict(list)
    for path in (path for path in files if path.suffix.lower() in _LAYERS):
        layers[_split_in(*path.relative_to(root).with_suffix("").parts) or WHOLE].append(path)
    names = [PurePosixPath(file.relative_to(root).as_posix()) for file in files]
    scenes = [root / name for name in scenes_among(names)] if layers else []

    def read(split: str) -> Dataset:
        from sarship.datasets.mapped import read_mapped  # which alone needs GDAL

        own = [
            s
            for s in scenes
            if _split_in(*s.relative_to(root).with_suffix("").parts) in (split, None)
        ]
        return read_mapped(layers[split], own)

    return {split: partial(read, split) for split in layers if scenes}


def open_split(path: Path, splits: Splits, wanted: Sequence[str]) -> tuple[str, Dataset]:
    """The first of the `wanted` splits that there is."""
    for name in wanted:
        if name in splits:
            dataset = splits[name]().spelt_as()
            if not dataset.images:
                raise SarshipError(f"{path}: the split '{name}' has no images")
            return name, dataset
    raise SarshipError(f"{path}: has no split '{wanted[0]}', only {', '.join(sorted(splits))}")


def open_for_testing(path: Path, split: str | None = None) -> tuple[str, Dataset]:
    wanted = [WHOLE] if path.is_file() else [split] if split else ["test", "val", WHOLE]
    return open_split(path, find_splits(path), wanted)


def _split_in(*names: str) -> str | None:
    """'train' for train2017, 'val' for valid, 'test_inshore' for JPEGImages_test_inshore."""
    matches = (_SPLIT.search(name.lower()) for name in reversed(names))
    return next((match[1] + (match[2] or "") for match in matches if match), None)


def _whole_file_splits(root: Path, files: list[Path]) -> Splits:
    paths = list(filter(_whole_file_reader, files))
    groups = defaultdict(list)
    for path in paths:
        name = _split_in(*path.relative_to(root).with_suffix("").parts)
        groups[name or WHOLE].append(path)
    splits: dict[str, Path] = {}
    for name, group in groups.items():
        for path in group:  # train.json and train_small.json go by their own names
            if (other := splits.setdefault(name if len(group) == 1 else path.stem, path)) != path:
                raise SarshipError(f"{root}: {other} and {path} both hold '{name}'; give one")
    return {name: partial(_read_file, path) for name, path in splits.items()}


def _paired_splits(root: Path, files: list[Path]) -> Splits:
    """The formats that keep a label file for each image."""

    def key(path: Path) -> tuple[str, str]:
        return _split_in(*path.relative_to(root).parent.parts) or WHOLE, path.stem

    images: dict[tuple[str, str], list[Path]] = defaultdict(list)
    labels: dict[tuple[str, str], list[Path]] = defaultdict(list)
    lists = {}
    for path in files:
        suffix = path.suffix.lower()
        if suffix in IMAGES and not path.parent.name.startswith("Segmentation"):
            images[key(path)].append(path)
        elif suffix == ".txt" and "imagesets" in str(path.relative_to(root)).lower():
            if path.parent.name.lower() in ("main", "imagesets"):
                lists[path.stem.lower()] = path
        elif _is_label_file(path):
            labels[key(path)].append(path)

    pairs: dict[str, list[_Pair]] = defaultdict(list)
    for (split, stem), namesakes in images.items():
        candidates = labels.get((split, stem)) or labels.get((WHOLE, stem), [])
        pairs[split] += [(image, _nearest(image, candidates)) for image in namesakes]
    used = {label for split in pairs.values() for _, label in split if label}
    if not used:
        return {}
    folders, stems = {label.parent for label in used} - {root}, {stem for _, stem in images}
    strays = [path for (_, stem), same in labels.items() if stem not in stems for path in same]
    notes = _counted(
        [path for path in strays if path.parent in folders], "label files have no image"
    )

    read = partial(_read_pairs, names=yolo_names(files) or lone_class(used), notes=notes)
    by_stem = {image.stem: (image, label) for split in pairs.values() for image, label in split}

    def read_listed(listing: Path) -> Dataset:
        return read(_listed(listing, by_stem))

    by_folder = {name: partial(read, split) for name, split in pairs.items()}
    return by_folder | {name: partial(read_listed, path) for name, path in lists.items()}


def _is_label_file(path: Path) -> bool:
    if path.suffix.lower() == ".json":
        return is_labelme(path)
    return path.suffix.lower() in (".xml", ".txt") and path.name.lower() not in NAME_FILES


def _nearest(image: Path, labels: list[Path]) -> Path | None:
    """Of label files with the image's name, the one that shares most of its folders."""
    return max(labels, key=lambda label: len(set(label.parts) & set(image.parts)), default=None)


def _listed(listing: Path, by_stem: Mapping[str, _Pair]) -> list[_Pair]:
    pairs = []
    for number, line in numbered_lines(listing):
        if not (pair := by_stem.get(line) or by_stem.get(Path(line).stem)):
            raise SarshipError(f"{listing}, line {number}: there is no image named {line}")
        pairs.append(pair)
    return pairs


def _read_pairs(pairs: list[_Pair], names: Mapping[int, str], notes: list[str]) -> Dataset:
    images = []
    for image, file in pairs:
        if file is None:
            images.append(LabelledImage(image, []))
        elif file.suffix.lower() == ".xml":
            images.append(read_voc(file, image))
        elif file.suffix.lower() == ".json":
            images.append(read_labelme(file, image))
        else:
            images.append(LabelledImage(image, read_text_labels(file, image, names)))
    used = classes_of(images)
    bare = _counted([image for image, file in pairs if not file], "images have no label file")
    return Dataset(images, tuple(dict.fromkeys([*names.values(), *used])), notes=notes + bare)


def _counted(paths: list[Path], complaint: str) -> list[str]:
    return [f"{len(paths)} {complaint}, such as {paths[0]}"] if paths else []
