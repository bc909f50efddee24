"""A virtual or conda environment's folder: what is in it, and what activating it sets."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from .programs import ProjectFault, in_one_line, run

ACTIVATE_SECONDS = 60
_PYTHONS = ("Scripts/python.exe", "python.exe") if os.name == "nt" else ("bin/python",)
_PROGRAMS = ("", "Library/bin", "Scripts") if os.name == "nt" else ("bin",)
_OF_THE_SHELL = {"_", "SHLVL", "PWD", "OLDPWD"}


def is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or is_conda(folder)


def is_conda(prefix: Path) -> bool:
    return os.path.isdir(prefix / "conda-meta")


def python_in(prefix: Path) -> Path:
    """It may not be there."""
    pythons = [prefix / each for each in _PYTHONS]
    return next(filter(os.path.exists, pythons), pythons[0])


def has_ipykernel(prefix: Path, python_path: str = "") -> bool:
    """By looking, since validating must run nothing of the user's."""
    folders = [*_package_folders(prefix), *map(Path, filter(None, python_path.split(os.pathsep)))]
    with suppress(OSError, UnicodeError):
        settings = (prefix / "pyvenv.cfg").read_text(encoding="utf-8")
        if re.search(r"(?im)^include-system-site-packages *= *true", settings):
            return True  # Those may be anywhere. The preflight tries it.
    return any(os.path.exists(each / "ipykernel_launcher.py") for each in folders)


def _package_folders(prefix: Path) -> Iterator[Path]:
    for folder in (*prefix.glob("lib*/*/site-packages"), prefix / "Lib/site-packages"):
        yield folder
        for file in folder.glob("*.pth"):
            with suppress(OSError, UnicodeError):
                text = file.read_text("utf-8")
                added = re.findall(r"""addsitedir\(r?["']([^"']+)""", text)
                yield from (folder / each for each in [*text.splitlines(), *added])


def kernelspecs_in(prefix: Path) -> list[Path]:
    return sorted(file.parent for file in prefix.glob("share/jupyter/kernels/*/kernel.json"))


def activation(prefix: Path, around: Mapping[str, str], *, with_scripts: bool) -> dict[str, str]:
    programs = [str(prefix / each) for each in _PROGRAMS]
    found = {"PATH": os.pathsep.join([*programs, *os.get_exec_path(around)])}
    if not is_conda(prefix):
        return found | {"VIRTUAL_ENV": str(prefix)}
    found |= {"CONDA_PREFIX": str(prefix), "CONDA_DEFAULT_ENV": prefix.name}
    found |= {"VIRTUAL_ENV": ""} if "VIRTUAL_ENV" in around else {}
    with suppress(OSError, ValueError):  # From `conda env config vars set`.
        found |= json.loads((prefix / "conda-meta/state").read_bytes()).get("env_vars", {})
    scripts = sorted(map(str, prefix.glob("etc/conda/activate.d/*.sh")))
    if scripts and with_scripts and os.name == "posix":
        found |= _set_by(scripts, prefix, {**around, **found})
    return found


def _set_by(scripts: list[str], prefix: Path, before: dict[str, str]) -> dict[str, str]:
    """GDAL, Java and their like find their files by these."""
    program = 'for script; do . "$script" >&2; done; env -0'
    shell = shutil.which("bash") or "sh"
    done = run([shell, "-c", program, shell, *scripts], prefix, before, ACTIVATE_SECONDS)
    if done.returncode or not done.stdout:
        message = f"{prefix} could not be activated: {in_one_line(done.stderr)}."
        raise ProjectFault(f"{message} Try conda activate on it.")
    after = (each.partition("=") for each in done.stdout.split("\0") if each)
    return {k: v for k, _, v in after if k not in _OF_THE_SHELL and before.get(k) != v}
