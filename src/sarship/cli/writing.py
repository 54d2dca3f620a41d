"""A command's outputs: checked before the work, and each written whatever became of the others."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click

from sarship.cli.printing import complain
from sarship.cli.summary import summarise
from sarship.errors import SarshipError
from sarship.outputs.formats import STANDARD_OUTPUT, Format, output_format

if TYPE_CHECKING:
    from sarship.pipeline.ships import Ships

_WITH_PICTURES = {Format.HTML, Format.PNG, Format.GEOPARQUET}


class Outputs:
    def __init__(self, paths: Sequence[Path], format: str | None, geometry: str) -> None:
        self._paths, self._format, self._geometry = paths, format, geometry
        self._began, self._has_failed = monotonic(), False
        self._kinds: dict[Path, Format] = {}

    def check(self, inputs: Iterable[object], scenes: int = 1) -> None:
        files = [Path(each) for each in inputs if isinstance(each, str | Path)]
        self._kinds = {
            path: output_format(path, self._format, files, scenes) for path in self._paths
        }

    @property
    def store(self) -> Path | None:
        return next((path for path, kind in self._kinds.items() if kind is Format.GEOPARQUET), None)

    @property
    def need_pictures(self) -> bool:
        return not _WITH_PICTURES.isdisjoint(self._kinds.values())

    def failed(self, error: SarshipError) -> None:
        complain(error)
        self._has_failed = True

    def write(self, ships: Ships, stored: Path | None = None) -> None:
        written = [stored] if stored else []
        for path in (path for path in self._kinds if path != stored and ships.scenes):
            try:
                ships.save(path, self._format, self._geometry)
                written.append(path)
            except SarshipError as error:  # the search was long, and the others may do
                self.failed(error)
        if ships.scenes:
            with redirect_stdout(sys.stderr if STANDARD_OUTPUT in self._kinds else sys.stdout):
                seconds = monotonic() - self._began
                summarise(ships, written, seconds, not self._kinds, is_resumed=bool(stored))
        if self._has_failed:
            raise click.exceptions.Exit(1)
