"""The service's memory: a small file for each thing, so that a crowd costs no large writes."""

import json
import logging
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from ..exchange.files import write_atomically

T = TypeVar("T")

log = logging.getLogger(__name__)


class Files:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def create(self) -> None:
        for folder in (self._folder.parent, self._folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def load(self, build: Callable[[Any], T]) -> Iterator[T]:
        for path in self._folder.glob("*.json"):
            try:
                yield build(json.loads(path.read_bytes()))
            except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
                log.error("%s cannot be read, and is left out: %s", path, error)

    def read(self, name: object) -> Any:
        try:
            return json.loads(self._path(name).read_bytes())
        except FileNotFoundError:
            return None
        except ValueError as error:
            log.error("%s cannot be read, and is left out: %s", self._path(name), error)
            return None

    def write(self, name: object, content: object, *, durable: bool = True) -> None:
        write_atomically(self._path(name), json.dumps(content).encode(), durable=durable)

    def delete(self, name: object) -> None:
        self._path(name).unlink(missing_ok=True)

    def _path(self, name: object) -> Path:
        return self._folder / f"{sha256(json.dumps(name).encode()).hexdigest()[:32]}.json"
