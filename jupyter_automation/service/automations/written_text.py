"""A declaration's YAML as its author wrote it. It is kept beside the declaration, and never run."""

import asyncio

from ...model.comments import rewritten
from ...model.declaration import Declaration
from ...model.errors import AutomationError
from ...store import automations
from ...store.transaction import Transaction


async def read(tx: Transaction, key: str) -> str | None:
    return (await automations.document(tx, key, "text")).get("yaml")


async def keep(tx: Transaction, declaration: Declaration, text: str, *, changed: bool) -> None:
    """Without new text, the comments of the old are carried over."""
    key = declaration.automation.key
    old = await read(tx, key) or ""
    if not text or text.lstrip().startswith("{"):  # JSON has no comments, and export gives YAML.
        try:
            text = await asyncio.to_thread(rewritten, old, declaration) if old and changed else old
        except AutomationError:  # Written out in full, it is over the limit for a text.
            text = ""
    if text != old:
        await automations.save_document(tx, key, "text", {"yaml": text} if text else {})
