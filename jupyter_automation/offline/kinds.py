"""Tells our files from the other YAML and JSON of a repository, even when they are broken."""

import re
from pathlib import Path
from typing import Any

from ..model.errors import AutomationError, nearest
from ..model.json_values import loads
from ..model.keys import is_manifest_name
from ..model.yaml_text import MAX_TEXT_CHARACTERS, read_yaml

# Each section, with fields that another program's section of that name is unlikely to have.
_SECTIONS = {
    "pack": {"automations", "workflows", "tools"},
    "automation": {"key", "trigger", "action"},
    "workflow": {"steps"},
    "tool": {"revision", "command", "actions"},
    "handover": {"exportedAtMs"},
}
_MENTION = re.compile(
    rf"""(?:^|[{{,])\s*["']?(schemaVersion|{"|".join(_SECTIONS)})["']?\s*:""", re.M
)
_OUR_VERSION = re.compile(r"""schemaVersion["']?\s*:\s*["']?1\.0(?![.\d])""")


def kind_of(file: Path, *, is_named: bool) -> str | None:
    """The name of its section, or "notebook".

    `is_named` unless a search found it. Raises `OSError`.
    """
    if not is_manifest_name(file.name):
        return "notebook" if file.suffix.lower() == ".ipynb" else None
    with file.open("rb") as stream:
        start = stream.read(MAX_TEXT_CHARACTERS)
    # Its reader refuses another encoding, with the remedy. Here it need only be recognised.
    text = start.decode("utf-8-sig", errors="ignore").replace("\0", "")
    if not text.strip():  # As a failed export leaves it.
        return file.stem if file.stem in _SECTIONS else "automation" if is_named else None
    if not (mentioned := [*dict.fromkeys(_MENTION.findall(text))]):
        return None
    try:
        value = loads(text, "") if file.suffix.lower() == ".json" else read_yaml(text).value
    except AutomationError:
        sections = [name for name in mentioned if name in _SECTIONS]
        is_ours = _OUR_VERSION.search(text) or mentioned[0] in ("automation", "pack")
        return next(iter(sections), "automation") if is_ours else None
    return _kind_of_value(value) if isinstance(value, dict) else None


def _kind_of_value(value: dict[str, Any]) -> str | None:
    is_versioned = str(value.get("schemaVersion")) == "1.0"
    for name, fields in _SECTIONS.items():
        section = value.get(name)
        is_like_ours = isinstance(section, dict) and fields & section.keys()
        if name in value and (is_versioned or is_like_ours):
            return name
    is_misspelt = any(nearest(str(name), _SECTIONS) for name in value)
    return "automation" if is_versioned and (is_misspelt or len(value) == 1) else None
