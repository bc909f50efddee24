"""Git repositories and environments for tests."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

CONDA = Path(__file__).parents[2] / ".venv" / "conda"
WHEELS = CONDA.with_name("wheels")
UV = Path(sys.executable).with_name("uv")
needs_conda = pytest.mark.skipif(not WHEELS.exists(), reason="No conda has made an environment.")
_OWN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *words):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    done = subprocess.run(
        ["git", *identity, *map(str, words)],
        cwd=folder,
        env=os.environ | _OWN_GIT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder):
    """Of everything, in a repository that is made if need be."""
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Edit")
    return git(folder, "rev-parse", "HEAD")


def with_remote(folder, elsewhere):
    """Returns a colleague's clone."""
    git(folder, "clone", "--bare", ".", elsewhere / "remote.git")
    git(folder, "remote", "add", "origin", elsewhere / "remote.git")
    git(folder, "fetch", "origin")
    git(elsewhere, "clone", "remote.git", "colleague")
    return elsewhere / "colleague"


def push(folder):
    made = commit(folder)
    git(folder, "push", "origin", "main")
    return made


def write_environment(root):
    """A virtual environment that borrows the packages of this one."""
    venv.create(folder := root / "venv", symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))


def offline_uv(cache):
    """Its variables: Python 3.9 is found, and packages come from a folder."""
    return {
        "UV_OFFLINE": "1",
        "UV_NO_CONFIG": "1",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_FIND_LINKS": str(WHEELS),
        "UV_CACHE_DIR": str(cache),
        "UV_PYTHON_SEARCH_PATH": str(CONDA / "bin"),
    }


def write_project(folder, *dependencies, more="", version=1):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").write_text(
        f'[project]\nname = "sales"\nversion = "{version}"\nrequires-python = "==3.9.*"\n'
        f"dependencies = {list(dependencies)}\n{more}"
    )


def lock(folder):
    subprocess.run([UV, "lock", "--quiet"], cwd=folder, check=True)


def files_with(text, *folders):
    found = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file for file in found if not file.is_symlink() and text.encode() in file.read_bytes()]
