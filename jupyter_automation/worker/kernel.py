"""One kernel, from start to exit, with no fixed waits."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any, Literal

import psutil
import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient

from ..exchange.messages import ForkAddress, Job, KernelJob
from ..forking.commands import PYTHON_HOOKS, environment_of, python_of
from ..forking.forked import ForkedProcess
from .kernel_start import FORGET_OUR_ARGUMENT, new_manager, start
from .limits import Limits

START_SECONDS = 120
EXIT_SECONDS = 30
MAX_LOG_BYTES = 16 * 1024
_PYTHON_HOOKS = [Path(file).read_text(encoding="utf-8") for file in PYTHON_HOOKS]
_AFTER_CELLS = _PYTHON_HOOKS[-1]
_LOAD_AFTER_CELLS = f"'wind_up' in dir() or exec({_AFTER_CELLS!r})"  # Compiling it takes a while.
_HOOKS = {
    file.suffix: file.read_text(encoding="utf-8")
    for file in Path(__file__).with_name("hooks").glob("before_cells.*")
}


def hooks_for(job: Job, root: str, journal: Path) -> str:
    """Has a kernel tell of the exits, failures and imports that Jupyter's protocol leaves out."""
    watch = f"watch_modules(shell, {root!r}, {str(journal)!r})"
    return f"add_hooks(shell, {job.get('is_strict', False)}); {watch}"


class KernelGone(Exception):
    """The kernel exited, or never answered."""


