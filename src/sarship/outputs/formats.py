"""Which format an output gets."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from sarship.errors import SarshipError, blaming
from sarship.files import check_writable, refuse_to_overwrite


class Format(StrEnum):
    GEOJSON = "geojson"
    CSV = "csv"
    GEOPACKAGE = "gpkg"
    KML = "kml"
    GEOPARQUET = "parquet"
    COCO = "coco"
    DOTA = "dota"
    HTML = "html"
    PNG = "png"


class Geometry(StrEnum):
    POINT = "point"
    BOX = "box"

    @classmethod
    def named(cls, name: str) -> Geometry:
        if name not in list(cls):
            raise SarshipError(f"there is no geometry '{name}', only {', '.join(cls)}")
        return cls(name)


STANDARD_OUTPUT = Path("-")
MAX_SCENES = {Format.HTML: 2000, Format.PNG: 16}
_SUFFIXES = {Format.COCO: ".json", Format.DOTA: ".txt"}
EXTENSIONS = {_SUFFIXES.get(kind, f".{kind}"): kind for kind in Format}


def output_format(path: Path, named: str | None, inputs: Iterable[Path], scenes: int = 1) -> Format:
    """Also checks that `path` may be written, so that a long search does not end in a refusal."""
    kind = _format(path, named or (Format.CSV if path == STANDARD_OUTPUT else None))
    if kind in MAX_SCENES and not 0 < scenes <= MAX_SCENES[kind]:
        raise SarshipError(f"{path}: {kind} holds 1 to {MAX_SCENES[kind]:,} scenes, not {scenes:,}")
    if path == STANDARD_OUTPUT:
        if kind is Format.GEOPARQUET:
            raise SarshipError("GeoParquet is a folder, so it cannot go to standard output")
        return kind
    with blaming(path, OSError):
        refuse_to_overwrite(path, inputs)
        if path.exists() and path.is_dir() != (kind is Format.GEOPARQUET):
            wrong = (
                "a folder; name a file in it" if path.is_dir() else "a file; GeoParquet is a folder"
            )
            raise SarshipError(f"{path}: is {wrong}")
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise SarshipError(f"{path}: is a device or a pipe; -o - writes to standard output")
        check_writable(path / path.name if path.is_dir() else path)
    return kind


def _format(path: Path, named: str | None) -> Format:
    if named is not None:
        if named not in list(Format):
            raise SarshipError(f"there is no format '{named}', only {', '.join(Format)}")
        return Format(named)
    if path.suffix.lower() not in EXTENSIONS:
        raise SarshipError(f"{path}: end the name in {', '.join(EXTENSIONS)}, or give --format")
    return EXTENSIONS[path.suffix.lower()]
