"""An AIS file as a series of small tables, so that a day's gigabytes need little memory."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import msgspec
import polars as pl

from sarship.ais import delimited, records
from sarship.ais.columns import Columns, find_columns
from sarship.errors import SarshipError, blaming

_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
_TEXTS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".geojson", ".nmea", ".nm4", ".ais")
_PARQUET = (".parquet", ".geoparquet")
SUFFIXES = (*_TEXTS, ".txt", *_PARQUET, ".zip", *_OPENERS)
FAULTS = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zstd.ZstdError,
    pl.exceptions.PolarsError,
    msgspec.DecodeError,
)
_SAMPLE_ROWS = 1000


@dataclass(frozen=True, eq=False)
class AisFile:
    name: str
    """For messages."""
    key: str
    """What results know it by. That is no path, since they are sent on."""
    columns: Columns
    sample: pl.DataFrame
    reader: Callable[[list[int]], Iterator[pl.LazyFrame]]
    """Gives blocks that have at least these columns, named by their numbers."""

    @classmethod
    def of(cls, name: str, key: str, table: delimited.Table) -> AisFile:
        header, sample, reader = table
        return cls(name, key, find_columns(header, sample, name), sample, reader)

    def blocks(self, columns: dict[str, int]) -> Iterator[pl.LazyFrame]:
        named = [pl.col(str(index)).alias(name) for name, index in columns.items()]
        return (block.select(named) for block in self.reader(list(columns.values())))


def open_files(path: Path) -> list[AisFile]:
    """Reads only their first rows. A zip can hold several."""
    with blaming(path, *FAULTS):
        if path.suffix.lower() in _PARQUET:
            return [AisFile.of(str(path), path.name, _frame(pl.scan_parquet(path, glob=False)))]
        if path.suffix.lower() != ".zip":
            opened = partial(_OPENERS.get(path.suffix.lower(), open), path, "rb")
            return [_text(str(path), path.name, opened)]
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
        kinds = (
            [n for n in names if n.lower().endswith(end)] for end in (_TEXTS[:2], _TEXTS, ".txt")
        )
        if not (members := next(filter(None, kinds), None)):
            raise SarshipError(f"{path}: holds no CSV file")
        return [
            _text(f"{path}: {name}", path.name, partial(_member, path, name)) for name in members
        ]


def from_frame(frame: Any) -> AisFile:
    """From Polars or pandas."""
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.reset_index(drop=frame.index.names == [None])
        frame = pl.DataFrame({str(name): _from_pandas(frame[name]) for name in frame.columns})
    return AisFile.of("the AIS table", "table", _frame(frame.lazy()))


def _from_pandas(column: Any) -> pl.Series:
    """Polars' own conversion needs pyarrow."""
    if column.dtype.kind == "M":
        return pl.Series((column.dt.tz_convert(None) if column.dt.tz else column).to_numpy())
    if column.dtype.kind == "f":
        return pl.Series(column.to_numpy(float, na_value=float("nan")), nan_to_null=True)
    texts = [None if unknown else str(v) for v, unknown in zip(column, column.isna(), strict=True)]
    return pl.Series(texts, dtype=pl.String)


def _member(path: Path, name: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(name)


def _frame(frame: pl.LazyFrame) -> delimited.Table:
    header, columns = [], []
    for name, kind in frame.collect_schema().items():
        column = pl.nth(frame.collect_schema().names().index(name))
        if isinstance(kind, pl.Extension):  # as GeoParquet's geometry is
            column, kind = column.ext.storage(), cast("pl.DataType", kind.ext_storage())
        if isinstance(kind, pl.Struct):
            header += [field.name for field in kind.fields if not field.dtype.is_nested()]
            columns += [column.struct.field(f.name) for f in kind.fields if not f.dtype.is_nested()]
        elif not kind.is_nested():
            header.append(name)
            columns.append(
                column if kind.is_numeric() or kind == pl.Binary else column.cast(pl.String)
            )
    frame = frame.select(column.alias(str(number)) for number, column in enumerate(columns))

    def blocks(indexes: list[int]) -> Iterator[pl.LazyFrame]:
        return (batch.lazy() for batch in frame.select(map(str, set(indexes))).collect_batches())

    return header, frame.head(_SAMPLE_ROWS).collect(), blocks


def _text(name: str, key: str, opened: Callable[[], IO[bytes]]) -> AisFile:
    with opened() as file:
        head = file.read(2**17).decode("utf-8-sig", "replace")
    if re.match(r"\s*(\[\s*)*\{", head):
        return AisFile.of(name, key, records.table(partial(records.from_json, opened)))
    if re.search(r"(?m)(^|\\)![A-Z]{2}VD[MO],", head):
        return AisFile.of(name, key, records.table(partial(records.from_nmea, opened, name)))
    return AisFile.of(name, key, delimited.table(head, opened, name))
