"""The few reports in large AIS files that bear on each scene."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from sarship.ais import DateOrder, motion
from sarship.ais.files import FAULTS, SUFFIXES, AisFile, from_frame, open_files
from sarship.ais.query import Query
from sarship.ais.times import readings
from sarship.ais.values import PARTICULARS, Values, number
from sarship.errors import SarshipError, blaming
from sarship.files import files_under
from sarship.threads import ahead

SCHEMA: dict[str, Any] = (
    {"mmsi": pl.Int64, "rounded": pl.Boolean, "file": pl.String}
    | dict.fromkeys(["seconds", "lon", "lat", "sog", "cog"], pl.Float64)
    | PARTICULARS
)
_FEW_TIMES = 20_000
_WHOLE_NUMBERS_PER_DEGREE = 600_000, 10**6, 10**7, 10**5
"""The first is AIS's own."""
_SECONDS_BETWEEN_KEPT = 120


@dataclass
class Feed:
    files: list[AisFile]
    paths: list[Path]
    date_order: DateOrder | None = None
    notes: list[str] = field(default_factory=list)
    _spans: dict[AisFile, list[tuple[float, float]]] = field(default_factory=dict)
    """The times that a file was found to hold, so that it is not read again in vain."""

    @classmethod
    def of(cls, inputs: Iterable[Any], date_order: DateOrder | None) -> Feed:
        """Checks every header, so that a wrong file does not wait for the search to end."""
        paths, files = [], []
        for given in inputs:
            if isinstance(given, str | os.PathLike):
                paths += (own := _files(Path(given)))
                files += [file for path in own for file in open_files(path)]
            else:
                files.append(from_frame(given))
        return cls(files, paths, date_order)

    @property
    def has_tables(self) -> bool:
        """In memory, where nothing tells whether one has been seen before."""
        return not {file.key for file in self.files} <= {path.name for path in self.paths}

    def reports(self, queries: Sequence[Query], only: set[str] | None = None) -> list[pl.DataFrame]:
        """For each query, its reports by MMSI and time. Each file, or `only` some, is read once."""
        found = [[pl.DataFrame(schema=SCHEMA)] for _ in queries]
        for file in self.files if queries else []:
            spans = self._spans.get(file, [(0, np.inf)])
            may_hold = any(query.overlaps(*span) for span in spans for query in queries)
            if may_hold and (only is None or file.key in only):
                with blaming(file.name, *FAULTS):
                    for (query,), own in self._read(file, queries).group_by("query"):
                        found[int(query)].append(own.select(*SCHEMA))
        return [_in_order(_with_particulars(pl.concat(parts))) for parts in found]

    def _read(self, file: AisFile, queries: Sequence[Query]) -> pl.DataFrame:
        """Whole numbers could be degrees on several scales, of which one fits speed and place."""
        outcomes = []
        for per_degree in _scales(file):
            values = Values(file.name, file.key, [])
            for text in file.columns.notes:
                values.note(text)
            if per_degree != 1:
                values.note(f"positions are in {per_degree:,}ths of a degree")
            columns = motion.candidates(file.columns.others)
            reports = _in_order(self._near(file, values, queries, per_degree, columns), "query")
            sample = {name: number(file.sample[:, n]).to_numpy() for name, n in columns.items()}
            reports, agrees = motion.with_motion(reports, list(columns), sample, values.note)
            outcomes.append((agrees and len(reports) > 0, len(reports), reports, values.notes))
        *_, reports, notes = max(outcomes, key=lambda outcome: outcome[:2])
        self.notes += [note for note in notes if note not in self.notes]
        return reports.with_columns(file=pl.lit(file.key))

    def _near(
        self,
        file: AisFile,
        values: Values,
        queries: Sequence[Query],
        per_degree: float,
        of_motion: dict[str, int],
    ) -> pl.DataFrame:
        numbered = {f"motion {n}": index for n, index in enumerate(of_motion.values())}
        schema = {name: SCHEMA[name] for name in SCHEMA.keys() - {"file", "sog", "cog"}}
        schema |= dict.fromkeys(numbered, pl.Float64) | {"query": pl.Int32}
        parts, statics = [pl.DataFrame(schema=schema)], []
        are_mmsis = not any("CRAFT_ID" in note for note in file.columns.notes)
        order = file.columns.date_order or self.date_order
        for block in self._in_time(file, queries, file.columns.roles | numbered):
            block = values.with_places(block, per_degree)
            if block["lat"].null_count():  # some feeds give a ship's particulars rows of their own
                statics.append(values.of_ships(block.filter(pl.col("lat").is_null()), are_mmsis))
                statics[-1] = statics[-1].select("mmsi", *PARTICULARS).unique(maintain_order=True)
            block = block.filter(_anywhere(queries))
            times = readings(block["time"])
            if not order and _ambiguous(times) is not None:
                order = _date_order(file)
            seconds = pl.coalesce(*map(str, [order] if order else DateOrder))
            block = block.join(times.select("time", "rounded", seconds=seconds), "time", how="left")
            if not len(block := values.readable(block, "time", "seconds")):
                continue
            self._spans[file].append(
                span := block.select(pl.min("seconds"), last=pl.max("seconds")).row(0)
            )
            for n, query in enumerate(queries):
                if query.overlaps(*span):
                    own = block.filter(
                        pl.col("seconds").is_between(*query.period) & _anywhere([query])
                    )
                    own = values.of_ships(own, are_mmsis)
                    own = own.with_columns(
                        *(number(own[name]) for name in numbered), query=pl.lit(n, pl.Int32)
                    )
                    parts.append(_thinned(own.select(*schema), query))
        reports = pl.concat(parts)
        if statics:
            known = _with_particulars(pl.concat(statics)).unique("mmsi")
            reports = reports.update(known, on="mmsi")
        return reports

    def _in_time(
        self, file: AisFile, queries: Sequence[Query], columns: dict[str, int]
    ) -> Iterator[pl.DataFrame]:
        """Most files are in order of time, and then a block's times mostly rule it out."""
        in_order, self._spans[file] = True, []
        for unread in ahead(_blocks(file, columns)):
            if in_order:
                times = readings(unread.select(pl.col("time").unique()).collect().to_series())
                in_order = len(times) < _FEW_TIMES
                seconds = times.select(*map(str, DateOrder)).to_numpy()
                spans = [(np.nanmin(s), np.nanmax(s)) for s in seconds.T if np.isfinite(s).any()]
                self._spans[file] += spans
                matters = any(query.overlaps(*span) for span in spans for query in queries)
                if not (matters or np.isnan(seconds).all(axis=1).any()):  # which are reported
                    continue
            yield unread.collect()


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := [file for file in files_under(path) if file.suffix.lower() in SUFFIXES]:
        return files
    raise SarshipError(f"{path}: has no AIS files ({', '.join(SUFFIXES)})")


