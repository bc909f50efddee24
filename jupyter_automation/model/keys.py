"""Keys made from paths, and file names made from keys."""

import re
from hashlib import sha256
from pathlib import PurePosixPath

MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")


def key_for(path: str) -> str:
    """`reports/Daily sales.ipynb` gives `reports.daily-sales`."""
    stem = path.removesuffix(PurePosixPath(path).suffix)
    key = re.sub(r"[^a-z0-9._]+", "-", stem.lower().replace("/", ".")).strip("._-")
    if stem.isascii() and 0 < len(key) <= 200:
        return key
    return f"{key[:190]}-{sha256(path.encode()).hexdigest()[:8]}".lstrip("-")


def file_name_for(key: str) -> str:
    """The key itself where every file system takes it, and otherwise a name of its own."""
    is_reserved = re.fullmatch(r"pack|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", key)
    if ":" not in key and not is_reserved:
        return key
    return f"{key.replace(':', '-').replace('.', '-')}-{sha256(key.encode()).hexdigest()[:8]}"


def is_manifest_name(path: str) -> bool:
    return path.lower().endswith(MANIFEST_SUFFIXES)