class Kernel:
    client: AsyncKernelClient

    def __init__(
        self, job: KernelJob, limits: Limits, fork_address: ForkAddress | None, hooks: str = ""
    ) -> None:
        self._job, self.limits, self._has_hooks = job, limits, bool(hooks)
        self._first_call = f"{FORGET_OUR_ARGUMENT}\n{hooks}"
        self._log = b""
        self._report: dict[str, Any] = {}
        self.info: dict[str, Any] = {}
        self._is_awaited = False  # By a person, who has pressed Continue.
        self.scratch = tempfile.mkdtemp(prefix="automation-")
        # The shared one is never collected. One that is, with its sockets, blocks for ever.
        self._context = zmq.asyncio.Context.instance()
        self._context.setsockopt(zmq.RECONNECT_IVL, 2)
        self._context.setsockopt(zmq.RCVHWM, 100_000)  # Past this, ZMQ drops output unseen.
        self.manager = new_manager(job, fork_address, self._first_call, self.scratch, self._context)

    @property
    def _process(self) -> Any:
        return getattr(self.manager.provisioner, "process", None)

    @property
    def pid(self) -> int | None:
        return getattr(self.manager.provisioner, "pid", None)

    @property
    def start_kind(self) -> Literal["fast", "cold"]:
        return "fast" if isinstance(self._process, ForkedProcess) else "cold"

    @property
    def is_ipython(self) -> bool:
        return self.info.get("implementation") == "ipython"

    @property
    def is_bash(self) -> bool:
        return self.info.get("implementation") == "bash_kernel"

    @property
    def log(self) -> str:
        return self._log.decode(errors="replace").replace("\0", "")

    async def launch(self, cwd: Path, run_variables: dict[str, str]) -> None:
        reader, writer = os.pipe()
        threading.Thread(target=self._keep_log_tail, args=[reader], daemon=True).start()
        try:
            await start(self.manager, self._job, cwd, run_variables, writer)
        except OSError as error:
            raise KernelGone(f"could not be started: {error}") from None
        finally:
            os.close(writer)
        if self.pid:
            self.limits.hold(self.pid)
        self.client = self.manager.client(context=self._context)
        self.client.start_channels(stdin=False, hb=False, control=False)

    async def wait_until_ready(self) -> None:
        """Ready means that it answers and that its output reaches us, which starts later."""
        deadline = time.monotonic() + START_SECONDS
        while True:
            reply = await self._reply(self.client.kernel_info(), deadline)
            with suppress(Empty):
                await self.client.iopub_channel.get_msg(timeout=0.01)
                self.info = reply
                break
        if self.start_kind == "cold":  # A fork has seen to it already.
            self._add_hooks()

    def _add_hooks(self) -> None:
        if self.is_ipython:
            loading = [f"exec({text!r})" for text in _PYTHON_HOOKS if self._has_hooks]
            # Frozen as a fork is, which makes its exit quicker.
            self._send("\n".join([*loading, self._first_call]), "__import__('gc').freeze()")
        elif self._has_hooks and self.is_bash:
            self.client.execute(_HOOKS[".sh"], silent=True)
        elif self._has_hooks and self.info.get("implementation") == "IRkernel":
            self.client.execute(_HOOKS[".R"], silent=True)

    async def prepare_to_wait(self) -> dict[str, Any]:
        """Return once its files are flushed, as any failed run's are."""
        return await self._ask("prepare_to_wait()") if self.is_ipython else {}

    def prepare_to_continue(self, attempt: int) -> None:
        self._is_awaited = True
        if self.is_ipython:
            self._send(_LOAD_AFTER_CELLS, f"prepare_to_continue({attempt})")

    def memory_bytes(self) -> int:
        with suppress(psutil.Error):
            if self.pid:
                kernel = psutil.Process(self.pid)
                family = [kernel, *kernel.children(recursive=True)]
                return sum(process.memory_info().rss for process in family)
        return 0

    async def wind_up(self, *, is_terminating: bool = False) -> dict[str, Any]:
        """Return once its exit handlers have run and its files are flushed."""
        if self.is_ipython:
            try:
                call = f"wind_up(shell, {is_terminating}, {self._is_awaited})"
                self._report = await self._ask(call)
            except KernelGone:
                if await self._status() != 0:  # With 0, an exit handler ended it.
                    raise
        return self._report

    async def leave(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        if self._report:
            self._send("", "shorten_exit(shell) or " * self._is_awaited + "leave(shell)")
        elif self.is_bash:  # A request can deadlock it too. Its Bash is hung up on, and tidies up.
            await self.manager.signal_kernel(signal.SIGTERM)
        elif await self.manager.is_alive():
            await self.manager.request_shutdown()
        meanwhile()
        await self.wait_for_exit()

    async def has_exited_cleanly(self) -> bool:
        """The status of a wrapper around the kernel would prove nothing."""
        return bool(python_of(self._job) and self._process) and await self._status() == 0

    def packages_of_environment(self) -> dict[str, str]:
        """For a kernel that can no longer tell us itself."""
        python = python_of(self._job)
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            if python:
                command = [
                    *python,
                    "-c",
                    f"{_AFTER_CELLS}\nprint(__import__('json').dumps(packages()))",
                ]
                env = environment_of(self._job, os.environ)
                return dict(
                    json.loads(subprocess.check_output(command, env=env, cwd=os.sep, timeout=20))
                )
        return {}

    async def _status(self) -> int | None:
        return await self.manager.provisioner.poll() if self.manager.provisioner else None

    async def has_run_out_of_memory(self) -> bool:
        was_killed = os.name == "posix" and await self._status() == -signal.SIGKILL
        return self.limits.was_passed or bool(was_killed and self.limits.why_killed())

    async def how_it_ended(self) -> str:
        status = await self._status()
        if await self.has_run_out_of_memory():
            return str(self.limits.why_killed())
        if status is None:
            return "stopped answering"
        if status >= 0:
            return f"exited with status {status}"
        hint = ", as happens when memory runs out" if status == -signal.SIGKILL else ""
        return f"was killed by signal {-status} ({signal.strsignal(-status)}){hint}"

    async def interrupt(self) -> None:
        with suppress(RuntimeError, OSError):
            await self.manager.interrupt_kernel()

    async def kill(self) -> None:
        """Ends the kernel's whole process group, even if the kernel itself has gone."""
        if self.manager.provisioner and self.manager.has_kernel:
            await self.manager.provisioner.kill()
            await self.wait_for_exit(5)
            await self.manager.provisioner.cleanup()
        self.limits.release()
        shutil.rmtree(self.scratch, ignore_errors=True)

    async def _ask(self, call: str) -> dict[str, Any]:
        reply = await self._reply(self._send(_LOAD_AFTER_CELLS, call), float("inf"))
        data = reply.get("user_expressions", {}).get("answer", {}).get("data", {})
        return dict(data.get("application/json", {}))

    def _send(self, definitions: str, call: str) -> str:
        # In a namespace of its own, so that the notebook cannot shadow what it uses.
        shell = "__import__('IPython').get_ipython()"
        namespace = f"{shell}.__dict__.setdefault('_automation', {{'shell': {shell}}})"
        program = f"{definitions}\nanswer = {call}"
        answer = "__import__('IPython.display').display.JSON(n['answer'] or {})"
        expression = (
            f"(lambda n: __import__('builtins').exec({program!r}, n) or {answer})({namespace})"
        )
        return str(self.client.execute("", silent=True, user_expressions={"answer": expression}))

    async def _reply(self, request_id: str, deadline: float) -> dict[str, Any]:
        while time.monotonic() < deadline:
            try:
                message = await self.client.shell_channel.get_msg(timeout=0.1)
            except Empty:
                if not await self.manager.is_alive():
                    break
                if self.manager.provisioner and not self.info and self._has_lost_a_port():
                    await self.manager.provisioner.kill()
                    await self.wait_for_exit(5)
                    raise KernelGone("found one of its ports taken") from None
            else:
                if message["parent_header"].get("msg_id") == request_id:
                    return dict(message["content"])
        raise KernelGone(await self.how_it_ended())

    def _has_lost_a_port(self) -> bool:
        """To another program, since it was chosen. ipykernel says so, but may then never exit."""
        refused = re.findall(r"ZMQError: .*'tcp://.*:(\d+)'", self.log)
        return any(int(port) in self.manager.ports for port in refused)

    async def wait_for_exit(self, seconds: float = EXIT_SECONDS) -> None:
        deadline = time.monotonic() + seconds
        while await self.manager.is_alive() and time.monotonic() < deadline:
            await asyncio.sleep(0.002)

    def _keep_log_tail(self, reader: int) -> None:
        with open(reader, "rb", buffering=0) as pipe:
            while chunk := pipe.read(1 << 16):
                self._log = (self._log + chunk)[-MAX_LOG_BYTES:]
