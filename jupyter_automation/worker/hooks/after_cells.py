"""What an IPython kernel does after the last cell, and before it continues.

It runs in the kernel's interpreter, which may be older than ours and lack this package.
"""

from __future__ import annotations

import atexit
import gc
import io
import os
import signal
import stat
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Any

GRACE_SECONDS = 5


def packages() -> dict[str, str]:
    """Read from folder names alone, which takes a millisecond."""
    found = {"python": sys.version.split()[0]}
    for folder in sys.path:
        with suppress(OSError):
            for entry in os.listdir(folder):
                if entry.endswith((".dist-info", ".egg-info")) and "-" in entry[:-9]:
                    name, version = entry.rpartition(".")[0].split("-")[:2]
                    found.setdefault(name.lower().replace("_", "-"), version)
    return found


def prepare_to_wait() -> dict[str, Any]:
    _flush_files()
    return {"packages": packages()}


def prepare_to_continue(attempt: int) -> None:
    # A file that the failed cell left open would be closed later, over what replaces it.
    traceback.clear_frames(failure := getattr(sys, "last_traceback", None))
    for frame, _ in traceback.walk_tb(failure):
        len(frame.f_locals)  # Reading them renews the copy that the traceback's printer made.
    if module := sys.modules.get("jupyter_automation.run_context"):
        module.current().attempt = attempt


def wind_up(shell: Any, is_terminating: bool, is_awaited: bool) -> dict[str, Any]:
    """Do what Python does at exit, while we can still answer that it is done."""
    if is_terminating and callable(handler := signal.getsignal(signal.SIGTERM)):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Or the real signal would run it again.
        with suppress(BaseException):
            handler(signal.SIGTERM, sys._getframe())
    threads = _wait_for_threads()
    kernel = shell.kernel
    own_handlers = [kernel.iopub_thread.stop, kernel.parent.close, shell.atexit_operations]
    # On Windows the kernel hears us through a thread of tornado's, which this handler would end.
    if stop := getattr(sys.modules.get("tornado.platform.asyncio"), "_atexit_callback", None):
        own_handlers.insert(0, stop)
    for handler in own_handlers:
        atexit.unregister(handler)
    if multiprocessing := sys.modules.get("multiprocessing.util"):
        atexit.unregister(multiprocessing._exit_function)  # It would wait for ever.
    atexit._run_exitfuncs()
    children = _end_multiprocessing(multiprocessing) if multiprocessing else []
    for handler in own_handlers:
        atexit.register(handler)
    if not is_awaited or _may_be_writing():
        _flush_files()
    return {
        "threads": threads,
        "children": children,
        "is_childless": _has_started_nothing(),
        "peak_memory_bytes": _peak_memory_bytes(),
        "packages": packages(),
        "bokeh_folder": next(iter(getattr(sys.modules.get("bokeh"), "__path__", [])), None),
    }


def _flush_files() -> None:
    file_base: Any = io.IOBase.__base__  # The built-in one, which asks no user code.
    for thing in gc.get_objects():
        if issubclass(type(thing), file_base) and type(thing).__name__ != "OutStream":
            with suppress(Exception):
                thing.flush()


def leave(shell: Any) -> None:
    """Exit from the main thread. A shutdown request can deadlock ipykernel's control thread."""
    if _user_threads():  # Python would wait for them for ever.
        threading._shutdown = lambda: None  # type: ignore[attr-defined]
    shell.kernel.io_loop.add_callback(shell.kernel.io_loop.stop)


def shorten_exit(shell: Any) -> None:
    """Python would take pandas and its like apart, object by object, for a quarter of a second."""

    def finalise_the_users_objects() -> None:
        with suppress(Exception):  # By its end, an exit handler may have closed the history.
            shell.atexit_operations()  # Empties the notebook's namespace.
        for name in ("last_exc", "last_value", "last_traceback"):
            vars(sys).pop(name, None)
        for name in [name for name, module in sys.modules.items() if _is_own(module)]:
            del sys.modules[name]
        gc.collect()
        if not _may_be_writing():
            os._exit(0)

    atexit.unregister(shell.atexit_operations)
    atexit.register(finalise_the_users_objects)


def _is_own(module: Any) -> bool:
    with suppress(Exception):  # Asked politely, a lazy module would import itself.
        path = object.__getattribute__(module, "__dict__")["__file__"]
        return not ("-packages" in path or path.startswith(os.path.dirname(os.__file__)))
    return False


def _may_be_writing() -> bool:
    """To a file. The system is asked, since a search of all objects would grow with the data."""
    if sys.platform == "win32":
        return True
    import fcntl

    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):  # One of them was the listing's own.
            is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
            if is_writable and stat.S_ISREG(os.fstat(descriptor).st_mode):
                return True
    return False


def _user_threads() -> list[threading.Thread]:
    return [t for t in threading.enumerate() if not t.daemon and t is not threading.main_thread()]


def _wait_for_threads() -> list[str]:
    deadline = time.monotonic() + GRACE_SECONDS
    if threads := _user_threads():
        for stop_pool in getattr(threading, "_threading_atexits", []):
            threading.Thread(target=stop_pool, daemon=True).start()
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return [thread.name for thread in _user_threads()]


def _end_multiprocessing(util: Any) -> list[str]:
    """Returns the names of the processes that had to be ended."""
    util._run_finalizers(0)  # Pools and managers end their own.
    deadline = time.monotonic() + GRACE_SECONDS
    for child in util.process.active_children():
        if not child.daemon:
            child.join(max(0, deadline - time.monotonic()))
    children = util.process.active_children()
    for child in children:
        child.terminate()
    deadline = time.monotonic() + 1
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
        with suppress(OSError):
            if child.is_alive():
                os.kill(child.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    util._exit_function()
    return [child.name for child in children if not child.daemon]


def _has_started_nothing() -> bool:
    """If so, the worker is spared a search through all the machine's processes."""
    if sys.platform != "linux":
        return False
    import resource

    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return not resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return False


def _peak_memory_bytes() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
