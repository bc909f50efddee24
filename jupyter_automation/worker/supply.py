"""Gives `current()` to a kernel that has nothing of ours installed."""

import io
import zipfile
from pathlib import Path

from ..exchange.folder import AttemptFolder

_PACKAGE = Path(__file__).parents[1]
_FILES = {name: name for name in ("run_context.py", "exchange/files.py", "exchange/values.py")}
_FILES |= {
    "exchange/__init__.py": "exchange/__init__.py",
    "__init__.py": "worker/hooks/supplied.py",
}


def _pack() -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, source in _FILES.items():
            archive.writestr(f"jupyter_automation/{name}", (_PACKAGE / source).read_bytes())
    return content.getvalue()


_ARCHIVE = _pack()  # At once, since an upgrade may replace the files under a waiting worker.


def supply_current(folder: AttemptFolder) -> str:
    """Returns the call that offers it to the kernel, which can see this folder if it sees any."""
    file = folder.path / "site-packages.zip"  # By that name, it is no module of the workspace.
    file.write_bytes(_ARCHIVE)
    return f"offer_current({str(file)!r})"
