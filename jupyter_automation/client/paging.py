"""Reads a listing to its end."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

PageT = TypeVar("PageT", bound=Any)


def pages(read: Callable[..., PageT], **params: Any) -> Iterator[PageT]:
    yield (page := read(limit=100, **params))
    while page.next_cursor:
        yield (page := read(limit=100, cursor=page.next_cursor, **params))
