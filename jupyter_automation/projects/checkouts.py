"""The files of one commit, laid out as they are in the workspace, and shared by its runs."""

import json
import os
import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ..exchange.files import patiently
from . import cache
from .git import Repository
from .programs import ProjectFault

CHECKOUT_SECONDS = 600
_BY_PRODUCTS = (".git", "__pycache__", ".ipynb_checkpoints", ".egg-info")
_making = defaultdict[Path, threading.Lock](threading.Lock)  # By repository.


class Checkout(NamedTuple):
    """In plain text, since a workflow's attempt stores it for its steps."""

    ref: str
    commit: str
    repository: str  # The top of the user's.
    home: str

    @property
    def label(self) -> str:
        short = self.commit[:7]
        return short if self.commit.startswith(self.ref) else f"{self.ref} ({short})"

    def place_of(self, root: Path, path: Path) -> Path:
        """Where that is in the checkout. The repository may be in the workspace, or around it."""
        outer = root if Path(self.repository).is_relative_to(root) else Path(self.repository)
        return Path(self.home, "tree", path.relative_to(outer))

    def is_as_committed(self) -> bool:
        """Files that runs have added do not count."""
        with suppress(OSError, ValueError):
            stamps = json.loads(Path(self.home, "stamps.json").read_bytes())
            return all(_stamp(f"{self.home}/tree/{path}") == was for path, was in stamps.items())
        return False


def checkout_of(repository: Repository, ref: str, commit: str, root: Path) -> Checkout:
    """One whose files a run has changed is left to that run, and a new one is made."""
    name = f"checkout-{commit[:12]}-{sha256(os.fsencode(repository.top)).hexdigest()[:6]}"

    def numbered(number: int) -> Checkout:
        home = root / cache.CACHE / f"{name}-{number}"
        return Checkout(ref, commit, str(repository.top), str(home))

    with _making[repository.top]:
        ends = (each.name.rpartition("-")[2] for each in (root / cache.CACHE).glob(f"{name}-*"))
        newest = max((int(end) for end in ends if end.isdigit()), default=0)
        if cache.note_use((last := numbered(newest)).home):
            if last.is_as_committed():
                return last
            cache.retire(Path(last.home))
        restore(fresh := numbered(newest + 1), repository, root)
        return fresh


def restore(checkout: Checkout, repository: Repository, root: Path) -> None:
    """Makes it if it is not there. It gets its name only once it is whole."""
    if cache.note_use(home := Path(checkout.home)):
        return
    try:
        cache.make_room(home)
        draft = checkout._replace(home=tempfile.mkdtemp(prefix="partial-", dir=home.parent))
        try:
            _fill(draft, repository, root)
            patiently(lambda: os.rename(draft.home, home))
        finally:
            shutil.rmtree(draft.home, ignore_errors=True)
    except OSError as error:
        if not home.is_dir():  # Or else another server was quicker.
            message = f"{checkout.label} cannot be checked out in {home.parent}: {error.strerror}."
            raise ProjectFault(f"{message} Check its permissions and its free space.") from None


def _fill(draft: Checkout, repository: Repository, root: Path) -> None:
    """The user's repository writes the files, so that its filters apply, as Git LFS's must."""
    top = draft.place_of(root, repository.top)
    top.mkdir(parents=True)
    # A repository of its own, or git in a notebook would answer for one further up.
    kind = "sha256" if len(draft.commit) == 64 else "sha1"
    repository.ask("init", "--quiet", "--template=", f"--object-format={kind}", str(top))
    theirs = repository.top / repository.ask("rev-parse", "--git-common-dir")
    (top / ".git/objects/info/alternates").write_bytes(os.fsencode(theirs / "objects") + b"\n")
    (top / ".git/HEAD").write_bytes(f"{draft.commit}\n".encode())
    if (theirs / "shallow").exists():
        shutil.copy(theirs / "shallow", top / ".git")
    whole = "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", f"--work-tree={top}"
    command = "read-tree", "--reset", "-u", "--no-recurse-submodules", draft.commit
    index = str(top / ".git/index")
    repository.ask(*whole, *command, seconds=CHECKOUT_SECONDS, GIT_INDEX_FILE=index)
    draft.place_of(root, root).mkdir(parents=True, exist_ok=True)
    tree = Path(draft.home, "tree")
    stamps = {path: _stamp(tree / path) for path in _files_in(tree)}
    Path(draft.home, "stamps.json").write_text(json.dumps(stamps))


def written_since(home: str, moment: float) -> list[str]:
    tree, found = Path(home, "tree"), []
    for path in _files_in(tree):
        with suppress(OSError):
            found += [path] * (os.lstat(f"{tree}/{path}").st_ctime > moment)
    return sorted(found)


def _files_in(tree: Path) -> Iterator[str]:
    for folder, inner, names in os.walk(tree):
        inner[:] = [name for name in inner if not name.endswith(_BY_PRODUCTS)]
        start = os.path.join(folder, "")[len(str(tree)) + 1 :]
        yield from (start + name for name in names)


def _stamp(path: Path | str) -> list[int]:
    status = os.lstat(path)
    return [status.st_mtime_ns, status.st_size]
