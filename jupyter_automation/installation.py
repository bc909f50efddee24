"""Whether the package on disk is still the one that this process imported."""

from pathlib import Path


def _stamp() -> int | None:
    """An installer writes every file anew, even for another commit of the same version."""
    try:
        return Path(__file__).with_name("_version.py").stat().st_mtime_ns
    except OSError:
        return None


_IMPORTED = _stamp()


def has_changed() -> bool:
    return _stamp() != _IMPORTED
