"""Applies a declaration, but changes an existing one only when told to."""

from pathlib import Path
from typing import Any

from ..model import records
from ..model.diagnostics import refusal
from ..model.diffs import line_diff
from ..model.errors import AutomationError
from ..model.json_values import JsonObject, loads
from .api import Client
from .displays import as_yaml

_SCHEDULED = "is already scheduled, differently"


def read_declaration(content: bytes, name: str) -> JsonObject:
    """As arguments for `validate`."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise AutomationError(
            "invalid_request", f"{name} is not UTF-8. Save it as UTF-8."
        ) from None
    if Path(name).suffix.lower() == ".json":
        return {"definition": loads(text, name)}
    return {"definition_yaml": text}


def declare(
    client: Client, given: JsonObject, *, replace: bool, paused: bool, flag: str = "--replace"
) -> records.Acknowledgement:
    """Create or recreate what is `given`, as for `validate`. Change it only to `replace` it."""
    checked, prompt = client.validate(**given), given.get("prompt")
    if not checked.valid or checked.definition is None:
        raise refusal(checked.diagnostics)
    key = checked.definition["automation"]["key"]
    guards: dict[str, Any] = {}
    if existing := client._find(key):
        is_removed = existing["effectiveStatus"] == "removed"
        differences = []
        if existing["contentHash"] != checked.content_hash and not is_removed:
            old = as_yaml(existing["definition"])
            differences.append(line_diff(old, as_yaml(checked.definition)))
        if prompt and existing["promptHash"] and existing["prompt"]["text"] != prompt:
            differences.append(line_diff(existing["prompt"]["text"], prompt))
        if differences and not replace:
            shown = "\n".join(differences)
            how = "was removed, and left another prompt" if is_removed else _SCHEDULED
            raise AutomationError(
                "stale_activation",
                f"{key} {how}:\n{shown}\nGive {flag} to change it, or another key to keep both.",
            )
        guards = {
            "expected_activation_id": existing["activationId"],
            "expected_content_hash": existing["contentHash"],
            "expected_prompt_hash": existing["promptHash"],
            "recreate": is_removed,
        }
        paused = paused and (is_removed or replace)  # Running the cell again must not re-pause it.
    applied = client.apply(**given, paused=paused, **guards)
    return applied.model_copy(update={"diagnostics": checked.diagnostics})
