"""Stands in for `python -m MODULE`, by forking a process that has imported MODULE's libraries.

This file is run by path in the kernel's own interpreter, which may be older than ours and lack
this package. It starts no thread, since none survives a fork, and imports a user's library only
through `libraries.py`.

A request is a line of JSON with one file descriptor, for output. The answer is a line with the
pid and, for a tied process, later a line with its exit status. No answer means "start it cold".
Each request goes to a spare: a child that was forked ahead, and has run nothing.
"""

from __future__ import annotations

import sys

if not getattr(sys.flags, "safe_path", sys.flags.isolated):
    del sys.path[0]  # This file's folder.

import atexit
import ctypes
import gc
import importlib
import json
import os
import runpy
import select
import signal
import site
import socket
import threading
import tokenize
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

QUIET_SECONDS = 0.25
HEAD_START_SECONDS = 0.1
MADV_POPULATE_READ, MADV_POPULATE_WRITE = 22, 23


def stamps(paths: list[str]) -> list[tuple[int, int, int] | None]:
    result: list[tuple[int, int, int] | None] = []
    for path in paths:
        try:
            status = os.stat(path)
            result.append((status.st_ino, status.st_ctime_ns, status.st_size))
        except OSError:
            result.append(None)
    return result


class Installation:
    """Notices any install, upgrade or edit that a cold start would have picked up."""

    def __init__(self) -> None:
        folders = [*sys.path, site.getusersitepackages()]
        path_files = [
            os.path.join(folder, name)
            for folder in filter(os.path.isdir, folders)
            for name in os.listdir(folder)
            if name.endswith(".pth")
        ]
        self._paths = [
            sys.executable,
            os.path.join(sys.prefix, "pyvenv.cfg"),
            *folders,
            *path_files,
        ]
        self._stamps = stamps(self._paths)

    def include_loaded_modules(self) -> None:
        standard_library = os.path.dirname(os.__file__)  # It changes with the executable.
        loaded = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        self.include(
            [f for f in loaded if f and ("-packages" in f or not f.startswith(standard_library))]
        )

    def include(self, paths: list[str]) -> None:
        self._paths += paths
        self._stamps += stamps(paths)

    def has_changed(self) -> bool:
        return stamps(self._paths) != self._stamps


def serve(
    listener: socket.socket, installation: Installation, idle_seconds: float
) -> socket.socket | None:
    """Returns its line to us in each spare, and None in the fork server when it is time to exit."""
    while True:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        if os.fork() == 0:
            ours.close()
            return theirs
        theirs.close()
        with ours:
            if not hand_over(listener, ours, installation, idle_seconds):
                return None
        # Forking the next spare would slow this one's start.
        select.select([listener.fileno(), 0], [], [], HEAD_START_SECONDS)


def hand_over(
    listener: socket.socket, spare: socket.socket, installation: Installation, idle_seconds: float
) -> bool:
    # Standard input is a pipe from the Jupyter server, and closes when that has gone.
    while select.select([listener.fileno(), 0], [], [], idle_seconds)[0] == [listener.fileno()]:
        with listener.accept()[0] as connection:
            line, descriptors, _, _ = socket.recv_fds(connection, 1 << 16, 1)
            if installation.has_changed():
                return False
            if descriptors:  # Without any, the caller only wants us to stay warm.
                with suppress(OSError):
                    socket.send_fds(spare, [line], [connection.fileno(), *descriptors])
                os.close(descriptors[0])
                return True
    return False


def fork_under_keeper(line: socket.socket) -> socket.socket:
    """Stay behind as a tied process's parent. Returns in the child, with its line to the parent."""
    ours, theirs = socket.socketpair()
    if pid := os.fork():
        theirs.close()
        line.close()
        keep(pid, ours)
    ours.close()
    os.setsid()
    os.environ["JPY_PARENT_PID"] = str(os.getppid())
    return theirs


