"""Hosts as network namespaces, joined by a switch in another. The machine's own is not touched.

No namespace has a name, so each goes with the last process in it.
"""

import ctypes
import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

SUBNET = "10.77.0"
_KINDS = {"net": 0x40000000, "uts": 0x04000000}  # CLONE_NEWNET and CLONE_NEWUTS.
_NOBODY = "02:00:00:00:00:ff"


def _call(function: str, *arguments: int) -> None:
    """Python has these in `os` only from 3.12."""
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        cause = os.strerror(ctypes.get_errno())
        raise SystemExit(f"{function} failed: {cause}. Several hosts need Linux, and root.")


def _present() -> list[int]:
    return [os.open(f"/proc/thread-self/ns/{kind}", os.O_RDONLY) for kind in _KINDS]


@contextmanager
def _coming_back() -> Iterator[None]:
    before = _present()
    try:
        yield
    finally:
        for namespace in before:
            _call("setns", namespace, 0)
            os.close(namespace)


class Host:
    def __init__(self, name: str, address: str = "") -> None:
        self.name, self.address = name, address
        with _coming_back():
            _call("unshare", sum(_KINDS.values()))
            socket.sethostname(name)
            self._namespaces = _present()
        self.path = f"/proc/{os.getpid()}/fd/{self._namespaces[0]}"
        self.ip("link set dev lo up")

    @contextmanager
    def entered(self) -> Iterator[None]:
        """The sockets and processes that this thread makes meanwhile are that host's."""
        with _coming_back():
            for namespace in self._namespaces:
                _call("setns", namespace, 0)
            yield

    def ip(self, command: str) -> None:
        with self.entered():
            subprocess.run(["ip", *command.split()], check=True)

    def reaches(self, other: "Host") -> bool:
        """A refusal is an answer too."""
        with self.entered(), socket.socket() as probe, suppress(ConnectionRefusedError):
            probe.settimeout(0.1)
            try:
                probe.connect((other.address, 1))
            except TimeoutError:
                return False
        return True

    def processes(self) -> list[psutil.Process]:
        found = []
        for process in psutil.process_iter():
            with suppress(OSError):
                if os.path.samefile(f"/proc/{process.pid}/ns/net", self.path):
                    found.append(process)
        return [each for each in found if each.pid != os.getpid()]


class Network:
    def __init__(self, *names: str) -> None:
        self._switch = Host("switch")
        self._switch.ip("link add name switch up type bridge")
        self.hosts = {name: Host(name, f"{SUBNET}.{n}") for n, name in enumerate(names, 1)}
        for name, host in self.hosts.items():
            self._switch.ip(f"link add name {name} type veth peer name eth0 netns {host.path}")
            self._switch.ip(f"link set dev {name} master switch up")
            host.ip(f"address add {host.address}/24 dev eth0")
            host.ip("link set dev eth0 up")

    def cut(self, sender: str, receiver: str) -> None:
        """Its packets go to nobody, and so it is told nothing, as with a real partition."""
        address = self.hosts[receiver].address
        self.hosts[sender].ip(f"neighbour replace {address} lladdr {_NOBODY} dev eth0")

    def heal(self, sender: str, receiver: str) -> None:
        self.hosts[sender].ip(f"neighbour delete {self.hosts[receiver].address} dev eth0")
