"""Where a TIFF keeps its pixels: to map plain rows, and to fetch only some of a remote file."""

import mmap
from collections.abc import Iterator, Sequence

import numpy as np
from rasterio.io import DatasetReader

from sarship.arrays import Pixels
from sarship.errors import blaming
from sarship.imagery.rasters import Rect
from sarship.storage.location import File, Span

_SIGNATURES = b"II*\0", b"II+\0", b"MM\0*", b"MM\0+"
_STRIPS_CHECKED, _HELD_BYTES = 17, 2**25
_BLOCK_FRAME = 4  # bytes that a cloud-optimised TIFF has before and after each block


def is_tiff(file: File) -> bool:
    return file.read(0, 4) in _SIGNATURES


def block_extent(dataset: DatasetReader, row: int, col: int) -> Span:
    """Of the block that holds a pixel; zeros if it is not a TIFF."""
    block_height, block_width = dataset.block_shapes[0]
    block = f"{col // block_width}_{row // block_height}"
    offset, size = (
        dataset.get_tag_item(f"BLOCK_{item}_{block}", "TIFF", dataset.count)
        for item in ("OFFSET", "SIZE")
    )
    return int(offset or 0), int(size or 0)


class PlainRows:
    """A lone band's pixels, uncompressed and in order, which GDAL would only copy."""

    def __init__(self, file: File, start: int, dtype: str, shape: tuple[int, int]) -> None:
        kind = np.dtype(dtype).newbyteorder("<" if file.read(0, 2) == b"II" else ">")
        self._start, self._held = file.start + start, range(0)
        with file.path.open("rb") as stream:
            self._pages = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self._rows = np.frombuffer(self._pages, kind, shape[0] * shape[1], self._start).reshape(
            shape
        )

    @classmethod
    def of(cls, dataset: DatasetReader, file: File) -> PlainRows | None:
        if dataset.driver != "GTiff" or dataset.count > 1 or dataset.compression:
            return None
        (strip, width), dtype = dataset.block_shapes[0], dataset.dtypes[0]
        packed = "NBITS" in dataset.tags(1, "IMAGE_STRUCTURE") or dtype == "complex_int16"
        if width != dataset.width or packed:
            return None
        start, row_bytes = block_extent(dataset, 0, 0)[0], width * np.dtype(dtype).itemsize
        rows = np.linspace(0, dataset.height - 1, _STRIPS_CHECKED).astype(int) // strip * strip
        in_order = all(
            block_extent(dataset, row, 0)[0] == start + row * row_bytes for row in rows.tolist()
        )
        return cls(file, start, dtype, dataset.shape) if start and in_order else None

    def read(self, rect: Rect) -> Pixels:
        first, last = (self._start + row * self._rows.strides[0] for row in (rect.top, rect.bottom))
        held = range(min(first, self._held.start or first), max(last, self._held.stop))
        if len(held) > last - first + _HELD_BYTES and hasattr(mmap, "MADV_DONTNEED"):
            self._pages.madvise(mmap.MADV_DONTNEED)  # or the whole band would end up in memory
            held = range(first, last)
        self._held = held
        return np.require(self._rows[rect.slices], self._rows.dtype.newbyteorder("="), "A")


class Blocks:
    """Of a remote TIFF. Making this fetches all but the pixels, for GDAL to read."""

    def __init__(self, file: File, name: str) -> None:
        import tifffile

        self._file = file
        with blaming(name, ValueError), tifffile.TiffFile(file.stream()) as tiff:
            pages = [page.aspage() for page in tiff.pages]
            tags = (tag for page in pages for tag in page.tags)
            file.fetch([(tag.valueoffset, tag.valuebytecount) for tag in tags])
            # The image and its mask, without their overviews.
            self._pages = [
                (
                    (page.tilelength or page.rowsperstrip, page.tilewidth or page.imagewidth),
                    (page.imagelength, page.imagewidth),
                    np.column_stack([page.dataoffsets, page.databytecounts]).astype(np.int64),
                )
                for page in pages
                if page is pages[0] or (page.is_mask and not page.is_reduced)
            ]

    def fetch(self, rects: Sequence[Rect], wait: bool) -> None:
        for spans in [list(self._spans(rect)) for rect in rects]:  # in the order of their use
            self._file.fetch(spans, wait)

    def _spans(self, rect: Rect) -> Iterator[Span]:
        for (height, width), shape, spans in self._pages:
            grid = spans.reshape(-1, -(-shape[0] // height), -(-shape[1] // width), 2)
            rows = slice(rect.top // height, -(-rect.bottom // height))
            cols = slice(rect.left // width, -(-rect.right // width))
            for offset, size in grid[:, rows, cols].reshape(-1, 2).tolist():
                if size:
                    yield offset - _BLOCK_FRAME, size + 2 * _BLOCK_FRAME
