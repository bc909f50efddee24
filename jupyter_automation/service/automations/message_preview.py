"""`preview_message`: what a draft would have sent about its automation's newest run."""

import asyncio
from base64 import b64encode
from functools import partial
from typing import get_args

from ...engine.notifications import parcels
from ...engine.notifications.channels import known_channels, open_channel
from ...engine.notifications.compose import message_of
from ...engine.notifications.letters import News
from ...engine.targets import RunInputs
from ...exchange.threads import in_own_thread
from ...model import editing
from ...model.declaration import Rule
from ...model.diagnostics import errors_in, refusal
from ...model.drafts import read_draft
from ...model.errors import AutomationError
from ...model.fields import NotifyEvent
from ...model.notify import Notify
from ...store import attempts, occurrences
from ...timing.slots import local_time
from ..request import Call


async def preview_message(call: Call, request: editing.PreviewMessage) -> editing.MessagePreview:
    await call.require("read", "contents")
    draft = await asyncio.to_thread(read_draft, request.definition, request.definition_yaml)
    if draft.declaration is None or not draft.valid:
        raise refusal(errors_in(draft.diagnostics))
    rule, context = draft.declaration.automation, call.context
    if request.index >= len(rule.notify):
        raise AutomationError("invalid_request", f"index: notify has no entry {request.index}.")
    notify = rule.notify[request.index]
    news, occurrence_id = await _newest_news(call, rule, notify)
    message = message_of(notify, news, "", context.clock())
    if not occurrence_id:  # Which files and values there will be, only a run can tell.
        letter = message.read_letter()
        letter.notes, letter.files = [], {}
        message.write_letter(letter)
    try:
        known = await known_channels(context)
        service = (await asyncio.to_thread(open_channel, known, notify.channel))[0]
        parcel = await in_own_thread(partial(parcels.pack, context, message, service))
    except LookupError as problem:
        raise AutomationError("dependency_unavailable", str(problem)) from None
    html = parcel.html
    for name, content in parcel.pictures.items():
        address = f"data:image/{name.rpartition('.')[2]};base64,{b64encode(content).decode()}"
        html = html and html.replace(f'"cid:{name}"', f'"{address}"')
    return editing.MessagePreview(
        subject=parcel.subject,
        to=notify.to or [],
        text=parcel.text,
        html=html,
        attachments=[*parcel.files] + ([] if occurrence_id else notify.files),
        warnings=parcel.warnings,
        occurrence_id=occurrence_id,
    )


async def _newest_news(call: Call, rule: Rule, notify: Notify) -> tuple[News, str | None]:
    liked: list[NotifyEvent] = ["succeeded", *get_args(NotifyEvent)]
    event = next(each for each in liked if each in notify.when)
    async with call.context.store.read() as tx:
        news = News(rule, event, local_time(tx.now_ms, rule.timezone), status=event)
        ended = await occurrences.page(
            tx, rule.key, "succeeded" if news.is_good else "failed", limit=1
        )
        if ended and ended[0].last and ended[0].last.files and (news.is_good or event == "failed"):
            detail = await attempts.detail(tx, ended[0].last)
            return News.of(rule, event, ended[0], detail), ended[0].occurrence_id
    news.run["inputs"] = RunInputs(tx.now_ms, {}, None).inputs(rule, tx.now_ms, None)
    if news.is_good and (path := getattr(rule.action, "path", "")).lower().endswith(".ipynb"):
        await asyncio.to_thread(call.context.workspace.locate, path)  # Refuses a link out of it.
        news.run["output_path"] = path
    return news, None
