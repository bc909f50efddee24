"""`make screenshot`: docs/images/debug.png, a working copy on its held kernel."""

from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from scripts.screenshot import ZONE, move_to
from tests.browser.lab import ROOT, Lab, find_chromium, lab_server, launch, region
from tests.support.holds import ids
from tests.support.notebooks import cron, markdown
from tests.support.server import Server

EVENING = datetime(2026, 11, 26, 20, tzinfo=UTC)
SLOT = datetime(2026, 11, 27, 1, tzinfo=UTC)
MORNING = datetime(2026, 11, 27, 7, tzinfo=UTC)
MODEL = """
import pandas as pd

def load_customers():
    return pd.DataFrame({"months": range(48_210)})

def cross_validate(customers, folds):
    return pd.DataFrame({"auc": [0.912, 0.907, 0.921], "recall": [0.78, 0.76, 0.81]})
"""
TRAIN = """from churn import cross_validate, load_customers

customers = load_customers()
scores = cross_validate(customers, folds=3)  # About three hours
scores"""
TYPO = 'print(f"Mean AUC: {socres.auc.mean():.3f}")'


def fail_at_night(server: Server) -> str:
    cells = markdown("## Churn model"), TRAIN, TYPO
    server.notebook(*cells, path="ml/churn.ipynb").with_name("churn.py").write_text(MODEL)
    move_to(server, EVENING)
    server.apply(
        "churn",
        cron("0 2 * * *", ZONE),
        title="Nightly churn model",
        path="ml/churn.ipynb",
        policy={"holdOnFailure": "12h"},
    )
    move_to(server, SLOT)
    move_to(server, MORNING)
    return str(server.history("churn")[-1]["held"]["path"])


def photograph(lab: Lab, path: str) -> None:
    lab.page.clock.install(time=MORNING)
    lab.open(path).command("application:toggle-left-area")
    banner = region(lab.page, "Working copy")
    expect(banner).to_contain_text("You are in its kernel")
    lab.resize(960)
    lab.page.evaluate("jupyterapp.shell.currentWidget.content.outerNode.scrollTo(0, 0)")
    picture = Image.open(BytesIO(lab.page.locator(".ja-working-copy").screenshot()))
    picture.convert("RGB").quantize(256).save(ROOT / "docs/images/debug.png", optimize=True)


def main() -> None:
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        server = lab_server(Path(home)).start()
        try:
            path = fail_at_night(server)
            browser = launch(playwright, find_chromium())
            photograph(Lab(browser, server, width=960, height=650, scale=1.5), path)
        finally:
            for held in server.call("overview")["held"]:  # It would outlive the server.
                server.call("release_kernel", **ids(held))
            server.stop()


if __name__ == "__main__":
    main()
