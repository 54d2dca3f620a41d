"""A sparse local copy of a remote file, which is filled in as parts of it are needed."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from itertools import groupby
from pathlib import Path
from threading import Lock

import requests

from sarship.errors import SarshipError
from sarship.storage import http
from sarship.storage.location import Span

_PAGE = 2**15
_PAGES_A_REQUEST = 64
_HEAD_PAGES = 2

type Ask = Callable[[Callable[[requests.Response], None], dict[str, str]], None]
"""Makes one request for the file, with these headers, and hands the answer on."""


class Mirror:
    def __init__(self, name: str, path: Path, ask: Ask, connections: Executor) -> None:
        """Fetches the start of the file, and with it the size."""
        self._name, self._path, self._ask, self._connections = name, path, ask, connections
        self._pages: dict[int, Future[None]] = {}
        self._lock = Lock()
        self.size, self.version, self._is_whole = -1, "", False
        path.touch()
        head = connections.submit(self._download, 0, _HEAD_PAGES)
        head.result()
        self._pages = dict.fromkeys(range(_HEAD_PAGES), head)

    def fetch(self, spans: Sequence[Span], wait: bool) -> None:
        if self._is_whole:
            return
        wanted: set[int] = set()
        for offset, count in spans:
            if count:
                wanted.update(range(offset // _PAGE, -(-min(offset + count, self.size) // _PAGE)))
        with self._lock:
            missing = enumerate(sorted(wanted - self._pages.keys()))
            for _, pairs in groupby(missing, lambda pair: pair[1] - pair[0]):
                run = [page for _, page in pairs]
                for start in range(0, len(run), _PAGES_A_REQUEST):
                    pages = run[start : start + _PAGES_A_REQUEST]
                    request = self._connections.submit(self._download, pages[0], len(pages))
                    self._pages |= dict.fromkeys(pages, request)
        for request in {self._pages[page] for page in wanted} if wait else ():
            request.result()

    def cancel(self) -> None:
        with self._lock:
            for request in self._pages.values():
                request.cancel()

    def _download(self, page: int, pages: int) -> None:
        first, last = page * _PAGE, (page + pages) * _PAGE - 1
        last = min(last, self.size - 1) if self.size > 0 else last
        headers = {"Range": f"bytes={first}-{last}", "Accept-Encoding": "identity"}
        self._ask(partial(self._write, first, last), headers)

    def _write(self, first: int, last: int, response: requests.Response) -> None:
        stated = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        version = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
        if self.size >= 0 and (version != self.version or (stated and int(stated[2]) != self.size)):
            raise SarshipError(f"{self._name}: changed on the server while it was being read")
        if response.status_code == 206 and not (stated and int(stated[1]) == first):
            raise EOFError
        with self._path.open("r+b") as file:
            file.seek(first if stated else 0)  # a server that takes no ranges sends it all
            file.writelines(http.body(response))
            size = int(stated[2]) if stated else file.tell()
            if file.tell() < (min(last + 1, size) if stated else self.size):
                raise EOFError
            if self.size < 0:
                file.truncate(size)
        self.size, self.version, self._is_whole = size, version, self._is_whole or not stated
