"""Page cursors: a place in one listing, with a checksum that ties it to that listing."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from hashlib import sha256

from ..model.errors import AutomationError

_FOREIGN = "cursor: It is not from this listing. Pass nextCursor unchanged, with the same filters."


def write_cursor(listing: tuple[str | None, ...], place: str | int) -> str:
    checksum = sha256(repr((listing, str(place))).encode()).hexdigest()[:16]
    return urlsafe_b64encode(f"{checksum}{place}".encode()).decode().rstrip("=")


def read_cursor(listing: tuple[str | None, ...], cursor: str, kind: type = str) -> str:
    with suppress(ValueError):
        place = urlsafe_b64decode(f"{cursor}==").decode("ascii")[16:]
        if write_cursor(listing, place) == cursor and (kind is str or 0 <= int(place) < 2**62):
            return place
    raise AutomationError("invalid_request", _FOREIGN)


def read_pair(listing: tuple[str | None, ...], cursor: str) -> tuple[int, str]:
    """A place that was written as a number, a space and an id."""
    if found := re.fullmatch(r"(-?\d{1,18}) (\w+)", read_cursor(listing, cursor)):
        return int(found[1]), found[2]
    raise AutomationError("invalid_request", _FOREIGN)