def _scales(file: AisFile) -> Sequence[float]:
    """How many of the file's units a degree may be."""
    if "lat" not in file.columns.roles:
        return [1]
    lat, lon = (number(file.sample[:, file.columns.roles[axis]]).abs() for axis in ("lat", "lon"))
    sizes = pl.concat([2 * lat, lon]).drop_nulls().to_numpy()
    if not len(sizes) or np.median(sizes) <= 362:
        return [1]
    if (sizes % 1).any():
        raise SarshipError(f"{file.name}: its positions are not degrees of latitude and longitude")
    return [n for n in _WHOLE_NUMBERS_PER_DEGREE if np.quantile(sizes, 0.9) <= 182 * n] or [1]


def _blocks(file: AisFile, columns: dict[str, int]) -> Iterator[pl.LazyFrame]:
    """With the time as one column of text."""
    parts = [pl.col(part).cast(pl.String) for part in ("date", "time") if part in columns]
    time = pl.concat_str(parts, separator=" ") if len(parts) > 1 else parts[0]
    return (block.with_columns(time=time) for block in file.blocks(columns))


def _anywhere(queries: Sequence[Query]) -> pl.Expr:
    """Rows in the box round all the queries."""
    west, south, east, north = zip(*(box for query in queries for box in query.bounds), strict=True)
    inside = pl.col("lon").is_between(min(west), max(east))
    return inside & pl.col("lat").is_between(min(south), max(north))


def _ambiguous(times: pl.DataFrame) -> str | None:
    """A time that depends on the order of day and month."""
    differing = times.filter(pl.col(DateOrder.DAY_FIRST).ne_missing(pl.col(DateOrder.MONTH_FIRST)))
    return str(differing["time"].min()) if len(differing) else None


def _date_order(file: AisFile) -> DateOrder:
    """A day past the twelfth, anywhere in the file, settles it."""
    example = None
    for block in _blocks(file, file.columns.roles):
        times = readings(block.select("time").collect().to_series())
        example = example or _ambiguous(times)
        counts = {order: times[order].count() for order in DateOrder}
        if len(set(counts.values())) > 1:
            return max(counts, key=counts.__getitem__)
    raise SarshipError(
        f"{file.name}: '{example}' could have the day or the month first; "
        "give --ais-dates day-first or month-first"
    )


def _thinned(reports: pl.DataFrame, query: Query) -> pl.DataFrame:
    """One report from each ship for every two minutes, and four times as many round the scene."""
    since = pl.col("seconds") - query.start
    step = (
        pl.when(since.abs() < 2 * _SECONDS_BETWEEN_KEPT)
        .then(_SECONDS_BETWEEN_KEPT / 4)
        .otherwise(_SECONDS_BETWEEN_KEPT)
    )
    reports = _with_particulars(reports).sort("seconds", maintain_order=True)
    return reports.filter(pl.struct("mmsi", slot=since // step * step).is_first_distinct())


def _with_particulars(reports: pl.DataFrame) -> pl.DataFrame:
    """Each row with whatever any of its ship's rows has."""
    return reports.with_columns(pl.col(*PARTICULARS).drop_nulls().first().over("mmsi"))


def _in_order(reports: pl.DataFrame, *first: str) -> pl.DataFrame:
    keys = [*first, "mmsi", "seconds"]
    return reports.sort(keys, maintain_order=True).unique(keys, keep="first", maintain_order=True)
