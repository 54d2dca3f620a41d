"""What is stored of a scene beside its rows, and how that of earlier releases is read."""

from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import shapely

from sarship.errors import blaming
from sarship.imagery.orbit import Orbit
from sarship.results.scene import AisRecord, Picture, SceneResult
from sarship.results.ship import Reason, Ship, Unseen
from sarship.versions import Versioned, decode_versioned


class Provenance(msgspec.Struct, frozen=True, kw_only=True):
    """What an archive needs in order to know whether a scene's result still holds."""

    settings: str = ""
    names: list[str] = []
    checksums: list[str] = []
    """Of the files that it was read from, which are the same in a zip and out of it."""
    stamps: dict[str, str] = {}
    """Of those files, by their paths. While these hold, so do the checksums."""
    overrides: dict[str, str] = {}
    ais: dict[str, str] = {}
    """The checksum of each AIS file that was applied, by its name."""
    ais_stamps: dict[str, str] = {}
    """The same by their stamps."""
    old_settings: str = ""
    """As format 1 had them."""


class About(msgspec.Struct, frozen=True, kw_only=True):
    """Each field is the SceneResult's of that name."""

    source: str
    shape: tuple[int, int]
    objections: dict[str, list[str]]
    keep_rejected: bool
    time: str | None
    classes: tuple[str, ...]
    pixel_size: tuple[float, float] | None
    grid: list[tuple[float, float]] | None
    orbit: Orbit | None
    ais: AisRecord | None
    share_seen: float | None
    share_land: float | None
    own_notes: list[str]
    own_warnings: list[str]
    unlisted: dict[str, int]

    @classmethod
    def of(cls, scene: SceneResult) -> About:
        return cls(**{name: getattr(scene, name) for name in cls.__struct_fields__})

    @classmethod
    def of_rows(cls, scene: SceneResult) -> About:
        """For a format that has only the rows, and so only counts the other candidates."""
        shown = {ship.id for ship in scene.rows}
        objections = {
            rule: [n for n in ids if n in shown] for rule, ids in scene.objections.items()
        }
        unlisted = Counter(scene.rejected) - Counter(s.rejected or "" for s in scene.rows)
        return msgspec.structs.replace(
            cls.of(scene), objections=objections, unlisted=dict(unlisted)
        )

    def with_rows(self, candidates: list[Ship], **others: Any) -> SceneResult:
        return SceneResult(candidates=candidates, **msgspec.structs.asdict(self) | others)


class Header(Versioned, frozen=True, kw_only=True):
    """Of a GeoParquet file."""

    format_version: int = 2
    about: About
    searched: str | None
    """As well-known text."""
    hidden: list[tuple[int, Ship]]
    """The candidates that are not rows, each with its place among them all."""
    provenance: Provenance
    areas: dict[str, str] = msgspec.field(default_factory=dict)
    """Of an archive that watches them, as well-known text."""


class Pictures(msgspec.Struct, frozen=True):
    overview: Picture | None = None
    chips: dict[str, Picture] = {}


class _Scene1(msgspec.Struct):
    source: str
    shape: tuple[int, int]
    time: str | None
    unseen: list[Unseen] | None
    rejected: dict[str, int]
    share_seen: float
    share_land: float | None
    knows_structures: bool
    notes: list[str]
    warnings: list[str]


class _Header1(msgspec.Struct):
    scene: _Scene1
    searched: str | None
    provenance: dict[str, str]


def read_header(text: str, rows: list[Ship], file: Path) -> Header:
    with blaming(file, msgspec.DecodeError):
        if msgspec.json.decode(text, type=_Version).format_version == 1:
            return _from_format_1(msgspec.json.decode(text, type=_Header1), rows)
    return decode_versioned(text, Header, file, msgspec.json.decode)


class _Version(msgspec.Struct):
    format_version: int = 1


def objections_in(rows: list[Ship]) -> dict[str, list[str]]:
    """For rows that were stored without the rules behind them."""
    rules = {
        reason: f"layer of {reason}s" if reason is Reason.STRUCTURE else reason.value
        for reason in Reason
    }
    found = {rule: [s.id for s in rows if s.rejected == reason] for reason, rule in rules.items()}
    return {rule: ids for rule, ids in found.items() if ids}


def _from_format_1(old: _Header1, rows: list[Ship]) -> Header:
    scene, kept = old.scene, any(ship.rejected for ship in rows)
    of_ais = [text for text in scene.warnings if "AIS" in text]
    others = [text for text in scene.warnings if text not in of_ais and "thicker" not in text]
    ais = AisRecord(
        unseen=scene.unseen or [], warnings=of_ais, has_reports="no report" not in str(of_ais)
    )
    about = About(
        source=scene.source,
        shape=scene.shape,
        objections=({"layer of structures": []} if scene.knows_structures else {})
        | objections_in(rows),
        keep_rejected=kept,
        time=scene.time,
        classes=tuple(dict.fromkeys(ship.class_name for ship in rows)),
        pixel_size=None,
        grid=None,
        orbit=None,
        ais=None if scene.unseen is None else ais,
        share_seen=scene.share_seen,
        share_land=scene.share_land,
        own_notes=scene.notes,
        own_warnings=others,
        unlisted={} if kept else scene.rejected,
    )
    provenance = Provenance(old_settings=old.provenance.get("settings", ""))
    return Header(
        format_version=1, about=about, searched=old.searched, hidden=[], provenance=provenance
    )


def as_text(shape: Any) -> str | None:
    return None if shape is None else str(shapely.to_wkt(shape, rounding_precision=6))
