"""An SMTP listener on loopback, as a notification channel."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from .server import free_port


class Mailbox:
    def __init__(self):
        self.mails, self.recipients, self.unknown = [], [], set()
        self.port = free_port()
        url = f"mailto://127.0.0.1:{self.port}?from=a@example.org&to=b@example.org&cc=c@example.org"
        self.channels = {"mail": url}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.recipients.append(sorted(envelope.rcpt_tos))
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def receiving():
    mailbox = Mailbox()
    smtp = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, server_hostname="localhost")
    smtp.start()
    yield mailbox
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