def keep(pid: int, child: socket.socket) -> NoReturn:
    """Report the child's end to its caller, and end it if the caller goes away."""
    descriptors = socket.recv_fds(child, 1, 1)[1]
    caller = socket.socket(fileno=descriptors[0]) if descriptors else child

    def kill_when_abandoned() -> None:
        with suppress(OSError):
            caller.recv(1)
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)

    threading.Thread(target=kill_when_abandoned, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(OSError):
        caller.sendall(b"%d\n" % status)
    os._exit(0)


def touch_pages() -> None:
    """Take, while nobody is waiting, the page faults that would be a third of the start."""
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    with open("/proc/self/maps", "rb") as maps:
        regions = [line.split()[:2] for line in maps]
    for span, access in regions:
        start, end = (int(address, 16) for address in span.split(b"-"))
        if advice := {b"rw-p": MADV_POPULATE_WRITE, b"r-xp": MADV_POPULATE_READ}.get(access):
            madvise(start, end - start, advice)


def await_request(line: socket.socket, is_tied: bool) -> dict[str, Any]:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setsid()
    keeper = fork_under_keeper(line) if is_tied else None
    with line:
        if not select.select([line], [], [], QUIET_SECONDS)[0]:
            touch_pages()
        request, descriptors, _, _ = socket.recv_fds(line, 1 << 16, 2)
    if not descriptors:
        os._exit(0)
    caller, output = descriptors
    empty, writer = os.pipe()  # As jupyter_client gives a kernel.
    os.close(writer)
    for source, target in ((empty, 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.close(empty)
    os.close(output)
    wanted: dict[str, Any] = json.loads(request)
    os.chdir(wanted["cwd"])
    os.write(caller, b"%d\n" % os.getpid())
    if keeper:  # Otherwise the connection stays open, and its closing tells of our exit.
        with keeper:
            socket.send_fds(keeper, [b"."], [caller])
        os.close(caller)
    return wanted


def call_once_started(hooks: list[CodeType], call: str) -> None:
    """Saves a kernel the request that would bring it the same code, a tenth of a short run."""
    app: Any = sys.modules["ipykernel.kernelapp"].IPKernelApp
    initialize = app.initialize

    def initialize_and_call(self: Any, argv: Any = None) -> None:
        app.initialize = initialize
        self.initialize(argv)
        names = self.shell._automation = {"shell": self.shell}
        with suppress(Exception):  # As in a request, which a kernel of another make may refuse.
            for code in hooks:
                exec(code, names)
            exec(call, names)

    app.initialize = initialize_and_call


def become(module: str, request: dict[str, Any]) -> None:
    preloaded = {n: m for n, m in sys.modules.items() if n not in ("sys", "builtins", "__main__")}
    os.environ.update({k: v for k, v in request["env"].items() if k != "JPY_PARENT_PID"})
    if not getattr(sys.flags, "safe_path", sys.flags.isolated):
        sys.path.insert(0, os.getcwd())
    if hasattr(sys, "orig_argv"):
        sys.orig_argv[-2:] = ["-m", module, *request["arguments"]]
    sys.argv[1:] = request["arguments"]
    runpy.run_module(module, run_name="__main__", alter_sys=True)
    # Exit as Python does, but let it finalise only the modules that were imported since the
    # fork. Taking the others apart would copy every page, only to free it.
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(preloaded))
    for name in preloaded:
        sys.modules.pop(name, None)


def load_libraries(settings: dict[str, Any], installation: Installation) -> Callable[[], None]:
    """Returns what each child must do first. On any doubt, this server starts over without them."""
    environment, code = dict(os.environ), Path(__file__).with_name("libraries.py")
    libraries: dict[str, Any] = {"__name__": "libraries"}
    try:
        exec(compile(code.read_bytes(), code, "exec"), libraries)
        installation.include(libraries["load"](**settings["libraries"]))
    except BaseException:
        command = [*settings["python"], __file__, json.dumps(settings | {"libraries": None})]
        os.chdir("/")
        os.execve(sys.executable, command, environment)
    os.chdir("/")
    return libraries["after_fork"]  # type: ignore[no-any-return]


def main() -> None:
    settings = json.loads(sys.argv[1])
    listener = socket.socket(fileno=settings["listener"])
    address, server_pid = listener.getsockname(), os.getpid()
    try:
        if sys.executable != settings["executable"]:
            sys.exit("A wrapper chooses this interpreter, and might choose another for each run.")
        installation = Installation()
        for name in settings["preload"]:
            with suppress(ImportError):
                importlib.import_module(name)
        list(tokenize.generate_tokens(iter(["1"]).__next__))  # Compiles a large pattern.
        hooks = [
            compile(Path(p).read_bytes(), "<string>", "exec") for p in settings.get("hooks", [])
        ]
        if len(os.listdir("/proc/self/task")) > 1:
            sys.exit("Something started a thread, which a fork would lose.")
        after_fork = settings.get("libraries") and load_libraries(settings, installation)
        installation.include_loaded_modules()
        gc.collect()
        gc.freeze()  # Children then share these pages, and skip them at exit.
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        line = serve(listener, installation, settings["idle_seconds"])
    finally:
        listener.close()
        if os.getpid() == server_pid:
            with suppress(OSError):
                os.unlink(address)
                os.rmdir(os.path.dirname(address))
    if line is None:
        os._exit(0)
    request = await_request(line, settings["is_tied"])
    if after_fork:
        after_fork()
    if request.get("call"):
        call_once_started(hooks, request["call"])
    become(settings["module"], request)


if __name__ == "__main__":
    main()
