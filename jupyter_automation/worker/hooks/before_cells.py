"""Makes every exit a `SystemExit`, and tells the worker what IPython would keep to itself.

It runs in the kernel's interpreter, which may be older than ours and lack this package.
"""

from __future__ import annotations

import importlib.util
import io
import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


def add_hooks(shell: Any, is_strict: bool) -> None:
    def note(**content: Any) -> None:
        kernel = shell.kernel
        kernel.session.send(kernel.iopub_socket, "automation_note", content, shell.parent_header)

    _hook_commands(note, is_strict)
    _hook_errors(shell, note)
    _hook_background(note)
    _hook_exits(shell, note)


def offer_current(archive: str) -> None:
    """Only if no version is installed, and behind any that may yet be."""
    found = importlib.util.find_spec("jupyter_automation")
    if found is None or found.origin is None:  # A mere folder of that name is none.
        sys.path.append(archive)


def _hook_commands(note: Callable[..., None], is_strict: bool) -> None:
    """Beneath the shell's methods, which count stack frames to find a command's variables."""
    kernel_shell: Any = sys.modules["ipykernel.zmqshell"]
    any_shell: Any = sys.modules["IPython.core.interactiveshell"]
    process: Any = sys.modules["IPython.utils.process"]
    encoding: str = sys.modules["IPython.utils.encoding"].DEFAULT_ENCODING
    original = kernel_shell.system

    def watched(expanded: str, run: Callable[[], Any]) -> Any:
        command = sys._getframe(2).f_locals.get("cmd", expanded).strip()  # No variable's value.
        note(started=command)
        status = None
        try:
            with _passing_on_an_interrupt():
                exit_status = run()
            status = exit_status
        finally:
            captured = sys.stdout.getvalue()[-2000:] if isinstance(sys.stdout, io.StringIO) else ""
            note(ended=command, status=status, captured=captured)
        if status and is_strict:
            raise subprocess.CalledProcessError(status, command)
        return status

    def system(expanded: str) -> Any:
        return watched(expanded, lambda: original(expanded))

    def getoutput(expanded: str) -> str:
        output = bytearray()

        def read(child: subprocess.Popen[bytes]) -> int:
            output.extend(child.communicate()[0])
            return child.returncode

        watched(expanded, lambda: process.process_handler(expanded, read, subprocess.STDOUT))
        return output.decode(encoding, "replace")

    kernel_shell.system, any_shell.getoutput = system, getoutput


@contextmanager
def _passing_on_an_interrupt() -> Iterator[None]:
    """IPython would end the command, and go on with the cell."""
    handler, interrupts = signal.getsignal(signal.SIGINT), []
    if handler is not signal.default_int_handler or not _is_main_thread():
        yield
        return

    def remember(number: int, frame: Any) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, remember)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if interrupts:
        raise KeyboardInterrupt


def _hook_errors(shell: Any, note: Callable[..., None]) -> None:
    """Some errors are only printed: a misused magic, or a group of exceptions."""
    original = shell.showtraceback

    def showtraceback(exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        error: Any = (exc_tuple or sys.exc_info())[1]
        sent = getattr(shell, "_last_traceback", None)
        reads_as_clean = isinstance(error, SystemExit) and str(error) in ("", "0", "None", "False")
        if reads_as_clean and error.code not in (None, 0):  # Any text or object means status 1.
            note(ename="SystemExit", evalue=repr(error.code))
        original(exc_tuple, *arguments, **options)
        if error is not None and getattr(shell, "_last_traceback", None) is sent:
            note(ename=type(error).__name__, evalue=str(error))

    shell.showtraceback = showtraceback


def _hook_background(note: Callable[..., None]) -> None:
    """An error that nobody catches in a thread or a task is printed, and the cell goes on."""
    original = threading.excepthook

    def tell(error: BaseException | None, place: str) -> None:
        if isinstance(error, Exception):
            note(ename=type(error).__name__, evalue=str(error), place=place)

    def excepthook(arguments: Any) -> None:
        original(arguments)
        tell(arguments.exc_value, "a thread")

    def overhear(record: logging.LogRecord) -> bool:
        tell(record.exc_info[1] if record.exc_info else None, "a task")
        return True

    threading.excepthook = excepthook
    logging.getLogger("asyncio").addFilter(overhear)


def _hook_exits(shell: Any, note: Callable[..., None]) -> None:
    """These would let the cell go on, forget their status, and end the kernel in a later cell."""
    original = shell.kernel.do_shutdown

    def leave(self: Any, code: Any = None, keep_kernel: bool = False) -> None:
        sys.exit(code)

    def do_shutdown(restart: bool) -> Any:
        if restart:
            note(restart=True)
        return sys.exit() if _is_main_thread() else original(restart)

    type(shell.exiter).__call__ = leave
    shell.ask_exit = sys.exit
    shell.kernel.do_shutdown = do_shutdown


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
