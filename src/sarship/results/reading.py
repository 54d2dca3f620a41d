"""Reading saved results again, from any format that has all the columns."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import msgspec
import numpy as np
import shapely

from sarship.errors import SarshipError, blaming
from sarship.files import files_under
from sarship.geography.vectors import SEARCHED_LAYER, UNSEEN_LAYER
from sarship.results.collection import Results
from sarship.results.scene import AisRecord, SceneResult
from sarship.results.schema import About, objections_in
from sarship.results.ship import FORMULA_STARTS, Ship, Unseen
from sarship.versions import VERSION_KEY, check_version

LAYERS_VERSION = 1
"""Of GeoJSON, GeoPackage and KML results."""
SCENES_KEY = "sarship_scenes"
type Row = dict[str, Any]


class _Layers(NamedTuple):
    ships: list[Row]
    searched: list[Row] = []  # noqa: RUF012
    """With each one's shape as `area`."""
    unseen: list[Row] | None = None
    scenes: Any = ()


def read_results(paths: Iterable[Path]) -> Results:
    """From files, or every one in a folder. A scene that several hold counts once."""
    scenes: dict[tuple[str, str | None], SceneResult] = {}
    areas: dict[str, Any] = {}
    for file in (file for path in paths for file in _files(path)):
        if file.suffix.lower() == ".parquet":
            from sarship.results.geoparquet import read_scene

            stored = read_scene(file)
            found, areas = [stored.scene], areas | stored.areas
        else:
            found = _read(file)
        for scene in found:
            key = scene.source, (scene.time or "")[:16]
            scenes[key] = max(scenes.get(key, scene), scene, key=_completeness)
    return Results(list(scenes.values()), areas=areas)


def _completeness(scene: SceneResult) -> tuple[bool, bool, bool]:
    return scene.overview is not None, scene.grid is not None, scene.searched is not None


def _files(path: Path) -> list[Path]:
    suffixes = (*_READERS, ".parquet")
    if not path.exists():
        raise SarshipError(f"{path}: no such file")
    files = [
        f for f in (files_under(path) if path.is_dir() else [path]) if f.suffix.lower() in suffixes
    ]
    if not files:
        raise SarshipError(f"{path}: not results of `sarship detect` as {', '.join(suffixes)}")
    return files


def _read(file: Path) -> list[SceneResult]:
    with blaming(file, OSError):
        try:
            return _scenes(_READERS[file.suffix.lower()](file))
        except (
            LookupError,
            TypeError,
            AttributeError,
            ValueError,
            RuntimeError,
            SyntaxError,
            csv.Error,
        ) as error:
            cause = f" ({error})" if isinstance(error, msgspec.ValidationError) else ""
            raise SarshipError(f"{file}: not results of `sarship detect`{cause}") from error


def _scenes(layers: _Layers) -> list[SceneResult]:
    abouts = {about.source: about for about in msgspec.convert(layers.scenes, list[About])}
    searched = {row["source"]: row for row in layers.searched}
    ships: dict[str, list[Ship]] = defaultdict(
        list, {source: [] for source in (*abouts, *searched)}
    )
    for ship in _typed(layers.ships, Ship):
        ships[ship.source].append(ship)
    unseen = None if layers.unseen is None else _typed(layers.unseen, Unseen)
    scenes = []
    for source, rows in ships.items():
        if about := abouts.get(source):
            scene = about.with_rows(rows)
        else:
            scene = _from_rows(source, rows, searched.get(source, {}).get("time"), unseen)
        scenes.append(
            replace(scene, searched=searched.get(source, {}).get("area"), was_stored=True)
        )
    return scenes


def _from_rows(
    source: str, rows: list[Ship], time: str | None, unseen: list[Unseen] | None
) -> SceneResult:
    times = [ship.time for ship in rows if ship.time]
    has_ais = unseen is not None or any(ship.ais_status for ship in rows)
    corner = np.max([(1, 1), *((ship.ymax, ship.xmax) for ship in rows)], axis=0)
    return SceneResult(
        source=source,
        shape=(int(np.ceil(corner[0])), int(np.ceil(corner[1]))),
        candidates=rows,
        objections=objections_in(rows),
        keep_rejected=any(ship.rejected for ship in rows),
        time=time or (f"{min(times)[:19]}Z" if times else None),
        classes=tuple(dict.fromkeys(ship.class_name for ship in rows)),
        ais=AisRecord(unseen=[u for u in unseen or [] if u.source == source]) if has_ais else None,
    )


