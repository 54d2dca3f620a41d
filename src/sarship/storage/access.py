"""What it takes to be let in to a server. Settings have GDAL's names, which users already have."""

import base64
import math
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from sarship.errors import SarshipError, blaming


def is_url(text: str) -> bool:
    return bool(re.match(r"(?i)(https?|s3)://", text))


def public(url: str) -> str:
    """Without the password and the query, either of which may be a secret."""
    return re.sub(r"(?<=://)[^/?#]*@|[?#].*", "", url, count=2, flags=re.DOTALL)


@dataclass(frozen=True)
class Access:
    """To an ordinary web server."""

    connections: int = 8
    requests_a_minute: float = math.inf

    def signed(self, url: str, refused: str = "") -> str:
        """The URL to ask for. `refused` is an earlier one that was turned away."""
        return url

    def headers(self) -> dict[str, str]:
        lines = re.split(r"\r?\n|,(?=\s*\"?[\w-]+:)", _setting("GDAL_HTTP_HEADERS"))
        if file := _setting("GDAL_HTTP_HEADER_FILE"):
            lines += Path(file).read_text().splitlines()
        if cookie := _setting("GDAL_HTTP_COOKIE"):
            lines.append(f"Cookie: {cookie}")
        if token := _setting("GDAL_HTTP_BEARER"):
            lines.append(f"Authorization: Bearer {token}")
        if login := _setting("GDAL_HTTP_USERPWD"):
            lines.append(f"Authorization: Basic {base64.b64encode(login.encode()).decode()}")
        pairs = (line.strip(' "').partition(":") for line in lines if ":" in line)
        return {name.strip(): value.strip() for name, _, value in pairs}

    def listing(self, url: str) -> list[str] | None:
        """A folder's files, if there is a way to ask other than by reading its page."""
        return None


@dataclass(frozen=True)
class S3(Access):
    endpoint: str = ""
    requester_pays: bool = False
    how_to_log_in: str = (
        "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_NO_SIGN_REQUEST=YES if it is open"
    )

    def signed(self, url: str, refused: str = "") -> str:
        bucket, key = _bucket_and_key(url)
        return str(
            self._client(bucket).generate_presigned_url("get_object", self._of(bucket, Key=key))
        )

    def headers(self) -> dict[str, str]:
        return {}

    def listing(self, url: str) -> list[str]:
        from botocore.exceptions import BotoCoreError, ClientError

        bucket, key = _bucket_and_key(url.rstrip("/") + "/")
        pages = self._client(bucket).get_paginator("list_objects_v2")
        try:
            found = pages.paginate(**self._of(bucket, Prefix=key)).search("Contents[].Key")
            return [name.removeprefix(key) for name in found if name]
        except BotoCoreError, ClientError:  # a bucket can let its files be read, but not listed
            return []

    def check(self, url: str) -> None:
        """That there are credentials, without sending anything to the bucket."""
        import botocore.session

        bucket, _ = _bucket_and_key(url)
        with blaming(f"s3://{bucket}", botocore.exceptions.BotoCoreError):
            if _signs() and not botocore.session.get_session().get_credentials():
                raise SarshipError(f"s3://{bucket}: needs credentials; {self.how_to_log_in}")

    def _client(self, bucket: str) -> Any:
        endpoint = _setting("AWS_S3_ENDPOINT") or self.endpoint
        if endpoint and "://" not in endpoint:
            endpoint = f"{'http' if _is_off('AWS_HTTPS') else 'https'}://{endpoint}"
        settings = frozenset(pair for pair in os.environ.items() if pair[0].startswith("AWS_"))
        return _client_for(self, bucket, endpoint, settings)

    def _of(self, bucket: str, **others: str) -> dict[str, str]:
        pays = self.requester_pays or _setting("AWS_REQUEST_PAYER")
        return {"Bucket": bucket, **others, **({"RequestPayer": "requester"} if pays else {})}


@cache
def _client_for(access: S3, bucket: str, endpoint: str, settings: object) -> Any:
    """`settings` are those it is made from. A profile's or a role's keys renew themselves."""
    import botocore.config
    import botocore.session

    from sarship.storage import http

    access.check(f"s3://{bucket}")
    with blaming(f"s3://{bucket}", botocore.exceptions.BotoCoreError, ValueError):
        aws = botocore.session.get_session()
        region = _setting("AWS_REGION") or aws.get_config_variable("region") or "us-east-1"
        if not endpoint:  # a signature holds only in the bucket's region, which AWS tells anyone
            with blaming(f"s3://{bucket}", OSError):
                answer = http.session().head(f"https://s3.amazonaws.com/{bucket}", timeout=10)
            region = answer.headers.get("x-amz-bucket-region", region)
        config = botocore.config.Config(
            signature_version="s3v4" if _signs() else botocore.UNSIGNED,
            s3={"addressing_style": "path" if endpoint or "." in bucket else "virtual"},
            connect_timeout=http.TIMEOUTS[0],
            read_timeout=http.TIMEOUTS[1],
            retries={"total_max_attempts": 2},
        )
        return aws.create_client("s3", region, endpoint_url=endpoint or None, config=config)


def _bucket_and_key(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.netloc, unquote(parts.path).lstrip("/")


def _setting(name: str) -> str:
    return os.environ.get(name, "")


def _signs() -> bool:
    return not _setting("AWS_NO_SIGN_REQUEST") or _is_off("AWS_NO_SIGN_REQUEST")


def _is_off(name: str) -> bool:
    return _setting(name).upper() in ("NO", "FALSE", "OFF", "0")
