"""The caller's side of a fork server."""

import asyncio
import json
import os
import select
import signal
import socket
from contextlib import suppress

ANSWER_SECONDS = 20


class ForkedProcess:
    """A process from a fork server. Raises `OSError` if that will not or cannot give one."""

    def __init__(
        self,
        address: str,
        *,
        arguments: list[str],
        cwd: str,
        env: dict[str, str],
        output: int,
        call: str = "",
    ) -> None:
        request = {"arguments": arguments, "cwd": cwd, "env": env, "call": call}
        self.returncode: int | None = None
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.settimeout(ANSWER_SECONDS)
            self._socket.connect(address)
            socket.send_fds(self._socket, [json.dumps(request).encode()], [output])
            pid = self._read_number()
            if pid is None:
                raise ConnectionError("the fork server declined")
        except OSError:
            self._socket.close()
            raise
        self._socket.settimeout(None)
        self.pid = pid

    def poll(self) -> int | None:
        if self.returncode is None:
            ended = select.poll()
            ended.register(self._socket, select.POLLIN)
            if ended.poll(0):
                self.wait()
        return self.returncode

    def wait(self) -> int:
        if self.returncode is None:
            status = self._read_number()
            self.returncode = -signal.SIGKILL if status is None else status
        return self.returncode

    async def ended(self) -> None:
        """Waits with no thread and no polling, and closes it."""
        with self._socket, suppress(ConnectionError):
            self._socket.setblocking(False)
            await asyncio.get_running_loop().sock_recv(self._socket, 1)

    def send_signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def close(self) -> None:
        self._socket.close()

    def _read_number(self) -> int | None:
        line = b""
        with suppress(ConnectionError):
            while (byte := self._socket.recv(1)) not in (b"", b"\n"):
                line += byte
        return int(line) if line else None


def keep_warm(address: str) -> None:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        connection.connect(address)
