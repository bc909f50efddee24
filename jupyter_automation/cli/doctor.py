"""`doctor`: the server's findings or, where no server answers, why none does."""

from collections.abc import Iterator

import click

from .._version import __version__
from ..model.errors import AutomationError, cause_and_remedy
from ..model.operations import OPERATIONS
from ..model.records import Checkup, Finding
from ..runtime_files import live_servers
from .output import connection, shared_options, show

_SUMMARY = OPERATIONS["doctor"].summary


@click.command(params=shared_options(), help=_SUMMARY, short_help=_SUMMARY.rstrip("."))
def doctor(as_json: bool, url: str | None, token: str | None) -> None:
    try:
        with connection(url, token) as client:
            findings = [*client.doctor().findings, *_version_skew(client.status().version)]
    except AutomationError as error:
        cause, remedy = cause_and_remedy(error.message)
        findings = [Finding(subject="server", level="error", message=cause, remedy=remedy)]
        if error.code == "server_unavailable" and not url:
            findings += _installation()
    is_healthy = all(finding.level != "error" for finding in findings)
    show("doctor", Checkup(healthy=is_healthy, findings=findings), as_json)


def _warning(message: str, remedy: str) -> Finding:
    return Finding(subject="server", level="warning", message=message, remedy=remedy)


def _version_skew(served: str) -> Iterator[Finding]:
    if served != __version__:
        yield _warning(
            f"The server has version {served}, and this command {__version__}.",
            "Install the same version for both, and restart the server.",
        )


def _installation() -> Iterator[Finding]:
    from jupyter_core.paths import jupyter_config_path
    from jupyter_server.extension.config import ExtensionConfigManager
    from jupyter_server.serverapp import list_running_servers

    configured = ExtensionConfigManager(read_config_path=jupyter_config_path())
    if not configured.enabled("jupyter_automation"):
        yield _warning(
            "The server extension is not enabled.",
            "Run: jupyter server extension enable jupyter_automation",
        )
    with_extension = {card["process"]["pid"] for card in live_servers()}
    for server in list_running_servers():
        if server["pid"] not in with_extension:
            yield _warning(
                f"The server at {server['url']} runs without jupyter-automation.",
                "Restart it, from an environment that has this package.",
            )
