"""Version numbers for what users store, so that later releases can open it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from sarship.errors import SarshipError, blaming

VERSION_KEY = "sarship_format_version"
"""The name of the number in other programs' formats."""


class Versioned(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A stored format. One that changes in more than new, optional fields raises its default."""

    format_version: int = 1


def check_version(version: object, newest: int, file: Path) -> None:
    if not isinstance(version, int | None):
        raise SarshipError(f"{file}: its format version is {version!r}, which is not a number")
    if version and version > newest:
        raise SarshipError(f"{file}: format {version} is from a newer sarship; upgrade it")


def decode_versioned[T: Versioned](
    text: str, kind: type[T], file: Path, decode: Callable[[str], Any]
) -> T:
    newest = next(f.default for f in msgspec.structs.fields(kind) if f.name == "format_version")
    with blaming(file, msgspec.DecodeError):
        fields = msgspec.convert(decode(text), dict[str, Any])
        check_version(fields.get("format_version"), newest, file)
        return msgspec.convert(fields, kind)
