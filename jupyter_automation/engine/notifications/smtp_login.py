"""SMTP logins are UTF-8 (RFC 4616), but smtplib fails on any that is not ASCII."""

import smtplib
from collections.abc import Callable
from typing import Any

_auth = smtplib.SMTP.auth


class _Utf8(str):
    def encode(self, *_: Any, **__: Any) -> bytes:
        return super().encode()


def _auth_in_utf8(
    smtp: smtplib.SMTP, mechanism: str, answer: Callable[..., Any], **how: Any
) -> Any:
    def answer_in_utf8(*challenge: Any) -> Any:
        text = answer(*challenge)
        return text and _Utf8(text)

    return _auth(smtp, mechanism, answer_in_utf8, **how)


def allow_any_character(service: Any) -> None:
    """Apprise takes no SMTP class of ours. An ASCII login, anyone's, is sent as before."""
    smtplib.SMTP.auth = _auth_in_utf8  # type: ignore[method-assign,assignment]
    service.password = service.password and _Utf8(service.password)  # CRAM-MD5 encodes it itself.
