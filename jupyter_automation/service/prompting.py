"""An automation's prompt file, as `get` shows it and as `apply` and `update` write it."""

import asyncio
from contextlib import suppress

from ..actions.prompt_files import Prompt, prompt_path, read_prompt, write_prompt
from ..model import params, records
from ..model.declaration import PromptAction
from ..model.errors import AutomationError, quoted
from ..model.json_values import JsonObject
from ..store.automations import AutomationRow
from .call import Call


async def _saved(call: Call, key: str) -> Prompt | None:
    return await asyncio.to_thread(read_prompt, call.context.workspace, prompt_path(key))


async def shown(call: Call, row: AutomationRow) -> JsonObject:
    """The fields of `get`. Why a file cannot be read is already in the automation's status."""
    saved = None
    with suppress(ValueError):
        if isinstance(row.rule.action, PromptAction) and await call.actor("read", "contents"):
            with suppress(AutomationError):
                saved = await _saved(call, row.key)
            text = saved.text if saved else ""
            file = records.Prompt(path=prompt_path(row.key), text=text, character_count=len(text))
            return {"prompt": file, "prompt_hash": saved and saved.hash}
    return {}


async def refuse_to_overwrite(call: Call, request: params.Apply, key: str) -> None:
    """A new key has no hash to `get`, though its file may be there, from git or an earlier life."""
    if request.prompt is None or request.expected_prompt_hash:
        return
    await call.require("write", "contents")
    if (old := await _saved(call, key)) and old.text != request.prompt:
        raise AutomationError(
            "stale_content_hash",
            f"{old.path} already holds another prompt. "
            "Leave out prompt to use that one, or move the file away.",
        )


async def save(
    call: Call, request: params.Apply | params.Update, key: str, *, may_replace: bool
) -> bool:
    """Whether the file changed. Call it last in the transaction, whose lock guards the file too."""
    text, expected_hash = request.prompt, request.expected_prompt_hash
    if text is None:
        return False
    await call.require("write", "contents")
    new, old = Prompt(prompt_path(key), text), await _saved(call, key)
    if old and old.text == text:
        return False
    if old and (expected_hash or not may_replace) and expected_hash != old.hash:
        cause = "is not that of" if expected_hash else "is needed to change"
        raise AutomationError(
            "stale_content_hash",
            f"expectedPromptHash {cause} the prompt of {quoted(key)} as it is now. "
            "Get it again, and check what has changed.",
        )
    await asyncio.to_thread(write_prompt, call.context.workspace, new)
    return True
