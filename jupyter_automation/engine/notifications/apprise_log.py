"""Keeps URLs out of the server's log, and adds the cause that Apprise's complaints leave out."""

import logging
import socket
import sys
import traceback

_URL_LOGGERS = ("urllib3.connectionpool", "urllib3.connection", "urllib3.poolmanager")


def prepare() -> None:
    """Safe to repeat."""
    log = logging.getLogger("apprise")
    log.propagate = False  # It can quote the URL.
    log.addFilter(_add_cause)
    for name in _URL_LOGGERS:
        logging.getLogger(name).addFilter(_is_not_for_apprise)


def _is_not_for_apprise(record: logging.LogRecord) -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    return not any(module.startswith("apprise.") for module in modules)


def _add_cause(record: logging.LogRecord) -> bool:
    """Apprise calls even a wrong password a connection error, while it handles the true one."""
    if record.levelno >= logging.WARNING and (cause := _cause(sys.exception())):
        record.msg, record.args = f"{record.getMessage().rstrip('.')}. {cause}", None
    return True


def _cause(error: BaseException | None) -> str | None:
    """In our own words, since the error's may quote the URL."""
    import smtplib
    import ssl

    causes = {
        smtplib.SMTPAuthenticationError: "The server refused the user or the password.",
        smtplib.SMTPNotSupportedError: (
            "The server offers no such security or login. Check the port and the security."
        ),
        ssl.SSLCertVerificationError: "The server's certificate is not trusted for that name.",
        ssl.SSLError: "The server does not speak TLS there. Check the port and the security.",
        socket.gaierror: "The server's name is not known. Check its spelling.",
        ConnectionRefusedError: "Nothing listens there. Check the server and the port.",
        TimeoutError: "The server did not answer in time. Check the port and the security.",
    }
    while error:
        for kind, cause in causes.items():
            if isinstance(error, kind):
                return cause
        error = error.__context__
    return None
