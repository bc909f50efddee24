"""Has uv build an environment, once for each content, whoever else wants it too.

Each try gets a new folder, and `ready` names the one that was finished. So a build that was killed
is never used, and a uv that outlived its worker harms no later one.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ..exchange.files import write_atomically
from ..exchange.messages import Build
from ..exchange.processes import APART
from . import cache
from .environments import has_ipykernel, python_in
from .programs import ProjectFault, end, in_one_line, without_logins
from .recipes import Recipe

BUILD_SECONDS = 3600
POLL_SECONDS = 0.05
NO_UV = "uv is not installed. Run: pip install uv. Or give an environment's folder instead."
# They would send uv to the server's own environment, or let it pass over a lock file's faults.
_NOT_INHERITED = {"VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON", "UV_SYSTEM_PYTHON", "UV_FROZEN"}
_PIN = re.compile(r"^\S+==\S+$", re.MULTILINE)
_NO_DRAWING = str.maketrans("", "", "×╰─▶│├")

Tell = Callable[[str], None]  # Told of progress, again and again. It may raise, to stop the build.


class BuildFailed(ProjectFault):
    logs = ""


def find_uv(around: Mapping[str, str]) -> str | None:
    folders = [os.path.dirname(sys.executable), *os.get_exec_path(around)]
    return shutil.which("uv", path=os.pathsep.join(folders))


def built(build: Build) -> Path | None:
    """Its Python may have been uninstalled since."""
    with suppress(OSError):
        prefix = Path(build["home"], Path(build["home"], "ready").read_text(encoding="ascii"))
        return prefix if python_in(prefix).exists() else None
    return None


def build_once(build: Build, around: Mapping[str, str], tell: Tell) -> None:
    from filelock import FileLock

    cache.make_room(home := Path(build["home"]))
    home.mkdir(exist_ok=True)
    lock = FileLock(home / "lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=POLL_SECONDS)
        except TimeoutError:
            tell("another run is building it")
    try:
        if not built(build):
            for unfinished in home.glob("env-*"):
                shutil.rmtree(unfinished, ignore_errors=True)
            prefix = Path(tempfile.mkdtemp(prefix="env-", dir=home))
            _Builder(Recipe(Path(build["file"]), build["name"]), prefix, around, tell).build()
            write_atomically(home / "ready", prefix.name.encode(), durable=True)
    finally:
        lock.release()


class _Builder:
    def __init__(self, recipe: Recipe, prefix: Path, around: Mapping[str, str], tell: Tell) -> None:
        if (uv := find_uv(around)) is None:
            raise ProjectFault(NO_UV)
        self._recipe, self._prefix, self._tell, self._uv = recipe, prefix, tell, uv
        self._env = {name: value for name, value in around.items() if name not in _NOT_INHERITED}
        self._env |= {"UV_PROJECT_ENVIRONMENT": str(prefix), "UV_COMPILE_BYTECODE": "1"}
        self._env |= {"NO_COLOR": "1"}
        self._log = prefix.with_name("build.log")

    def build(self) -> None:
        recipe, into = self._recipe, ("--python", str(self._prefix))
        python = () if recipe.chooses_python else ("--python", sys.executable)
        if recipe.lock and recipe.lock.name == "uv.lock":
            self._run("sync", "--locked", *python)
        else:
            alone = () if recipe.is_project else ("--no-project",)
            self._run("venv", *alone, *python, str(self._prefix))
            wanted = ["-e", "."] if recipe.is_package else ["-r", str(recipe.file)]
            wanted += ["--group", "dev"] * ("dev" in recipe.project.get("dependency-groups", {}))
            self._run("pip", "install", *into, *self._held_to(recipe.pins), *wanted)
        if not has_ipykernel(self._prefix):
            self._run("pip", "list", "--format=freeze", "--exclude-editable", *into)
            present = _PIN.findall(self._log.read_text(encoding="utf-8", errors="replace"))
            self._run("pip", "install", *into, *self._held_to(present), "ipykernel")

    def _held_to(self, pins: list[str]) -> list[str]:
        (file := self._prefix.with_name("pins.txt")).write_text("\n".join(pins), encoding="utf-8")
        return ["--constraints", str(file)] * bool(pins)

    def _run(self, *words: str) -> None:
        with suppress(OSError):  # Windows lets a log that someone has open be emptied, at least.
            self._log.unlink()
        with self._log.open("wb") as log:
            process = subprocess.Popen(
                [self._uv, *words],
                cwd=self._recipe.folder,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **APART,
            )
        try:
            while process.poll() is None:
                self._tell("".join(self._said().splitlines()[-1:]).strip() or "starting uv")
                time.sleep(POLL_SECONDS)
        finally:
            if process.returncode is None:
                end(process)
        if process.returncode < 0:
            raise ProjectFault(
                f"uv was killed by signal {-process.returncode} while it built "
                f"{self._recipe.name}. The next run builds it afresh."
            )
        if process.returncode:
            raise self._failure(words)

    def _said(self) -> str:
        return without_logins(self._log.read_bytes()[-16_000:].decode(errors="replace")).strip()

    def _failure(self, words: tuple[str, ...]) -> BuildFailed:
        said = self._said()
        start = min((at for mark in ("error:", "×") if (at := said.find(mark)) >= 0), default=0)
        cause = in_one_line(said[start:].removeprefix("error:").translate(_NO_DRAWING))
        remedy = "Correct it, and check with uv that it installs."
        if words[0] == "sync":
            remedy = "Run uv lock and uv sync in its folder, and keep the new uv.lock."
        elif words[-1] == "ipykernel":
            remedy = "A notebook needs ipykernel. Add it to the project's requirements."
        failure = BuildFailed(f"uv could not build {self._recipe.name}: {cause}. {remedy}")
        failure.logs = said
        return failure
