"""One HTTP request, tried again for as long as its failure may pass."""

import random
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count

import requests
import urllib3

from sarship.errors import SarshipError

PATIENCE_SECONDS = 45
"""With the last try's own limits, a dead server is given up within 90."""
TIMEOUTS = 10, 15
"""Seconds to connect, and to wait for more of an answer."""
PASSING = {408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}
_FIRST_WAIT, _LONGEST_WAIT = 0.2, 8
_TRIES_TO_CONNECT = 4
_SLOWEST_BYTES_A_SECOND = 2000
_local = threading.local()


class Refused(SarshipError):
    """The server has answered, and will say the same again."""

    def __init__(self, name: str, response: requests.Response) -> None:
        self.status = response.status_code
        answer = f"{response.status_code} {response.reason}".strip()
        super().__init__(f"{name}: cannot be fetched ({answer}); check the address and any login")

    def __reduce__(self) -> tuple[type[SarshipError], tuple[str]]:
        return SarshipError, (str(self),)


def session() -> requests.Session:
    """This thread's own, which keeps its connections open."""
    if not hasattr(_local, "session"):
        _local.session = requests.Session()
    own: requests.Session = _local.session
    return own


def get[T](
    name: str, url: str, use: Callable[[requests.Response], T], headers: Mapping[str, str] = {}
) -> T:
    """What `use` makes of the answer. It is called again if the answer breaks off.

    Errors say `name`, and never the library's own words, which hold the URL with its token.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    for tries in count(1):
        wait = min(_FIRST_WAIT * 2**tries, _LONGEST_WAIT) * random.uniform(0.5, 1)
        try:
            with session().get(url, headers=headers, timeout=TIMEOUTS, stream=True) as response:
                if response.ok:
                    return use(response)
                if response.status_code not in PASSING:
                    raise Refused(name, response)
                cause = f"the server keeps answering {response.status_code} {response.reason}"
                if re.fullmatch(r"\d+", asked := response.headers.get("Retry-After", "")):
                    wait = max(wait, int(asked))
        except requests.exceptions.SSLError:
            raise SarshipError(f"{name}: the server's certificate cannot be trusted") from None
        except requests.Timeout, urllib3.exceptions.TimeoutError, TimeoutError:
            cause = "the server has stopped answering"
        except requests.ConnectionError:
            cause = "cannot reach the server; check the address and the network"
            deadline = 0 if tries >= _TRIES_TO_CONNECT else deadline
        except (requests.RequestException, urllib3.exceptions.HTTPError, EOFError) as error:
            if isinstance(error, ValueError):
                raise SarshipError(f"{name}: is not a valid URL") from None
            cause = "the server's answers keep breaking off"
        if time.monotonic() + wait > deadline:
            break
        time.sleep(wait)
    raise SarshipError(f"{name}: {cause}")


def body(response: requests.Response) -> Iterator[bytes]:
    """As it arrives. A trickle would never run into a time limit, so it is taken for a stall."""
    began, size = time.monotonic(), 0
    while piece := response.raw.read1(2**20, decode_content=True):
        size += len(piece)
        if time.monotonic() - began > TIMEOUTS[1] + size / _SLOWEST_BYTES_A_SECOND:
            raise TimeoutError
        yield piece
