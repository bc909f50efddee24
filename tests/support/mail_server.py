"""An SMTP listener on loopback that notes who logs in, and can insist on a password."""

import email
import email.policy
from contextlib import contextmanager
from types import SimpleNamespace

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from .server import free_port


@contextmanager
def mail_server(password=None, **options):
    inbox = SimpleNamespace(port=free_port(), mails=[], recipients=[], logins=[])

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            if password and not session.authenticated:
                return "530 Log in first"
            inbox.recipients += envelope.rcpt_tos
            inbox.mails.append(
                email.message_from_bytes(envelope.content, policy=email.policy.default)
            )
            return "250 OK"

    def authenticate(server, session, envelope, mechanism, login):
        inbox.logins.append((login.login.decode(), given := login.password.decode()))
        if password in (None, given):
            return AuthResult(success=True)
        # The worst that a server could do: it quotes what it was given.
        return AuthResult(success=False, handled=False, message=f"535 {given!a} is wrong")

    smtp = Controller(
        Handler(),
        hostname="127.0.0.1",
        port=inbox.port,
        server_hostname="localhost",
        authenticator=authenticate,
        auth_require_tls=False,
        **options,
    )
    smtp.start()
    try:
        yield inbox
    finally:
        smtp.stop()
