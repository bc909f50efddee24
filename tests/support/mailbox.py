"""An SMTP listener on loopback, as a notification channel."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from .server import free_port


class Mailbox:
    def __init__(self, password):
        self.mails, self.envelopes, self.logins, self.unknown = [], [], [], set()
        self.port, self._password = free_port(), password
        url = f"mailto://127.0.0.1:{self.port}?from=a@example.org&to=b@example.org&cc=c@example.org"
        self.channels = {"mail": url}

    @property
    def recipients(self):
        return [address for envelope in self.envelopes for address in envelope]

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append((login.login.decode(), given := login.password.decode()))
        if self._password in (None, given):
            return AuthResult(success=True)
        # The worst that a server could do: it quotes what it was given.
        return AuthResult(success=False, handled=False, message=f"535 {given!a} is wrong")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self._password and not session.authenticated:
            return "530 Log in first"
        self.envelopes.append(envelope.rcpt_tos)
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mail_server(password=None, **options):
    mailbox = Mailbox(password)
    smtp = Controller(
        mailbox,
        hostname="127.0.0.1",
        port=mailbox.port,
        server_hostname="localhost",
        authenticator=mailbox.authenticate,
        auth_require_tls=False,
        **options,
    )
    smtp.start()
    try:
        yield mailbox
    finally:
        smtp.stop()


def body_of(mail, kind="html"):
    return (body := mail.get_body([kind])) and body.get_content()


def files_of(mail):
    return {each.get_filename(): each.get_payload(decode=True) for each in mail.iter_attachments()}


def pictures_of(mail):
    return {
        part["Content-ID"].strip("<>"): part.get_payload(decode=True)
        for part in mail.walk()
        if part["Content-ID"]
    }
