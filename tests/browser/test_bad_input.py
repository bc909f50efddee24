"""Users' text stays text, and a run's HTML stays away from Jupyter."""

from playwright.sync_api import expect

from tests.browser.lab import button, field
from tests.support.notebooks import cron, markdown, parameters

MARKUP = "<img src=x class=markup onerror='window.ran=1'> $a$"


def test_text_stays_text(desk, server):
    server.notebook(
        parameters(f"note: str = ''  # {MARKUP}"),
        "import jupyter_automation as ja\nja.current().record('said', note)\nprint(note)",
        f"raise ValueError(note)  # {MARKUP}",
    )
    server.apply("text", cron("0 9 * * *"), title=MARKUP, inputs={"note": MARKUP})
    server.run("text")
    panel = desk.dashboard()

    def expect_as_text(*places):
        for place in places:
            expect(place).to_contain_text(MARKUP)
        expect(desk.page.locator(".markup")).to_have_count(0)

    expect_as_text(panel.locator(".ja-name"), panel.locator(".ja-last"))
    button(panel, "Upcoming").click()
    expect_as_text(panel.get_by_role("listitem").first)
    button(panel, MARKUP).first.click()
    expect(panel.locator("pre")).to_have_count(2)
    expect(panel.locator("dd")).to_have_count(2)
    panel.get_by_text("Output so far").click()
    expect_as_text(
        panel.get_by_role("heading", level=2),
        panel.get_by_role("alert"),
        *panel.locator("pre, dd").all(),
        panel.frame_locator("iframe").locator("pre"),
    )
    button(panel, "Edit").click()
    expect_as_text(panel.locator(".ja-field", has=field(desk.page, "note str")))
    field(panel, "Title").fill("Plain")
    button(panel, "Review changes").click()
    expect_as_text(panel.locator(".ja-removed"))
    assert desk.page.evaluate("window.ran") is None


def test_html_output_has_no_script_origin_or_network(desk, server):
    address = f"{server.url}api/status?from=output"
    html = (
        "<b>Shown</b><script>document.body.append('Script ran')</script>"
        f"<img src='{address}' onerror=\"document.body.append('Handler ran')\">"
        f"<link rel=stylesheet href='{address}'><iframe src='{address}'></iframe>"
        f"<meta http-equiv=refresh content='0; url={address}'>"
        f"<style>body {{ background: url('{address}') }}</style>"
    )
    server.notebook(f"from IPython.display import HTML\nHTML({html!r})", markdown(html))
    server.apply("html")
    server.run("html")
    answered = []
    desk.page.on("response", lambda response: answered.append(response.url))
    panel = desk.dashboard()
    button(panel, "html").click()
    expect(panel.frame_locator("iframe").locator("b")).to_have_text(["Shown", "Shown"])

    frame = panel.locator("iframe").element_handle().content_frame()
    frame.wait_for_load_state("load")
    assert frame.locator(".ja-note").count() == 4  # Of each image and each page.
    frame.locator(".ja-note").evaluate_all("notes => notes.forEach(note => note.remove())")
    assert frame.locator("body").inner_text().split() == ["Shown", "Shown"]
    assert frame.evaluate("window.origin") == "null"
    assert (
        frame.evaluate("() => { try { parent.document } catch (e) { return e.name } }")
        == "SecurityError"
    )
    assert address not in answered
