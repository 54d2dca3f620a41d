"""Which columns are speed and course, and in what units. The ships' own positions are the test."""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from sarship.ais.columns import key_of
from sarship.ais.tracks import rounding_of
from sarship.arrays import Floats, Mask
from sarship.imagery.earth import KNOT, east_and_north, to_cartesian

_SPEEDS = {"knots": 1, "tenths of a knot": 0.1, "hundredths of a knot": 0.01}
_SPEEDS |= {"m/s": 1 / KNOT, "km/h": 1 / 1.852, "cm/s": 0.01 / KNOT, "mph": 0.869}
_COURSES = {"degrees": 1, "tenths of a degree": 0.1, "hundredths of a degree": 0.01}
_COURSES |= {"radians": 180 / math.pi}
_UNITS_IN_NAMES = {
    "tenths of a knot": r"x ?10\b|\* ?10\b|1/10|0\.1|tenth|deci",
    "m/s": r"m/s|(?<![a-z])m_?p?s(?![a-z])",
    "km/h": r"km|kph",
    "mph": r"mph",
}
_LIKE_SPEED = r"^sog", r"^speed", r"speed|sog|spd|velocity|knots|kts"
_LIKE_COURSE = r"^cog", r"^course", r"course|cog|crs|track|bearing|direction", r"heading|hdg"
"""Best first. A ship under way mostly goes where it heads."""
_NOT_THE_SHIPS = re.compile(r"wind|current|wave|max|avg|average|design|service")
_FEWEST_LEGS, _AGREED, _DISPROVED = 4, 0.6, 0.3


class Reading(NamedTuple):
    column: str
    units: str


class Legs(NamedTuple):
    """From one report of a ship under way to its next."""

    first: np.ndarray
    knots: Floats
    degrees: Floats
    doubt: Floats
    """The share of each that may be the positions' own error."""

    @classmethod
    def of(cls, reports: pl.DataFrame) -> Legs:
        """`reports` are in order of MMSI and time."""
        mmsi, seconds, lon, lat = (reports[n].to_numpy() for n in ("mmsi", "seconds", "lon", "lat"))
        places = to_cartesian(lon, lat)
        east, north = np.einsum("nkj,nj->kn", east_and_north(places[:-1]), np.diff(places, axis=0))
        metres, span = np.hypot(east, north).clip(min=1e-3), np.diff(seconds).clip(min=1e-3)
        doubt = (30 + rounding_of(lon, lat)[1:]) / metres + reports["rounded"].to_numpy()[
            1:
        ] * 40 / span
        moving = (np.diff(mmsi) == 0) & (span < 1200) & (metres > KNOT * span) & (doubt < 0.3)
        first = np.flatnonzero(moving & (metres < 90 * KNOT * span))
        return cls(
            first,
            (metres / span)[first] / KNOT,
            np.degrees(np.arctan2(east, north))[first],
            doubt[first],
        )

    def fit_speed(self, knots: Floats) -> Mask:
        mean = (knots[self.first] + knots[self.first + 1]) / 2
        return np.asarray(np.abs(mean - self.knots) < 0.3 + (0.06 + self.doubt) * self.knots)

    def fit_course(self, degrees: Floats) -> Mask:
        ends = np.exp(1j * np.radians(degrees[[self.first, self.first + 1]] - self.degrees))
        return np.asarray(np.abs(np.angle(ends.sum(axis=0))) < 0.25 + self.doubt)


def candidates(others: Mapping[str, int]) -> dict[str, int]:
    """The columns that are worth reading. If names say nothing, that is all of them."""
    named = [_named(others, patterns) for patterns in (_LIKE_SPEED, _LIKE_COURSE)]
    wanted = {*named[0], *named[1], "SHIP_ID"} if all(named) else others
    return {name: index for name, index in others.items() if name in wanted}


