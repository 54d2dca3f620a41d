"""AIS as CSV, with whatever separator, title and stray quotes it has."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

import polars as pl

from sarship.ais.columns import missing_from
from sarship.ais.values import STRAY_QUOTE
from sarship.errors import SarshipError

type Table = tuple[list[str], pl.DataFrame, Callable[[list[int]], Iterator[pl.LazyFrame]]]
"""The header, the first rows, and a reader of blocks whose columns are named by their numbers."""
_BLOCK_BYTES, _LINE_BYTES = 2**25, 2**16
_MOST_QUOTED_LINES = 50_000  # in a block; a program that quotes more knows how to
_TITLE_LINES = 50
_OLD_DANISH = (
    "Timestamp,Type of mobile,MMSI,Latitude,Longitude,Status,ROT,SOG,COG,Heading,IMO,Callsign,Name,"
    "Ship type,Cargo type,Width,Length"
)


def table(head: str, opened: Callable[[], IO[bytes]], name: str) -> Table:
    lines = head.replace("\0", "x").split("\n")
    if "\r" in lines[0].rstrip() and "\0" not in head:
        raise SarshipError(f"{name}: its lines end in a bare carriage return; save it as CSV UTF-8")
    header, separator, skipped = _header([line.replace("\r", "") for line in lines[:_TITLE_LINES]])
    first = "\n".join(lines[skipped : -1 if len(lines) > _TITLE_LINES else None]).encode()
    sample = _parsed(io.BytesIO(first + b"\n"), separator, len(header) or 1).collect()
    return header, sample, partial(_blocks, opened, separator, skipped)


def _header(lines: list[str]) -> tuple[list[str], str, int]:
    """Its cells, the separator, and how many lines come before the rows."""
    tried = []
    for number, line in enumerate(lines):
        for separator in ",;\t|":
            cells = next(csv.reader([line[:_LINE_BYTES]], delimiter=separator), [])
            if len(cells) > 16 and re.fullmatch(r"Class [AB]|Base Station|AtoN", cells[1]):
                return _OLD_DANISH.split(","), separator, number
            tried.append((cells, separator, number + 1))
            if not missing_from(cells):
                return tried[-1]
    return min(tried, key=lambda each: len(missing_from(each[0])))


def _blocks(
    opened: Callable[[], IO[bytes]], separator: str, skipped: int, indexes: list[int]
) -> Iterator[pl.LazyFrame]:
    with opened() as file:
        for _ in range(skipped):
            file.readline()
        while (block := io.BytesIO(file.read(_BLOCK_BYTES))).seek(0, io.SEEK_END):
            block.write(file.readline(_LINE_BYTES))  # which ends the last line without a copy
            yield _parsed(block, separator, max(indexes) + 1)


def _parsed(block: io.BytesIO, separator: str, columns: int) -> pl.LazyFrame:
    for start, line in _misquoted(block.getvalue(), separator):
        block.seek(start)
        block.write(line.replace(b'"', STRAY_QUOTE.encode()))
    return pl.scan_csv(
        block.getvalue(),
        has_header=False,
        separator=separator,
        schema={str(index): pl.String for index in range(columns)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        encoding="utf8-lossy",
        raise_if_empty=False,
    )


def _misquoted(lines: bytes, separator: str) -> list[tuple[int, bytes]]:
    """Names such as 5" GUN are written unescaped, and would swallow the rows that follow."""
    gap = re.escape(separator)
    cell = rf'(?:"(?:[^"]|"")*"|[^"{gap}]*)'
    proper, found, stop = re.compile(rf"{cell}(?:{gap}{cell})*\s*".encode()), [], 0
    for _ in range(_MOST_QUOTED_LINES):
        if (quote := lines.find(b'"', stop)) < 0:
            break
        start, stop = lines.rfind(b"\n", 0, quote) + 1, lines.find(b"\n", quote) + 1 or len(lines)
        if not proper.fullmatch(lines, start, stop):
            found.append((start, lines[start:stop]))
    return found
