"""Drives a headless Chromium through a pipe, which no other user of the machine can reach."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import IO, Any, Self, cast

from ..exchange.processes import APART

_NAMES = (
    *("chromium-headless-shell", "chromium", "google-chrome", "google-chrome-stable"),
    *("chromium-browser", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_PLAYWRIGHTS = "~/.cache/ms-playwright/chromium_headless_shell-*/*/*headless?shell"
_OPTIONS = (
    *("--headless", "--remote-debugging-pipe", "--no-first-run", "--hide-scrollbars"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"),
    *("--disable-background-networking", "--disable-component-update", "--disable-extensions"),
    *("--disable-breakpad", "--disable-dev-shm-usage", "--no-startup-window"),
    *("--password-store=basic", "--use-mock-keychain", "--enable-unsafe-swiftshader"),
)
_NO_SANDBOX = (
    "Chromium cannot start its sandbox here, as in many containers. "
    'Set c.AutomationApp.chromium = ["chromium", "--no-sandbox"] in jupyter_server_config.py.'
)


class ChromiumError(Exception):
    """Holds a cause and a remedy."""


def find_chromium(configured: list[str]) -> list[str]:
    if os.name != "posix":
        raise ChromiumError("Chromium is driven only on Linux and macOS. Send the HTML report.")
    names = configured[:1] or [*_NAMES, *sorted(glob(os.path.expanduser(_PLAYWRIGHTS)))[::-1]]
    if program := next(filter(None, map(shutil.which, names)), None):
        return [program, *configured[1:]]
    raise ChromiumError(
        f"There is no {configured[0] if configured else 'Chromium or Chrome'} on this machine. "
        "Install Chrome, or run: sudo apt-get install chromium. Without root, run: "
        "pip install playwright && playwright install chromium --only-shell"
    )


class Chromium:
    """It starts when it is first needed, and has no network and no files."""

    def __init__(self, configured: list[str], scratch: Path) -> None:
        self._configured, self._scratch = configured, scratch
        self._process: subprocess.Popen[bytes] | None = None
        self._session: dict[str, str] = {}
        self._unread, self._count = bytearray(), 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def start(self) -> None:
        """Does not wait. A failure is told by the first call."""
        with suppress(ChromiumError):
            self._launch()

    def show(self, html: str, width: int, scale: int = 1) -> list[str]:
        """Waits for its charts, and returns a sentence for each that could not be drawn."""
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        attached = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self._session = {"sessionId": attached["sessionId"]}
        self.resize(width, 1000, scale)
        self.call("Emulation.setEmulatedMedia", media="print")
        self.call("Page.setDocumentContent", frameId=target, html=html)
        return list(self.evaluate("prepareForPaper()"))

    def resize(self, width: int, height: int, scale: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise ChromiumError(f"Chromium could not draw it: {reply['exceptionDetails']['text']}")
        return reply["result"].get("value")

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        process = self._process or self._launch()
        self._count += 1
        message = {"id": self._count, "method": method, "params": params, **self._session}
        with suppress(BrokenPipeError):  # Reading tells why.
            requests = cast(IO[bytes], process.stdin)
            requests.write(json.dumps(message).encode() + b"\0")
            requests.flush()
        while (reply := self._read(process)).get("id") != self._count:
            if reply.get("method") == "Inspector.targetCrashed":
                raise ChromiumError("Chromium crashed as it drew the page. Show less in it.")
        if "error" in reply:
            raise ChromiumError(f"Chromium could not draw it: {reply['error']['message']}")
        return dict(reply["result"])

    def _launch(self) -> subprocess.Popen[bytes]:
        command = [*find_chromium(self._configured), *_OPTIONS]
        command += [f"--user-data-dir={self._scratch / 'profile'}"]
        command += ["--no-sandbox"] * (os.geteuid() == 0)  # As root, it starts no other way.
        with (self._scratch / "chromium.log").open("wb") as log:
            self._process = subprocess.Popen(  # It speaks on descriptors 3 and 4.
                ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 1>&2 0</dev/null', "sh", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | {"TMPDIR": str(self._scratch)},
                **APART,
            )
        return self._process

    def _read(self, process: subprocess.Popen[bytes]) -> dict[str, Any]:
        searched = 0
        while (end := self._unread.find(0, searched)) < 0:
            searched = len(self._unread)
            if not (chunk := os.read(cast(IO[bytes], process.stdout).fileno(), 2**20)):
                log = (self._scratch / "chromium.log").read_text(errors="replace").strip()
                if "sandbox" in log.lower() and "--no-sandbox" not in cast(list[str], process.args):
                    raise ChromiumError(_NO_SANDBOX)
                raise ChromiumError(f"Chromium ended early. {log.rpartition(chr(10))[2][:300]}")
            self._unread += chunk
        message = json.loads(self._unread[:end])
        del self._unread[: end + 1]
        return dict(message)
