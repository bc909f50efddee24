"""An automation's prompt file, as `get` shows it and as `apply` and `update` write it."""

import asyncio
from contextlib import suppress

from ...actions.prompt.fields import PromptAction, prompt_path
from ...actions.prompt.source import Prompt, read_prompt, set_aside, write_prompt
from ...model import params, records
from ...model.diagnostics import Diagnostic, warning
from ...model.errors import AutomationError, quoted
from ...model.json_values import JsonObject
from ...store.automations import AutomationRow
from ..request import Call


async def _saved(call: Call, key: str) -> Prompt | None:
    return await asyncio.to_thread(read_prompt, call.context.workspace, prompt_path(key))


async def shown(call: Call, row: AutomationRow) -> JsonObject:
    """The fields of `get`. Why a file cannot be read is already in the automation's status."""
    saved = None
    if not (_is_prompt(row) and await call.actor("read", "contents")):
        return {}
    with suppress(AutomationError):
        saved = await _saved(call, row.key)
    text = saved.text if saved else ""
    file = records.Prompt(path=prompt_path(row.key), text=text, character_count=len(text))
    return {"prompt": file, "prompt_hash": saved and saved.hash}


async def spare_leftover(
    call: Call, request: params.Apply | params.Update, key: str, row: AutomationRow | None
) -> list[Diagnostic]:
    """A file that is no live automation's prompt, from git or an earlier life, is never lost."""
    if request.prompt is None or (row and not row.removed and _is_prompt(row)):
        return []
    await call.require("write", "contents")
    if not (old := await _saved(call, key)) or old.text == request.prompt:
        return []
    if request.expected_prompt_hash != old.hash:
        raise AutomationError(
            "stale_content_hash",
            f"{old.path} already holds another prompt. "
            "Leave out prompt to use that one, or move the file away.",
        )
    await asyncio.to_thread(write_prompt, call.context.workspace, kept := set_aside(old))
    return [warning("prompt_kept", "prompt", f"The earlier prompt is now in {kept.path}.")]


def _is_prompt(row: AutomationRow) -> bool:
    return (rule := row.readable_rule) is not None and isinstance(rule.action, PromptAction)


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
