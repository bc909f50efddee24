"""`suggest_key`: a key for a new automation, under which it inherits nothing of another's."""

import asyncio
import os
import re
from contextlib import suppress
from itertools import count
from typing import Any

from ...actions.prompt.fields import prompt_path
from ...model import editing
from ...model.fields import KEY_PATTERN, normalise_path
from ...model.keys import is_manifest_name, key_for
from ...store import automations
from .. import replies
from ..request import Call


async def suggest_key(call: Call, request: editing.SuggestKey) -> editing.SuggestedKey:
    kind, target = wanted = _target_of(request.definition)
    is_named = (
        kind != "notebook.run"
        and not is_manifest_name(target)
        and re.fullmatch(KEY_PATTERN, target)
    )
    usual = target if is_named else key_for(target or kind or "automation")
    numbers, key = count(2), usual
    while not await _is_free(call, key, wanted):
        key = f"{usual[:190]}-{next(numbers)}"
    return editing.SuggestedKey(key=key)


async def _is_free(call: Call, key: str, wanted: tuple[str, str]) -> bool:
    async with call.context.store.read() as tx:
        row = await automations.get(tx, key)
    kind, target = wanted
    if row:  # A target that is scheduled again goes on with its own history, as it does in Python.
        had = _target_of(replies.definition_of(row.definition))
        return bool(row.removed and target and had == wanted)
    file = call.context.workspace.root / prompt_path(key)
    return not (kind == "prompt.run" and await asyncio.to_thread(os.path.exists, file))


def _target_of(definition: Any) -> tuple[str, str]:
    """The action's type, and the path or name of what it runs. A draft may lack either."""

    def text_at(*names: str) -> str:
        value = definition
        for name in ("automation", "action", *names):
            value = value.get(name) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    if path := text_at("path") or text_at("workflow", "path"):
        with suppress(ValueError):
            path = normalise_path(path)
    return text_at("type"), path or text_at("workflow", "key") or text_at("toolId")
