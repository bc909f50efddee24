"""Imports a notebook's first libraries in a fork server, as its kernel would have.

Like the fork server, it runs in the kernel's interpreter, and is loaded by path.
"""

from __future__ import annotations

import builtins
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from glob import escape, glob
from importlib import import_module
from importlib.machinery import all_suffixes
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_INLINE = "matplotlib_inline.backend_inline"


class Doubt(Exception):
    """A kernel might have imported them differently."""


def load(names: list[str], folder: str) -> list[str]:
    """Returns the paths that must stay as they are, or stay missing."""
    os.chdir(folder)
    watched = _refuse_start_up_code()
    with _in_silence(), _as_in_a_kernel(), _noting_searches() as searched:
        for name in names:
            import_module(name)
    if _INLINE in sys.modules:
        raise Doubt("matplotlib chose its backend with no shell to show plots in")
    # The notebook's own folder comes before the installed packages.
    rivals = [name + suffix for name in searched for suffix in ("", *all_suffixes())]
    watched += _refuse_any([*rivals, "matplotlibrc"]) + _settings_of_matplotlib()
    if os.fork() == 0:  # OpenBLAS ends its threads at a fork, and starts them again when needed.
        os._exit(0)
    os.wait()
    if len(os.listdir("/proc/self/task")) > 1 + _idle_threads():
        raise Doubt("a library started a thread")
    return [os.path.abspath(path) for path in watched]


def after_fork() -> None:
    if random := sys.modules.get("numpy.random"):
        random.seed()


def _idle_threads() -> int:
    """PyArrow starts one for jemalloc, which has nothing to do if another allocator is in use."""
    arrow = sys.modules.get("pyarrow")
    if not arrow or arrow.default_memory_pool().backend_name == "jemalloc":
        return 0
    names = (file.read_text() for file in Path("/proc/self/task").glob("*/comm"))
    return sum(name == "jemalloc_bg_thd\n" for name in names)


def _refuse_any(paths: list[str]) -> list[str]:
    if found := [path for path in paths if os.path.lexists(path)]:
        raise Doubt(f"{found[0]} would have its say")
    return paths


def _refuse_start_up_code() -> list[str]:
    """It runs before the first cell, and may prepare the imports in any way."""
    application: Any = sys.modules["IPython.core.application"]
    profile = os.path.join(application.get_ipython_dir(), "profile_default")
    homes = [".", profile, *application.ENV_CONFIG_DIRS, *application.SYSTEM_CONFIG_DIRS]
    start_ups = [os.path.join(home, "startup") for home in homes]
    if os.environ.get("PYTHONSTARTUP") or any(glob(f"{escape(s)}/*py") for s in start_ups):
        raise Doubt("IPython has start-up files")
    names = [f"ipython_{app}config.{kind}" for app in ("", "kernel_") for kind in ("py", "json")]
    return start_ups + _refuse_any([os.path.join(home, name) for home in homes for name in names])


def _settings_of_matplotlib() -> list[str]:
    if not (matplotlib := sys.modules.get("matplotlib")):
        return []
    home, named = matplotlib.get_configdir(), os.environ.get("MATPLOTLIBRC", "matplotlibrc")
    return [
        *(named, f"{named}/matplotlibrc", f"{home}/matplotlibrc", matplotlib.matplotlib_fname()),
        *(f"{home}/stylelib", *glob(f"{escape(home)}/stylelib/*")),
        *glob(f"{escape(matplotlib.get_cachedir())}/fontlist-*.json"),
    ]


@contextmanager
def _as_in_a_kernel() -> Iterator[None]:
    """pandas chooses how many columns to show by the shell, and matplotlib by the variable."""
    before = dict(os.environ)
    os.environ["MPLBACKEND"] = before.get("MPLBACKEND") or f"module://{_INLINE}"
    vars(builtins)["get_ipython"] = lambda: SimpleNamespace(kernel=None)
    yield
    del vars(builtins)["get_ipython"], os.environ["MPLBACKEND"]
    os.environ.update({name: before[name] for name in before.keys() & {"MPLBACKEND"}})
    if os.environ != before:
        raise Doubt("an import changed the environment")


@contextmanager
def _in_silence() -> Iterator[None]:
    """What an import prints belongs under its cell."""
    with tempfile.TemporaryFile("w", encoding="UTF-8") as heard, redirect_stdout(heard):
        os.dup2(heard.fileno(), 1)
        os.dup2(heard.fileno(), 2)
        yield
        heard.flush()
        sys.stderr.flush()
        if os.fstat(heard.fileno()).st_size:
            raise Doubt("an import printed something")


@contextmanager
def _noting_searches() -> Iterator[set[str]]:
    """For top-level modules, also those that were not found."""
    searched: set[str] = set()

    def find_spec(name: str, path: Any, target: Any = None) -> None:
        if path is None and name not in getattr(sys, "stdlib_module_names", ()):
            searched.add(name)

    sys.meta_path.insert(0, listener := SimpleNamespace(find_spec=find_spec))
    yield searched
    sys.meta_path.remove(listener)
