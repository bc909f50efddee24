"""A page that nobody looks at sends nothing, so that a hub can stop its server."""

from playwright.sync_api import expect

from tests.browser.lab import button, row

# Counted in the page, as they are sent: over HTTP for the panel, to the kernel for a widget.
COUNT_CALLS = """
window.calls = {panel: 0, widget: 0};
const realFetch = fetch, realSend = WebSocket.prototype.send;
window.fetch = (request, ...rest) => {
  if (String(request.url ?? request).includes("/automation/api/")) calls.panel++;
  return realFetch(request, ...rest);
};
WebSocket.prototype.send = function (data) {
  const text = typeof data === "string" ? data : new TextDecoder().decode(data);
  if (text.includes('"method":"custom"')) calls.widget++;
  return realSend.call(this, data);
};
"""
# Headless Chromium has no tab to hide.
SET_HIDDEN = """value => {
  Object.defineProperty(document, "hidden", {value, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_hidden_or_idle_page_is_silent_and_catches_up(lab, server):
    page = lab.page
    page.clock.install()
    page.add_init_script(COUNT_CALLS)
    server.notebook("1")
    widget = lab.widgets("import jupyter_automation as ja\nja.dashboard()")
    lab.schedule_button().click()
    button(lab.panel, "All automations").click()

    def calls_during(seconds):
        page.evaluate("calls = {panel: 0, widget: 0}")
        page.clock.run_for(seconds * 1000)
        return page.evaluate("calls")

    def expect_to_catch_up(key):
        server.apply(key, title=f"Made while {key}")
        page.mouse.move(len(key), 0)
        for scope in (lab.panel, widget):
            expect(row(scope, f"Made while {key}")).to_be_visible()

    expect_to_catch_up("watched")
    assert all(calls_during(20).values())

    page.evaluate(SET_HIDDEN, True)
    assert calls_during(70) == {"panel": 0, "widget": 0}
    page.evaluate(SET_HIDDEN, False)
    expect_to_catch_up("hidden")

    paused = page.get_by_text("Updates paused")
    expect(paused).to_have_count(0)
    page.clock.fast_forward("05:01")
    assert calls_during(70) == {"panel": 0, "widget": 0}
    expect(paused).to_have_count(2)
    lab.photograph("idle")
    expect_to_catch_up("idle")
    expect(paused).to_have_count(0)
