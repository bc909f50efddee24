"""The little that every server does: tell clients where it is, and look for work."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.filemanager import FileContentsManager

from .. import runtime_files
from ..store.presence import default_path, may_have_automations


def file_manager(server: ServerApp) -> FileContentsManager | None:
    """The contents manager, if it keeps files. One that mounts other drives has it at its root."""
    contents = getattr(server.contents_manager, "root_manager", server.contents_manager)
    return contents if isinstance(contents, FileContentsManager) else None


@cache
def workspace_root(server: ServerApp) -> Path:
    """What the file browser shows, unless that would leave automations without a server."""
    own = Path(os.path.realpath(server.root_dir))
    shown = Path(os.path.realpath((file_manager(server) or server).root_dir))
    if shown == own or not _has_automations(server, own):
        return shown
    server.log.warning(
        "The file browser shows %s, but the workspace stays %s while that has automations.",
        shown,
        own,
    )
    return own


def _has_automations(server: ServerApp, root: Path) -> bool:
    (app,) = server.extension_manager.extension_apps["jupyter_automation"]
    if not (app.store_url or may_have_automations(default_path(Path(server.data_dir)), root)):
        return False
    from ..store.loop import run_in_new_loop
    from .assembly import has_automations

    with ThreadPoolExecutor() as thread:  # Nothing can be served until this is known.
        return thread.submit(run_in_new_loop, has_automations(app, root)).result()


def announce(server: ServerApp, secret: str, cleanup: ExitStack) -> Path:
    if server.certfile and server.client_ca and os.name == "posix":
        url, socket = f"http://localhost{server.base_url}", _listen_privately(server, cleanup)
        return runtime_files.announce(
            server.runtime_dir, url, socket, secret, workspace_root(server)
        )
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(server.ip, server.ip)
    host = f"[{host}]" if ":" in host else host
    url = f"{'https' if server.certfile else 'http'}://{host}:{server.port}{server.base_url}"
    return runtime_files.announce(
        server.runtime_dir, url, server.sock or None, secret, workspace_root(server)
    )


def _listen_privately(server: ServerApp, cleanup: ExitStack) -> str:
    """Its port asks for a certificate, and under `internal_ssl` takes none of its user's."""
    from tornado.httpserver import HTTPServer
    from tornado.netutil import bind_unix_socket

    # Not the runtime folder, whose path may be too long, or on a file system with no sockets.
    folder = cleanup.enter_context(TemporaryDirectory(prefix="automation-"))
    listener = HTTPServer(server.web_app, max_body_size=server.max_body_size)
    listener.add_socket(bind_unix_socket(path := os.path.join(folder, "socket")))
    cleanup.callback(listener.stop)
    return path


async def has_work(server: ServerApp) -> bool:
    store = default_path(Path(server.data_dir))
    return await asyncio.to_thread(may_have_automations, store, workspace_root(server))


async def is_expected_by_hub() -> bool:
    """Then the engine must start even with no work, to say that it needs no more waking."""
    if "JUPYTERHUB_API_URL" not in os.environ:
        return False
    from ..hub.protocol import may_have_wakeup

    return await asyncio.to_thread(may_have_wakeup)