def _typed(rows: list[Row], kind: Any) -> list[Any]:
    """From text, or from numbers among which NaN, which alone is not itself, is unknown."""
    known = [{name: None if v == "" or v != v else v for name, v in row.items()} for row in rows]
    for row in known:
        if row.get("alongside") is not None:
            row["alongside"] = str(row["alongside"]).lower() in ("true", "1", "1.0")
    return list(msgspec.convert(known, list[kind], strict=False))


def _geojson(file: Path) -> _Layers:
    content = msgspec.json.decode(file.read_text("utf-8-sig"))
    check_version(content.get(VERSION_KEY), LAYERS_VERSION, file)

    def rows(layer: Row | None) -> Any:
        return layer and [feature["properties"] for feature in layer["features"]]

    areas = content.get(SEARCHED_LAYER, {"features": []})["features"]
    searched = [a["properties"] | {"area": shapely.geometry.shape(a["geometry"])} for a in areas]
    return _Layers(
        rows(content), searched, rows(content.get(UNSEEN_LAYER)), content.get(SCENES_KEY, ())
    )


def _geopackage(file: Path) -> _Layers:
    import pyogrio

    def rows(layer: str) -> Any:
        if layer not in pyogrio.list_layers(file)[:, 0]:
            return None
        about, _, shapes, columns = pyogrio.raw.read(file, layer=layer)
        table = zip(*(column.tolist() for column in columns), shapely.from_wkb(shapes), strict=True)
        return [dict(zip([*about["fields"], "area"], row, strict=True)) for row in table]

    metadata = pyogrio.read_info(file, "ships")["dataset_metadata"] or {}
    check_version(int(metadata.get(VERSION_KEY, 1)), LAYERS_VERSION, file)
    scenes = msgspec.json.decode(metadata.get(SCENES_KEY, "[]"))
    return _Layers(rows("ships"), rows(SEARCHED_LAYER) or [], rows(UNSEEN_LAYER), scenes)


def _kml(file: Path) -> _Layers:
    def ring(element: ElementTree.Element) -> list[list[float]]:
        return [list(map(float, point.split(","))) for point in (element.text or "").split()]

    def row(mark: ElementTree.Element) -> Row:
        polygons = [
            list(map(ring, p.iterfind(".//{*}coordinates"))) for p in mark.iterfind(".//{*}Polygon")
        ]
        area = shapely.MultiPolygon([(shell, holes) for shell, *holes in polygons])
        return {d.attrib["name"]: d.findtext("{*}value") for d in mark.iterfind(".//{*}Data")} | {
            "area": area
        }

    document = ElementTree.parse(file).getroot()[0]
    check_version(int(document.findtext("{*}ExtendedData//{*}value", "1")), LAYERS_VERSION, file)
    layers = {
        folder.findtext("{*}name"): list(map(row, folder.iterfind("{*}Placemark")))
        for folder in document.iterfind("{*}Folder")
    }
    return _Layers(layers["ships"], layers.get(SEARCHED_LAYER, []), layers.get(UNSEEN_LAYER))


def _csv(file: Path) -> _Layers:
    def as_it_was(text: str) -> str:
        return text[1:] if text[:1] == "'" and text[1:].startswith(FORMULA_STARTS) else text

    with file.open(encoding="utf-8-sig", newline="") as stream:
        table = csv.DictReader(stream)
        if not {"id", "source", "score"} <= set(table.fieldnames or ()):
            raise LookupError
        return _Layers([{name: as_it_was(text) for name, text in row.items()} for row in table])


_READERS: dict[str, Callable[[Path], _Layers]] = {
    ".geojson": _geojson,
    ".gpkg": _geopackage,
    ".kml": _kml,
    ".csv": _csv,
}
