"""AIS as one message after another: JSON, or NMEA with time tags."""

from collections.abc import Callable, Iterator
from enum import Enum
from itertools import chain, islice
from typing import IO, Any

import msgspec
import polars as pl

from sarship.ais.delimited import Table
from sarship.errors import SarshipError

type Record = dict[str, Any]
_SAMPLE, _BLOCK = 5000, 50_000
_NMEA_FIELDS = "mmsi lat lon speed course heading shipname to_bow to_stern imo callsign ship_type"
_OF_SHIPS = {1, 2, 3, 5, 18, 19, 24, 27}
"""The types of message."""


def table(records: Callable[[], Iterator[Record]]) -> Table:
    first = list(islice(records(), _SAMPLE))
    header = list(dict.fromkeys(name for record in first for name in record))

    def frame(some: list[Record], indexes: list[int]) -> pl.DataFrame:
        columns = {str(n): [_text(record.get(header[n])) for record in some] for n in indexes}
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))

    def blocks(indexes: list[int]) -> Iterator[pl.LazyFrame]:
        rest = records()
        while some := list(islice(rest, _BLOCK)):
            yield frame(some, indexes).lazy()

    return header, frame(first, list(range(len(header)))), blocks


def from_json(opened: Callable[[], IO[bytes]]) -> Iterator[Record]:
    """One object a line, or a document with a list of them somewhere in it."""
    with opened() as file:
        lines = filter(bytes.strip, file)
        first, second = next(lines).removeprefix(b"\xef\xbb\xbf"), next(lines, b"")
        if first.strip().endswith(b"}") and second.lstrip().startswith(b"{"):
            objects: Any = map(msgspec.json.decode, chain([first, second], lines))
        else:
            document = msgspec.json.decode(b"".join([first, second, *lines]))
            objects = max(_lists(document), key=len, default=[document])
        yield from (dict(reversed(list(_leaves(each)))) for each in objects)


def _lists(value: Any) -> Iterator[Any]:
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _lists(each)


def _leaves(record: Any) -> Iterator[tuple[str, Any]]:
    for name, value in record.items() if isinstance(record, dict) else ():
        yield from _leaves(value) if isinstance(value, dict) else [(name, value)]


def from_nmea(opened: Callable[[], IO[bytes]], name: str) -> Iterator[Record]:
    from pyais.exceptions import AISBaseException
    from pyais.stream import IterMessages

    timed = untimed = 0
    with opened() as file:
        for message in IterMessages(line.strip().removeprefix(b"\xef\xbb\xbf") for line in file):
            if message.ais_id not in _OF_SHIPS or not message.is_valid:
                continue
            try:
                decoded = message.decode()
            except AISBaseException, ValueError:  # garbled in the air, as some always are
                continue
            if tags := message.tag_block:
                tags.init()
            time = tags.receiver_timestamp if tags else None
            timed, untimed = timed + bool(time), untimed + (not time)
            if untimed > 100 + timed:
                break
            yield {"time": time} | {
                field: getattr(decoded, field, None) for field in _NMEA_FIELDS.split()
            }
    if untimed > timed:
        raise SarshipError(rf"{name}: its sentences have no time tags, such as \c:1780291767*5B\ ")


def _text(value: Any) -> str | None:
    return None if value is None else str(value.value if isinstance(value, Enum) else value)
