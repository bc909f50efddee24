"""Hands a parcel to a channel, through Apprise."""

import mimetypes
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...exchange.threads import in_own_thread
from ...store.outbox import Letter
from .channels import is_mail, open_channel, without_secrets
from .parcels import Parcel

# Chat services colour a message by this.
_TONES = {
    **dict.fromkeys(["failed", "blocked"], "failure"),
    **dict.fromkeys(["succeeded", "recovered"], "success"),
    **dict.fromkeys(["missed", "late", "check_failed"], "warning"),
}


class Sent(NamedTuple):
    error: str | None = None  # Why it was not delivered.
    warning: str | None = None  # What it lacked, if it was.


async def send(
    channels: Mapping[str, str],
    name: str,
    pack: Callable[[Any], Parcel],
    letter: Letter | None = None,
    event: str = "",
) -> Sent:
    """`pack` is given the channel's service. Whoever gets it is added to `letter.reached`."""

    def hand_over() -> Sent:
        notifier = open_channel(channels, name)
        parcel = pack(notifier[0])
        if letter and letter.to and is_mail(notifier[0]):
            return _send_to_each(notifier, channels[name], parcel, letter, event)
        if letter and letter.to:
            parcel.warnings.append(f"The channel {name} is not mail, so `to` was passed over.")
        return _send(notifier, channels[name], parcel, event)

    try:
        return await in_own_thread(hand_over)
    except LookupError as problem:
        return Sent(without_secrets(str(problem), channels.get(name, "")))
    except Exception as error:
        return Sent(f"It could not be sent: {type(error).__name__}.")


def _send_to_each(notifier: Any, url: str, parcel: Parcel, letter: Letter, event: str) -> Sent:
    """One by one, so that a wrong address does not make the others get it again and again."""
    errors, warning = [], None
    for address in [each for each in letter.to if each not in letter.reached]:
        try:
            _address_to(notifier[0], url, address)
            sent = _send(notifier, url, parcel, event)
        except LookupError as problem:
            sent = Sent(str(problem))
        if sent.error:
            errors.append(f"{address}: {sent.error}")
        else:
            letter.reached.append(address)
            warning = sent.warning
    return Sent(" ".join(errors)[:1000] or None, warning)


def _address_to(service: Any, url: str, address: str) -> None:
    """Apprise would read o'neil@example.org as neil@example.org, who is someone else."""
    from apprise import Apprise
    from apprise.plugins import url_to_dict
    from apprise.utils.parse import is_email

    if hasattr(service, "smtp_host"):
        service.targets, service.cc, service.bcc = [(False, address)], set(), set()
    elif (is_email(address) or {}).get("full_email") != address:
        raise LookupError(f"Apprise cannot give this address to {service.service_name}.")
    else:  # Each service keeps its recipients in a form of its own.
        only = Apprise.instantiate(url_to_dict(url) | {"targets": [address], "cc": [], "bcc": []})
        vars(service).update({name: getattr(only, name, []) for name in ("targets", "cc", "bcc")})


def _send(notifier: Any, url: str, parcel: Parcel, event: str) -> Sent:
    from apprise.attachment.memory import AttachMemory

    from .mail_parts import regroup_mail_parts

    def attachment(name: str, content: bytes) -> AttachMemory:
        mime, compression = mimetypes.guess_type(name)
        # Apprise would move any image into a body that has pictures.
        is_hidden = parcel.pictures and name in parcel.files and f"{mime}".startswith("image/")
        return AttachMemory(content, name, None if compression or is_hidden else mime)

    if parcel.pictures:
        regroup_mail_parts()
    if parcel.html:
        notifier[0].inline = bool(parcel.pictures)
    result = notifier.notify(
        title=parcel.subject,
        body=parcel.html or parcel.text,
        body_format="html" if parcel.html else "text",
        notify_type=_TONES.get(event, "info"),
        attach=[attachment(*each) for each in (parcel.pictures | parcel.files).items()] or None,
    )
    complaints = without_secrets(" ".join(entry.message for entry in result.logs()), url)[:500]
    if not result:
        return Sent(error=complaints or "The channel refused it.")
    return Sent(warning=" ".join(filter(None, [*parcel.warnings, complaints]))[:1000] or None)
