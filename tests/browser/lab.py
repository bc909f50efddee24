"""A page of a real JupyterLab, and the steps that many tests take on it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from playwright.sync_api import expect

from tests.conftest import end_attempts
from tests.support.server import Server, eventually

PATIENCE_MS = 60_000
ROOT = Path(__file__).parents[2]
AXE = ROOT / "labextension/node_modules/axe-core/axe.min.js"
CONFIG = """
c.LabApp.expose_app_in_browser = c.JupyterNotebookApp.expose_app_in_browser = True
c.LabApp.labextensions_path = [{extensions!r}]
import sys
own_port = next(word for word in sys.argv if word.startswith("--port="))[7:]
c.AutomationApp.channels = {{"team": f"json://127.0.0.1:{{own_port}}/unread"}}
"""
WIDTHS = {"wide": 1180, "panel": 480, "phone": 360}
THEMES = {"JupyterLab Light": "light", "JupyterLab Dark": "dark"}
# A wide graph scrolls by itself.
SPILLING = """panel => [...panel.querySelectorAll('.ja-root *:not(option, .ja-graph *)')].filter(
    each => each.getBoundingClientRect().right > panel.getBoundingClientRect().right + 1
).map(each => each.outerHTML.slice(0, 200))"""

expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright, program):
    return playwright.chromium.launch(
        executable_path=program,
        args=[
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ],
    )


def decline_news(home):
    folder = home / "config/lab/user-settings/@jupyterlab/apputils-extension"
    folder.mkdir(parents=True)
    settings = '{"fetchNews": "false", "checkForUpdates": false}'
    (folder / "notification.jupyterlab-settings").write_text(settings)


class LabServer(Server):
    def stop(self, *number):
        # Jupyter never exits if it is stopped while one of its own threads serves a page a file.
        try:
            super().stop(*number)
        except subprocess.TimeoutExpired:
            self.kill()


def lab_server(home, *options, module="jupyterlab", config="", **settings):
    decline_news(home)
    extensions = str(Path(sys.prefix, "share/jupyter/labextensions"))
    return LabServer(
        home,
        *options,
        command=[sys.executable, "-m", module],
        config=CONFIG.format(extensions=extensions) + config,
        base_url="/user/someone/",
        **settings,
    )


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def region(scope, name):
    return scope.get_by_role("region", name=name, exact=True)


def row(scope, text):
    return scope.get_by_role("listitem").filter(has_text=text)


def rule_of(server, key):
    return server.call("get", key=key)["definition"]["automation"]


def lose_a_run(server, key, folder):
    """Kills the worker of a notebook in `folder` that waits for `go`."""
    occurrence = server.run(key, waitSeconds=0)
    eventually((folder / "waiting").exists)
    end_attempts(server.home)
    assert server.ended(occurrence)["status"] == "outcome_unknown"


class Lab:
    def __init__(self, browser, server, *, width=1400, height=900, scale=1):
        self.server = server
        self.page = browser.new_context(
            viewport={"width": width, "height": height},
            device_scale_factor=scale,
            timezone_id="Europe/Berlin",
            locale="en-GB",
            reduced_motion="reduce",
        ).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.panel = self.page.locator(".ja-panel")
        self.requests_elsewhere, self.errors = [], []
        self.page.on("request", self._note_request)
        self.page.on("pageerror", self._note_error)
        self.page.add_init_script(
            "window.clicks = 0; addEventListener('mousedown', () => window.clicks++, true)"
        )

    def _note_request(self, request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            self.requests_elsewhere.append(request.url)

    def _note_error(self, error):
        """Ours alone: the extension's files, and the widgets' module, which is a blob."""
        if any(mark in (error.stack or "") for mark in ("extensions/jupyter-automation", "blob:")):
            self.errors.append(error.stack)

    @property
    def clicks(self):
        return self.page.evaluate("window.clicks")

    def visit(self, path):
        self.page.goto(f"{self.server.url}{path}?token={self.server.token}")
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("jupyterapp.restored.then(() => {})")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
        return self

    def open(self, path=None):
        """In a layout of its own, so that no test restores another's."""
        self.visit(f"lab/workspaces/{uuid4().hex}{f'/tree/{path}' if path else ''}")
        if path:
            self.wait_for_kernel()
        return self

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})",
            [name, arguments],
        )

    def dashboard(self):
        if self.page.url == "about:blank":
            self.open()
        self.command("jupyter-automation:dashboard")
        return self.panel

    def widgets(self, *cells):
        """Runs the cells in a new notebook, and gives the widgets that they show."""
        path = f"widgets-{uuid4().hex[:6]}.ipynb"
        self.server.notebook(*cells, path=path)
        self.open(path).command("notebook:run-all-cells")
        return self.page.locator(".ja-widget")

    def schedule_button(self):
        return self.page.locator(".jp-NotebookPanel-toolbar [data-jp-item-name=schedule] jp-button")

    def set_theme(self, name):
        self.command("apputils:change-theme", theme=name)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", name)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def resize(self, width):
        self.page.set_viewport_size({**self.page.viewport_size, "width": width})
        # JupyterLab lays itself out in the frame after the resize event.
        self.page.evaluate(
            "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }"
        )

    def serious_faults(self):
        if not self.page.evaluate("Boolean(window.axe)"):
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate("axe.run('.ja-root', {iframes: false})")["violations"]
        return [
            (each["id"], node["html"], node["failureSummary"])
            for each in found
            for node in each["nodes"]
            if each["impact"] in ("serious", "critical")
        ]

    def check_looks(self, view):
        """In both themes and at three widths: axe finds no serious fault, and nothing spills."""
        expect(self.panel.get_by_text(re.compile("^(Loading|Checking)…$"))).to_have_count(0)
        present = self.page.locator("body").get_attribute("data-jp-theme-name")
        for theme in sorted(THEMES, key=lambda name: name != present):
            if theme != present:
                self.set_theme(theme)
            for frame in self.panel.locator("iframe").all():
                colour = frame.evaluate("frame => getComputedStyle(frame).color")
                expect(frame).to_have_css("color-scheme", "light")
                expect(frame.content_frame.locator("body")).to_be_visible()
                expect(frame.content_frame.locator("body")).to_have_css("color", colour)
            for name, width in WIDTHS.items():
                self.resize(width)
                self.photograph(f"{view}-{name}-{THEMES[theme]}")
                assert self.panel.evaluate(SPILLING) == [], (view, name)
                # Colours and names do not depend on the width, and axe is slow.
                if name == "panel":
                    assert self.serious_faults() == [], view
        self.resize(WIDTHS["wide"])

    def photograph(self, name):
        """Set SCREENSHOTS to a folder to look at what the tests see."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))
