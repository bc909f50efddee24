"""Two runs side by side, in the panel and in a widget."""

from playwright.sync_api import expect

from tests.browser.lab import button, field, region
from tests.support.manifests import starting, step, write_workflow
from tests.support.notebooks import markdown, parameters


def places(comparison):
    frames = comparison.locator("iframe")
    expect(frames).to_have_count(2)
    return [frame.bounding_box() for frame in frames.all()]


def shown_in(comparison, side):
    return region(comparison, f"{side}’s result").locator("iframe").content_frame.locator("body")


def test_from_a_failure_to_what_differs_and_both_results(desk, server):
    (helper := server.root / "rates.py").write_text("def rate():\n    return 2\n")
    server.notebook(
        markdown("# Shares"),
        parameters("n = 12"),
        "from rates import rate\nprint('Total', n)",
        "print('Share', n // rate())",
        path="shares.ipynb",
    )
    server.apply("shares", path="shares.ipynb")
    first = server.run("shares", inputs={"n": 30})
    server.run("shares")
    helper.write_text("def rate():\n    return 0  # <b>none</b>\n")
    server.run("shares")
    panel = desk.dashboard()
    button(panel, "shares").click()
    detail = region(panel, "Selected occurrence")
    expect(detail).to_contain_text("rates.py was edited")
    desk.photograph("what-changed")

    button(detail, "Compare").click()
    comparison = region(panel, "Comparison")
    differences = region(comparison, "Differences")
    expect(differences.locator(".ja-added")).to_have_text("+    return 0  # <b>none</b>")
    expect(differences).to_contain_text("code cells, packages and recorded outputs are the same")
    expect(shown_in(comparison, "Other run")).to_contain_text("Share 6")

    field(comparison, "Compare with").select_option(first["occurrenceId"])
    expect(differences).to_contain_text("input n 30 → (none)")
    expect(shown_in(comparison, "Other run")).to_contain_text("Share 15")
    expect(shown_in(comparison, "This run")).to_contain_text("Total 12")
    comparison.get_by_text("Each cell’s time").click()
    expect(comparison.get_by_role("row")).to_contain_text(["Cell", "n = 12", "from rates", "print"])
    left, right = places(comparison)
    assert (left["y"] == right["y"], left["x"] < right["x"]) == (True, True)
    desk.resize(600)
    above, below = places(comparison)
    assert (above["x"] == below["x"], above["y"] < below["y"]) == (True, True)
    desk.check_looks("compare")

    button(comparison, "History").click()
    expect(button(detail, "Compare")).to_be_focused()


def test_a_workflows_steps_in_a_widget(lab, server):
    server.notebook("print('Loaded')", path="load.ipynb")
    server.notebook(parameters("n = 1"), "print('Sum', n)", path="sum.ipynb")
    summing = step("sum", "load", notebook="sum.ipynb", inputs={"n": "${inputs.n}"})
    steps = step("load", notebook="load.ipynb"), summing
    path = write_workflow(server.root, *steps, inputs={"n": {"type": "integer"}})
    server.call("publish_workflow", path=path)
    server.call("apply", definition=starting("sums", inputs={"n": 1}))
    server.run("sums")
    server.run("sums", inputs={"n": 2})
    widget = lab.widgets(
        "import jupyter_automation as ja, jupyter_automation.widgets as w\nw.Occurrences('sums')",
        "ja.occurrences('sums')[0].compare()",
    )
    button(widget, "Compare").click()
    expect(region(widget, "Differences")).to_contain_text("step sum: input n 1 → 2")
    expect(shown_in(widget, "This run")).to_contain_text("Sum 2")
    field(widget, "Step").select_option("load")
    expect(shown_in(widget, "Other run")).to_contain_text("Loaded")
    lab.photograph("compare-widget")

    frames = lab.page.locator(".jp-RenderedHTML iframe")
    frames.last.scroll_into_view_if_needed()
    expect(frames.first.content_frame.locator("body")).to_contain_text("Sum 1")
    expect(frames.last.content_frame.locator("body")).to_contain_text("Sum 2")
    lab.photograph("compare-python")
