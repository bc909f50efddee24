"""`warm_up`: a person who has an automation before them may well run it next."""

import asyncio

from ...engine.executors.warming import warm_for
from ...engine.targets import RunInputs, resolve_rule
from ...model import editing
from ...model.drafts import read_draft
from ..request import Call


async def warm_up(call: Call, request: editing.WarmUp) -> editing.WarmedUp:
    await call.require("read", "contents")
    context, now_ms = call.context, call.context.clock()
    declaration = (await asyncio.to_thread(read_draft, request.definition, None)).declaration
    # A kernel's environment can run code, so it is entered only for those who may execute.
    may_run = context.settings.engine_enabled and await call.may_execute()
    if not (may_run and declaration) or (rule := declaration.automation).executor:
        return editing.WarmedUp(could_run=False)
    inputs = RunInputs.to_any_run(rule, now_ms).inputs(rule, now_ms, None)
    await warm_for(
        context, resolution := await resolve_rule(context, rule, inputs, occasion="glance")
    )
    return editing.WarmedUp(could_run=not resolution.problem)
