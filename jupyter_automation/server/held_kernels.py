"""Shows a held kernel as one of the server's own, so that Jupyter's routes and rules apply."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from jupyter_server.services.kernels.kernelmanager import ServerKernelManager
from tornado import web

from ..exchange.holds import HeldKernel, HoldFolder

LOOK_SECONDS = 0.5


class _Borrowed(ServerKernelManager):
    """The process is its worker's, so we only ever ask that worker."""

    files: HoldFolder
    on_event: dict[str, list[Callable[[], None]]]

    @property
    def last_activity(self) -> datetime:
        """Never idle, so that culling passes it by. It has a time of its own."""
        return datetime.now(UTC)

    @last_activity.setter
    def last_activity(self, _: datetime) -> None:
        pass

    async def is_alive(self) -> bool:  # type: ignore[override]
        return self.files.why_released() is None

    async def interrupt_kernel(self) -> None:  # type: ignore[override]
        self.files.raise_flag("interrupt")

    async def shutdown_kernel(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        self.files.release("The kernel was shut down in Jupyter.")

    async def restart_kernel(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        why = "The kernel was restarted in Jupyter, which would have lost its variables."
        self.files.release(why)
        raise web.HTTPError(409, "A held kernel cannot restart, and was released. Retry the run.")

    def add_restart_callback(self, callback: Any, event: str = "restart") -> None:
        self.on_event[event].append(callback)

    def remove_restart_callback(self, callback: Any, event: str = "restart") -> None:
        with suppress(ValueError):
            self.on_event[event].remove(callback)


class HeldKernels:
    def __init__(self, server: Any) -> None:
        self._server, self._kernels = server, server.kernel_manager
        self._watches: dict[str, asyncio.Task[None]] = {}
        self._attaching = asyncio.Lock()

    async def attach(self, files: HoldFolder, held: HeldKernel, path: str) -> None:
        name, sessions = held["kernel_id"], self._server.session_manager
        async with self._attaching:
            if name not in self._kernels:
                await self._add(files, held)
            if not await sessions.session_exists(path=path):
                title = path.rpartition("/")[2]
                await sessions.create_session(path, title, "notebook", kernel_id=name)

    async def close(self) -> None:
        """Before the server shuts its kernels down, which these must outlive."""
        for name, watch in [*self._watches.items()]:
            watch.cancel()
            self._forget(name)

    async def _add(self, files: HoldFolder, held: HeldKernel) -> None:
        name, kernels = held["kernel_id"], self._kernels
        manager = _Borrowed(
            parent=kernels,
            log=kernels.log,
            owns_kernel=False,
            kernel_name=held["kernel_name"],
            kernel_spec_manager=kernels.kernel_spec_manager,
        )
        manager.files, manager.on_event, manager.kernel_id = files, defaultdict(list), name
        manager.load_connection_file(held["connection_file"])
        manager.execution_state = "busy" if (use := files.use()) and use["is_busy"] else "idle"
        manager.ready.set_result(None)
        # Jupyter has no public way to take in a kernel and watch it as its own.
        kernels._kernels[name], kernels._kernel_connections[name] = manager, 0
        kernels._kernel_ports[name] = manager.ports
        kernels.start_watching_activity(name)
        self._watches[name] = asyncio.create_task(self._watch(name, manager))

    async def _watch(self, name: str, manager: _Borrowed) -> None:
        while await manager.is_alive():
            await asyncio.sleep(LOOK_SECONDS)
        for tell_its_page in [*manager.on_event["dead"]]:
            with suppress(Exception):  # That may have closed.
                tell_its_page()
        self._forget(name)

    def _forget(self, name: str) -> None:
        self._watches.pop(name, None)
        if name in self._kernels:
            self._kernels.stop_watching_activity(name)
            self._kernels.stop_buffering(name)
            self._kernels.remove_kernel(name)
