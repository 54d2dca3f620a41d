"""A web server or an S3 bucket as a file system."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache, partial
from pathlib import PurePosixPath
from threading import Lock
from urllib.parse import quote, unquote, urlsplit

import requests

from sarship.errors import SarshipError
from sarship.storage import http
from sarship.storage.access import Access, public
from sarship.storage.location import File, Location
from sarship.storage.mirror import Mirror
from sarship.storage.scratch import Scratch

_MAX_DEPTH, _MAX_PAGE_BYTES = 4, 2**22
_NOT_THERE = (400, 401, 403, 404, 410)
"""Without the right to list a folder, a missing file is forbidden instead."""


@cache
def _connections(host: str, count: int) -> Executor:
    """Shared by all scenes, since a provider's limit is."""
    return ThreadPoolExecutor(count, f"sarship {host}")


class Web:
    is_remote = True

    def __init__(self, url: str, access: Access) -> None:
        """Every file is asked for with the login and the query that `url` has."""
        try:
            self._url = urlsplit(url)
            host = f"{self._url.hostname}:{self._url.port}"
        except ValueError:
            host = ""
        if not (host and self._url.hostname):
            raise SarshipError(f"{public(url)}: is not a valid URL")
        self._access, self._scratch = access, Scratch()
        self._connections = _connections(host, access.connections)
        self._mirrors: dict[PurePosixPath, Mirror] = {}
        self._locks: dict[PurePosixPath, Lock] = defaultdict(Lock)
        self._failure: SarshipError | None = None

    @property
    def location(self) -> Location:
        return Location(self, PurePosixPath(unquote(self._url.path) or "/"))

    def close(self) -> None:
        self._failure = SarshipError("closed")
        for mirror in list(self._mirrors.values()):
            mirror.cancel()
        self._scratch.close()

    def label(self, path: PurePosixPath) -> str:
        return public(self._url_of(path))

    def is_file(self, path: PurePosixPath) -> bool:
        try:
            return bool(self._mirror(path))
        except http.Refused as refusal:
            if refusal.status not in _NOT_THERE:
                raise
            return False

    def size(self, path: PurePosixPath) -> int:
        return self._mirror(path).size

    def listing(self, path: PurePosixPath) -> list[PurePosixPath]:
        names = self._access.listing(self._url_of(path))
        return sorted(
            self._linked(path, _MAX_DEPTH) if names is None else map(PurePosixPath, names)
        )

    def file(self, path: PurePosixPath, alone: bool) -> File:
        mirror = self._mirror(path)
        mirror.fetch([(0, mirror.size if alone else 0)], wait=True)
        return File(self._scratch.path_for(path), mirror.size, fetcher=mirror.fetch)

    def checksum(self, path: PurePosixPath) -> str:
        return f"{self._mirror(path).size}-{self._mirror(path).version}"

    def _mirror(self, path: PurePosixPath) -> Mirror:
        with self._locks[path]:
            if path not in self._mirrors:
                copy, ask = self._scratch.path_for(path), partial(self._ask, self._url_of(path))
                try:
                    self._mirrors[path] = Mirror(self.label(path), copy, ask, self._connections)
                except SarshipError:
                    copy.unlink(missing_ok=True)
                    raise
            return self._mirrors[path]

    def _ask[T](
        self, url: str, use: Callable[[requests.Response], T], headers: Mapping[str, str]
    ) -> T:
        if self._failure:  # or each of a scene's requests would wait out a dead server in turn
            raise self._failure
        headers, began = {**self._access.headers(), **headers}, time.monotonic()
        try:
            signed = self._access.signed(url)
            try:
                return http.get(public(url), signed, use, headers)
            except http.Refused as refusal:
                # A token can expire between being checked and being used.
                if refusal.status not in (401, 403) or signed == url:
                    raise
                return http.get(public(url), self._access.signed(url, signed), use, headers)
        except SarshipError as error:
            self._failure = None if isinstance(error, http.Refused) else error
            raise
        finally:  # each connection keeps to its share of the provider's rate
            least = 60 * self._access.connections / self._access.requests_a_minute
            time.sleep(max(0, began + least - time.monotonic()))

    def _url_of(self, path: PurePosixPath, end: str = "") -> str:
        # A signature may cover the path just as it was spelt.
        spelt = self._url.path.rstrip("/")
        written = spelt if unquote(spelt) == str(path) else quote(str(path), "/$()")
        return self._url._replace(path=written + end, fragment="").geturl()

    def _linked(self, folder: PurePosixPath, depth: int) -> list[PurePosixPath]:
        """From the pages that servers make of their folders."""

        def page(response: requests.Response) -> str:
            is_page = "html" in response.headers.get("Content-Type", "")
            content = response.raw.read(_MAX_PAGE_BYTES, decode_content=True) if is_page else b""
            return str(content.decode(errors="replace"))

        try:
            links = set(
                re.findall(
                    r'href="([^"/?#:.][^"/?#:]*/?)"', self._ask(self._url_of(folder, "/"), page, {})
                )
            )
        except http.Refused:
            return []
        found = [PurePosixPath(unquote(link)) for link in links if not link.endswith("/")]
        for name in (unquote(link) for link in links if link.endswith("/") and depth):
            found += [name / path for path in self._linked(folder / name, depth - 1)]
        return found
