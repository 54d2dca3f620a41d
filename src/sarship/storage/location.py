"""Where a file or folder is, on any file system."""

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any, Protocol, Self

from sarship.errors import blaming
from sarship.files import checksum, files_under

type Span = tuple[int, int]
"""The offset and the number of some bytes."""


@dataclass(frozen=True)
class File:
    """`size` bytes from `start` of a local file. Those of a remote file are there once fetched."""

    path: Path
    size: int
    start: int = 0
    fetcher: Callable[[Sequence[Span], bool], None] | None = None

    @property
    def address(self) -> str:
        """For GDAL."""
        return f"/vsisubfile/{self.start}_{self.size},{self.path}" if self.start else str(self.path)

    def fetch(self, spans: Sequence[Span], wait: bool = True) -> None:
        if self.fetcher:
            self.fetcher([(self.start + offset, count) for offset, count in spans], wait)

    def read(self, offset: int = 0, count: int | None = None) -> bytes:
        left = max(0, self.size - offset)
        count = left if count is None else min(count, left)
        self.fetch([(offset, count)])
        with self.path.open("rb") as file:
            file.seek(self.start + offset)
            return file.read(count)

    def stream(self) -> IO[bytes]:
        return io.BufferedReader(_Stream(self))


class _Stream(io.RawIOBase):
    def __init__(self, file: File) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._file.size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class FileSystem(Protocol):
    @property
    def is_remote(self) -> bool: ...

    def label(self, path: PurePosixPath) -> str:
        """What messages call it, without any password or token."""

    def is_file(self, path: PurePosixPath) -> bool: ...

    def size(self, path: PurePosixPath) -> int: ...

    def listing(self, path: PurePosixPath) -> list[PurePosixPath]:
        """A folder's files at any depth, relative to it. None, if it cannot be listed."""

    def file(self, path: PurePosixPath, alone: bool) -> File:
        """With `alone`, it is whole, and has its own name, beside those of its folder that are."""

    def checksum(self, path: PurePosixPath) -> str:
        """Differs if the content does."""


@dataclass(frozen=True)
class Location:
    system: FileSystem
    path: PurePosixPath

    @classmethod
    def on_disk(cls, path: Path) -> Self:
        return cls(Disk(), PurePosixPath(path.as_posix()))

    def __str__(self) -> str:
        return self.system.label(self.path)

    def __truediv__(self, name: str | PurePosixPath) -> Self:
        return replace(self, path=self.path / name)

    @property
    def parent(self) -> Self:
        at_top = self.path.name in ("", "..") and isinstance(self.system, Disk)
        return replace(self, path=self.path / ".." if at_top else self.path.parent)

    def beside(self, name: str) -> Self:
        return self.parent / name

    def is_file(self) -> bool:
        return self.system.is_file(self.path)

    def size(self) -> int:
        return self.system.size(self.path)

    def listing(self) -> list[PurePosixPath]:
        return self.system.listing(self.path)

    def file(self, alone: bool = False) -> File:
        with blaming(self, OSError):
            return self.system.file(self.path, alone)

    def checksum(self) -> str:
        return self.system.checksum(self.path)


@dataclass(frozen=True)
class Disk:
    is_remote: bool = False

    def label(self, path: PurePosixPath) -> str:
        return os.fsencode(Path(path)).decode(errors="replace")

    def is_file(self, path: PurePosixPath) -> bool:
        return Path(path).is_file()

    def size(self, path: PurePosixPath) -> int:
        return Path(path).stat().st_size

    def listing(self, path: PurePosixPath) -> list[PurePosixPath]:
        files = files_under(Path(path))
        return [PurePosixPath(file.relative_to(path).as_posix()) for file in files]

    def file(self, path: PurePosixPath, alone: bool) -> File:
        with Path(path).open("rb") as file:
            return File(Path(path).absolute(), file.seek(0, io.SEEK_END))

    def checksum(self, path: PurePosixPath) -> str:
        return checksum(Path(path))