def with_motion(
    reports: pl.DataFrame,
    names: list[str],
    sample: Mapping[str, Floats],
    note: Callable[[str], None],
) -> tuple[pl.DataFrame, bool]:
    """With `sog` and `cog`, from the columns `motion 0` on. Also whether the speed is as named."""
    legs = Legs.of(reports)
    columns = {name: reports[f"motion {n}"].to_numpy() for n, name in enumerate(names)}
    known = {name: np.concatenate([values, sample[name]]) for name, values in columns.items()}
    found, as_named = {}, True
    for role, patterns, units, fit, guess in (
        ("speed", _LIKE_SPEED, _SPEEDS, legs.fit_speed, _speed_units),
        ("course", _LIKE_COURSE, _COURSES, legs.fit_course, _course_units),
    ):
        named = [name for name in _named(columns, patterns) if np.isfinite(columns[name]).any()]
        expected = Reading(named[0], guess(named[0], known)) if named else None
        options = [
            Reading(name, unit) for name in dict.fromkeys([*named, *columns]) for unit in units
        ]
        values = {each: _known(role, columns[each.column] * units[each.units]) for each in options}
        chosen = _best({each: _share(fit, own, legs) for each, own in values.items()}, expected)
        if chosen and (
            chosen.units != next(iter(units))
            or not re.search("|".join(patterns[:2]), key_of(chosen.column))
        ):
            note(f"{role} is its column {chosen.column}, in {chosen.units}")
        if expected and (not chosen or chosen.column != expected.column):
            note(f"its column {expected.column} disagrees with the positions, and is not used")
        found[role] = values[chosen] if chosen else np.full(len(reports), np.nan)
        as_named &= role != "speed" or chosen == expected
    return reports.with_columns(sog=found["speed"], cog=found["course"]), as_named


def _named(names: Mapping[str, object], patterns: tuple[str, ...]) -> list[str]:
    keys = {name: key_of(name) for name in names if not _NOT_THE_SHIPS.search(name.lower())}
    return list(dict.fromkeys(n for p in patterns for n, key in keys.items() if re.search(p, key)))


def _known(role: str, values: Floats) -> Floats:
    """AIS marks unknown values by numbers just outside their range."""
    if role == "course":
        values = np.where(values < 0, values + 409.6, values)  # as NOAA's older files need
    return np.where(
        (values >= 0) & (values < (102.25 if role == "speed" else 359.99)), values, np.nan
    )


def _share(fit: Callable[[Floats], Mask], values: Floats, legs: Legs) -> float | None:
    """Of the legs that it fits; None if they are too few to say."""
    count = np.isfinite(values[legs.first] + values[legs.first + 1]).sum()
    if len(legs.first) >= 3 * _FEWEST_LEGS:  # wrong units can put most values out of range
        count = max(count, len(legs.first) / 3)
    return float(fit(values).sum() / count) if count >= _FEWEST_LEGS else None


def _best(shares: Mapping[Reading, float | None], expected: Reading | None) -> Reading | None:
    best = max(shares, key=lambda each: shares[each] or 0, default=None)
    top, own = (best and shares[best]) or 0, shares[expected] if expected else 0
    if top >= _AGREED and top > 1.25 * (own or 0):
        return best
    return None if own is not None and own < _DISPROVED else expected


def _speed_units(name: str, columns: Mapping[str, Floats]) -> str:
    """For when no ship has reported twice."""
    if units := next(
        (u for u, words in _UNITS_IN_NAMES.items() if re.search(words, name.lower())), None
    ):
        return units
    moving = columns[name][(columns[name] > 0) & (columns[name] != 1023)]
    is_marinetraffic = name == "SPEED" and "SHIP_ID" in columns
    is_too_fast = len(moving) and np.mean(moving > 45) > 0.1
    return (
        "tenths of a knot"
        if (is_marinetraffic or is_too_fast) and not (moving % 1).any()
        else "knots"
    )


def _course_units(name: str, columns: Mapping[str, Floats]) -> str:
    values = columns[name][np.isfinite(columns[name]) & (columns[name] != 511)]
    if re.search("rad", name.lower()):
        return "radians"
    return "tenths of a degree" if len(values) and np.mean(values > 410) > 0.2 else "degrees"
