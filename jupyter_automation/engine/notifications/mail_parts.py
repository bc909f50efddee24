"""Apprise puts a mail's files among its body's pictures, where some programs never show them."""

from collections.abc import Iterator
from email import message_from_string
from email.mime.multipart import MIMEMultipart
from functools import cache
from typing import Any


@cache
def regroup_mail_parts() -> None:
    """Apprise has no hook between making a mail and sending it."""
    from apprise.plugins.email import NotifyEmail

    service: Any = NotifyEmail
    original = service.prepare_emails

    def prepare_emails(*arguments: Any, **options: Any) -> Iterator[Any]:
        for prepared in original(*arguments, **options):
            yield type(prepared)(prepared.recipient, prepared.to_addrs, _regrouped(prepared.body))

    service.prepare_emails = staticmethod(prepare_emails)


def _regrouped(text: str) -> str:
    mail = message_from_string(text)
    parts: Any = mail.get_payload()
    if mail.get_content_type() != "multipart/related":
        return text
    files = [part for part in parts if part.get_content_disposition() == "attachment"]
    shown = [part for part in parts if part not in files]
    mail.set_payload(
        [MIMEMultipart("related", _subparts=shown, type="multipart/alternative"), *files]
    )
    mail.set_type("multipart/mixed")
    return mail.as_string()
