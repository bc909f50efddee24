"""A report, from the panel to its readers' mail, and in the result pane."""

import shutil
from base64 import b64encode

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.browser.channels import add_mail_channel
from tests.browser.lab import ROOT, button, field, region, rule_of
from tests.support.mailbox import body_of, files_of, pictures_of
from tests.support.notebooks import markdown
from tests.support.server import eventually

CHARTS = [
    "import altair as alt, pandas as pd, plotly.express as px\n"
    "from bokeh.models import CustomJS\n"
    "from bokeh.plotting import figure, output_notebook, show\n"
    "rows = pd.DataFrame({'a': [1, 2, 3]})\n"
    "px.bar(rows, y='a').show()\n"
    "px.bar(rows, y='a').show(renderer='notebook_connected')\n"
    "px.scatter(x=range(1500), y=range(1500)).show()",
    "display(chart := alt.Chart(rows).mark_point().encode(x='a'))\n"
    "alt.renderers.enable('mimetype')\n"
    "chart",
    "output_notebook()\n"
    "plot = figure(height=200)\n"
    "plot.line([1, 2], [3, 4])\n"
    "plot.js_on_change('inner_width', CustomJS(code='window.ran = true'))\n"
    "show(plot)",
    markdown("```mermaid\ngraph LR\n  load --> show\n```"),
]


@pytest.fixture
def offline(browser):
    """A page that can reach nothing, and fails the test if it tries."""
    context = browser.new_context(offline=True)
    page, wanted = context.new_page(), []
    page.on(
        "request", lambda request: request.url.startswith("http") and wanted.append(request.url)
    )
    yield page
    context.close()
    assert wanted == []


def expect_the_charts(page):
    expect(page.locator(".barlayer .point")).to_have_count(6)
    expect(page.locator(".ja-chart .mark-symbol path")).to_have_count(6)
    expect(page.locator(".bk-Canvas canvas").first).to_be_visible()
    expect(page.locator(".ja-chart .node")).to_have_text(["load", "show"])
    expect(page.locator(".ja-note, .no-webgl")).to_have_count(0)


def test_the_weekly_kpis_are_scheduled_and_mailed_through_the_panel(lab, server, mailbox, offline):
    shutil.copytree(ROOT / "notebooks", server.root, dirs_exist_ok=True)
    lab.open("reports/kpis.ipynb").schedule_button().click()
    panel = lab.panel
    field(panel, "Title").fill("Weekly KPIs")
    field(panel, "When").select_option("Every week")
    panel.get_by_text("Notifications").click()
    button(panel, "New channel").click()
    add_mail_channel(panel, mailbox.port)
    field(panel, "Message").select_option("The report")
    field(panel, "Scheduled").check()
    field(panel, "To").fill("finance@example.org")
    field(panel, "Subject").fill("KPIs for ${scheduledDate}: ${outputs.revenue}")
    panel.get_by_role("group", name="Attach").get_by_label("PDF").check()
    field(panel, "Attach files from output_dir").fill("*.csv")
    button(panel, "Preview").click()
    preview = region(panel, "Preview of the message")
    expect(preview.frame_locator("iframe").get_by_role("heading").first).to_have_text("Weekly KPIs")
    field(panel, "Message").scroll_into_view_if_needed()
    lab.photograph("notification")
    assert lab.serious_faults() == []
    button(panel, "Create").click()
    expect(button(panel, "Create")).to_have_count(0)

    (made,) = server.call("list")["automations"]
    assert rule_of(server, made["key"])["action"]["formats"] == ["pdf"]
    server.set_clock(made["nextDueAtMs"])
    server.call("due")
    (mail,) = eventually(lambda: mailbox.mails, seconds=180)
    (run,) = server.history(made["key"])
    day = mail["Subject"].split()[2].strip(":")
    assert (run["cause"], run["warningCount"]) == ("schedule", 0)
    assert mail["Subject"] == f"KPIs for {day}: {run['outputs']['revenue']}"
    assert mailbox.envelopes == [["finance@example.org"]]

    files, html = files_of(mail), body_of(mail)
    assert mail.get_content_type() == "multipart/mixed"
    assert [*files] == [f"Weekly KPIs {day}.pdf", f"Weekly KPIs {day} products.csv"]
    assert (len(html.encode()) < 100_000, len(bytes(mail.get_payload(0))) < 10**6) == (True, True)
    text = "".join(
        p.get_textpage().get_text_range()
        for p in pypdfium2.PdfDocument(files[f"Weekly KPIs {day}.pdf"])
    )
    assert all(each in text for each in ("Revenue by product", "Units sold this week", "Kettle"))

    for name, content in pictures_of(mail).items():
        html = html.replace(f"cid:{name}", f"data:image/png;base64,{b64encode(content).decode()}")
    offline.set_viewport_size({"width": 375, "height": 800})
    offline.set_content(html)
    widths = offline.locator("img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert [width > 500 for width in widths] == [
        False,
        False,
        True,
        True,
        True,
    ]  # Two are formulas.
    assert min(widths) > 0
    assert offline.evaluate("document.documentElement.scrollWidth") == 375
    expect(offline.get_by_role("cell", name="+33.3%")).not_to_have_css(
        "background-color", "rgba(0, 0, 0, 0)"
    )
    for unseen in ("import", "remove-cell", "<Axes", str(server.root), server.url):
        assert unseen not in offline.locator("body").inner_text()


def test_charts_formulas_and_links_work_in_the_pane_and_in_the_file(desk, server, offline):
    server.notebook("1", path="sub/other.ipynb")
    prose = f"$\\sum_i x_i$ [Other](other.ipynb) [Site]({server.url}api) [End](#The-end)"
    server.notebook(markdown(prose), *CHARTS, markdown("## The end"), path="sub/charts.ipynb")
    server.apply("charts", path="sub/charts.ipynb", formats=["report"])
    run = server.run("charts")
    assert (run["status"], run["warningCount"]) == ("succeeded", 0)

    offline.goto((server.root / run["formatPaths"]["report"]).as_uri())
    expect_the_charts(offline)
    expect(offline.locator("math")).to_be_visible()

    panel = desk.dashboard()
    button(panel, "charts").click()
    pane = panel.frame_locator("iframe")
    expect_the_charts(pane)
    desk.photograph("charts")
    assert pane.locator("body").evaluate("() => [window.ran, origin]") == [None, "null"]
    pane.get_by_role("link", name="End").click()
    expect(pane.get_by_role("heading", name="The end")).to_be_in_viewport()
    with desk.page.context.expect_page() as opened:
        pane.get_by_role("link", name="Site").click()
    opened.value.wait_for_url(f"{server.url}api")
    assert opened.value.evaluate("window.opener") is None
    opened.value.close()
    pane.get_by_role("link", name="Other").press("Enter")
    desk.page.wait_for_function(
        "jupyterapp.shell.currentWidget.context?.path === 'sub/other.ipynb'"
    )
