"""Builds a Windows Python under Wine, with this checkout on its path. Each part is built once."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
HOME = CHECKOUT / ".venv" / "windows"
PREFIX = HOME / "python"
PYTHON = PREFIX / "python.exe"
SITE = PREFIX / "Lib" / "site-packages"
VERSION = "3.11"  # 3.12 calls a WMI function that Wine 8 lacks.
COMPILER = "x86_64-w64-mingw32-gcc"
NEEDS = {
    "wine": "Debian's packages wine and wine64",
    COMPILER: "Debian's package gcc-mingw-w64-x86-64-win32",
    "micromamba": "conda-forge's package micromamba",
}
# Wheels that are written in Rust import this function from a library that Wine 8 lacks.
_RANDOM = """
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return RtlGenRandom(data, size);
}
"""


def missing() -> list[str]:
    return [f"{name}, from {where}" for name, where in NEEDS.items() if not shutil.which(name)]


def on_windows(path: Path) -> str:
    """Wine shows the whole file system as the drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def environment() -> dict[str, str]:
    """Nothing of the caller's Python or Jupyter, and no offer to download Mono or Gecko."""
    return {name: os.environ[name] for name in ("PATH", "HOME", "TERM") if name in os.environ} | {
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(HOME / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        "WINEPATH": ";".join(on_windows(each) for each in (PREFIX, PREFIX / "Library" / "bin")),
    }


def build() -> None:
    HOME.mkdir(exist_ok=True)
    _once("wine", "win10", _make_wine)
    _once("python", VERSION + _RANDOM, _make_python)
    wanted = (CHECKOUT / "pyproject.toml").read_text()
    _once("packages", VERSION + _RANDOM + wanted, _add_packages)
    (SITE / "checkout.pth").write_text(on_windows(CHECKOUT))
    enabled = PREFIX / "etc" / "jupyter" / "jupyter_server_config.d"
    shutil.copytree(CHECKOUT / "jupyter-config", enabled, dirs_exist_ok=True)


def _once(part: str, recipe: str, make: Callable[[], None]) -> None:
    mark, digest = HOME / f".{part}", sha256(recipe.encode()).hexdigest()
    if not mark.exists() or mark.read_text() != digest:
        print(f"Building {part} in {HOME}.", flush=True)
        make()
        mark.write_text(digest)


def _make_wine() -> None:
    subprocess.run(["wine", "wineboot", "--init"], env=environment(), check=True)
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment(), check=True)


def _make_python() -> None:
    shutil.rmtree(PREFIX, ignore_errors=True)
    create = ["micromamba", "create", "--quiet", "--yes", "--platform=win-64", "--always-copy"]
    channel = ["--override-channels", "--channel=conda-forge"]
    subprocess.run([*create, *channel, f"--prefix={PREFIX}", f"python={VERSION}"], check=True)
    library = ["-shared", "-o", str(PREFIX / "bcryptprimitives.dll")]
    subprocess.run([COMPILER, *library, "-x", "c", "-"], input=_RANDOM, text=True, check=True)


def _add_packages() -> None:
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode=copy"]
    platform = ["--python-platform=x86_64-pc-windows-msvc", f"--python-version={VERSION}"]
    wanted = ["--requirements=pyproject.toml", "--extra=postgres", "pytest", "pytest-timeout"]
    subprocess.run([*install, *platform, f"--target={SITE}", *wanted], cwd=CHECKOUT, check=True)
    # Kernelspecs and templates, which pip would have put there.
    shutil.copytree(SITE / "share", PREFIX / "share", dirs_exist_ok=True)
