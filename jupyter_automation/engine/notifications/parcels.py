"""Packs a message for one service: draws its report, and reads its files."""

import threading
from dataclasses import dataclass, field
from html import escape
from typing import Any
from urllib.parse import quote

from ...model.errors import AutomationError
from ...reports.orders import Order, have_drawn
from ...store.outbox import Letter, Message
from ..context import Context
from .channels import is_mail
from .letters import file_name

MAX_ATTACHED_BYTES = 20 * 2**20  # Of all together.
QUEUE_SECONDS = 60
_DRAWING = threading.BoundedSemaphore(2)  # Each takes a Chromium.


@dataclass
class Parcel:
    subject: str
    text: str
    html: str | None = None
    pictures: dict[str, bytes] = field(default_factory=dict)  # That the HTML shows, by name.
    files: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def pack(context: Context, message: Message, service: Any) -> Parcel:
    """Takes seconds, so call it in a thread."""
    letter, parcel = message.read_letter(), Parcel(message.title, message.body)
    notes, count = list(letter.notes), letter.warning_count
    of_the_run = [f"The run had {count} warning{'s' * (count > 1)}."] * bool(count)
    for name, path in letter.files.items():
        try:
            file = context.workspace.locate(path)
            if not file.is_file():
                notes.append(f"{name} is not attached: it has gone.")
            elif _has_room(parcel, name, file.stat().st_size, service, notes):
                parcel.files[name] = file.read_bytes()
        except (OSError, AutomationError):
            notes.append(f"{name} is not attached: it cannot be read.")
    if count := message.merged_count:
        earlier = f"{count} earlier message{'s' * (count > 1)}"
        parcel.text += f"\n\nThis also stands for {earlier}, held back."
    if letter.report and is_mail(service) and service.resolve_format("html") == "html":
        _add_report(parcel, context, letter, service, notes)
    if message.output_path:
        parcel.text += f"\n\n{context.settings.link_prefix}{quote(message.output_path)}"
    parcel.text = "\n\n".join([parcel.text, *of_the_run, *notes])
    if parcel.html:
        lines = "".join(f"<p><i>{escape(line)}</i></p>" for line in [*of_the_run, *notes])
        parcel.html = parcel.html.replace("</div></body>", f"{lines}</div></body>")
    parcel.warnings += notes
    return parcel


def _has_room(parcel: Parcel, name: str, size: int, service: Any, notes: list[str]) -> bool:
    if not service.attachment_support:
        notes.append(f"{name} is not attached: {service.service_name} takes no files.")
    elif size + sum(map(len, parcel.files.values())) > MAX_ATTACHED_BYTES:
        notes.append(f"{name} is not attached: it is too large for a message of 20 MiB.")
    else:
        return True
    return False


def _add_report(
    parcel: Parcel, context: Context, letter: Letter, service: Any, notes: list[str]
) -> None:
    """Whatever goes wrong here, the message still goes."""
    order: Order = {
        "kinds": ["mail" if hasattr(service, "inline") else "plain_mail"],
        "root": str(context.workspace.root),
        "notebook": letter.report or "",
        "heading": {"title": letter.title, "date": letter.date},
        "rendering": context.settings.rendering,
    }
    if not _DRAWING.acquire(timeout=QUEUE_SECONDS):
        raise LookupError("Other reports are being drawn.")  # It is tried again.
    try:
        files, warnings, failure = have_drawn(order)
    finally:
        _DRAWING.release()
    whole, partial, report = (files.pop(k, None) for k in ("mail", "partial_mail", "report"))
    name = file_name(letter, ".html")
    is_lacking = not whole and name not in parcel.files
    if report and is_lacking and _has_room(parcel, name, len(report), service, notes):
        parcel.files[name] = report
    if body := whole or partial:
        parcel.html, parcel.pictures, parcel.warnings = body.decode(), files, warnings
    else:
        notes.append("The report could not be put into this message.")
        parcel.warnings.append(str(failure))
