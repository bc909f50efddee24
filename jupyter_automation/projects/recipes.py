"""What an environment is built from: a `pyproject.toml` or a list of requirements."""

import os
import re
import tomllib
from collections import Counter
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from .programs import ProjectFault

MAX_BYTES = 16 << 20
_OTHER_LOCKS = ("poetry.lock", "pdm.lock", "pylock.toml")
_INCLUDE = re.compile(rb"(?m)^[ \t]*(?:-[rc]|--requirement|--constraint)[ =]*([^\s#:]+)(?!\S)")
# Code that is installed from beside the file, as a requirement, a source or a locked package.
_LOCAL = re.compile(
    rb"(?m)^[ \t]*(-e\b|--editable|\.)|file:|\b(editable|directory|path|workspace) = |^[\w-]+/"
)


def is_recipe(path: str) -> bool:
    return os.path.basename(path) == "pyproject.toml" or path.endswith(".txt")


class Recipe:
    def __init__(self, file: Path, name: str) -> None:
        self.file, self.name, self.folder = file, name, file.parent
        self.is_project = file.suffix == ".toml"

    @cached_property
    def project(self) -> dict[str, Any]:
        return self._toml(self.file) if self.is_project else {}

    @property
    def is_package(self) -> bool:
        """Then its own code is installed too."""
        uv, poetry = (_table(self.project, "tool", name) for name in ("uv", "poetry"))
        chosen = uv.get("package", poetry.get("package-mode"))
        return bool("build-system" in self.project if chosen is None else chosen)

    @cached_property
    def lock(self) -> Path | None:
        """Its own, or that of the uv workspace that it is a member of."""
        if not self.is_project:
            return None
        for name in ("uv.lock", *_OTHER_LOCKS):
            if os.path.isfile(self.folder / name):
                return self.folder / name
        above = (each for each in self.folder.parents if os.path.isfile(each / "pyproject.toml"))
        if (parent := next(above, None)) and os.path.isfile(parent / "uv.lock"):
            whole = _table(self._toml(parent / "pyproject.toml"), "tool", "uv", "workspace")
            for pattern in _listed(whole.get("members"), str):
                with suppress(ValueError, LookupError, NotImplementedError):  # Such as "." or "/".
                    if self.folder in parent.glob(pattern):
                        return parent / "uv.lock"
        return None

    @property
    def pins(self) -> list[str]:
        """From a lock file that is not uv's own. One that depends on the platform is left free."""
        lock = self._toml(self.lock) if self.lock else {}
        listed = _listed(lock.get("package", lock.get("packages")), dict)
        packages = [p for p in listed if "version" in p]
        if self.lock and not all(isinstance(each.get("name"), str) for each in packages):
            raise ProjectFault(f"{self.lock.name} has a package with no name. Lock it again.")
        counts = Counter(each["name"] for each in packages)
        return [f"{p['name']}=={p['version']}" for p in packages if counts[p["name"]] == 1]

    @property
    def chooses_python(self) -> bool:
        in_poetry = _table(self.project, "tool", "poetry", "dependencies")
        asks = "requires-python" in _table(self.project, "project") or "python" in in_poetry
        return asks or os.path.isfile(self.folder / ".python-version")

    def digests(self) -> tuple[str, str]:
        """Of its content, and of its build. One that installs code from here is for here alone."""
        files = [self.file, *filter(None, [self.lock])]
        for file in files:  # It grows as it goes.
            listed = () if self.is_project else _INCLUDE.findall(self._read(file))
            inner = (Path(os.path.normpath(file.parent / os.fsdecode(each))) for each in listed)
            files += [each for each in dict.fromkeys(inner) if each not in files]
        settings = (self.folder / name for name in (".python-version", "uv.toml"))
        contents = [self._read(each) for each in (*files, *filter(os.path.isfile, settings))]
        content = sha256(b"\0".join(contents)).hexdigest()[:16]
        if self.is_package or any(map(_has_local_code, contents)):
            return content, f"{content}-{sha256(os.fsencode(self.folder)).hexdigest()[:8]}"
        return content, content

    def _read(self, file: Path) -> bytes:
        name = self.name if file == self.file else f"{file.name}, which {self.name} needs,"
        try:
            if not file.is_file():
                raise ProjectFault(f"{name} is not there. Restore it, or correct its path.")
            if file.stat().st_size > MAX_BYTES:
                raise ProjectFault(f"{name} is over {MAX_BYTES >> 20} MiB. Check the path.")
            return file.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        except OSError as error:
            message = f"{name} cannot be read: {error.strerror}. Check its permissions."
            raise ProjectFault(message) from None

    def _toml(self, file: Path) -> dict[str, Any]:
        try:
            return tomllib.loads(self._read(file).decode())
        except ValueError as error:
            name = self.name if file == self.file else file.name
            raise ProjectFault(f"{name} is not valid TOML: {error}. Correct it.") from None


def _table(value: Any, *names: str) -> dict[str, Any]:
    """Empty if something else is there, of which uv will tell."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _listed(value: Any, kind: type) -> list[Any]:
    return [each for each in value if isinstance(each, kind)] if isinstance(value, list) else []


@lru_cache(maxsize=16)
def _has_local_code(content: bytes) -> bool:
    """Remembered, since a lock file can have megabytes."""
    return bool(_LOCAL.search(content))
