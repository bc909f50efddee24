"""A model's answer, as JupyterLab shows it."""

import json

from playwright.sync_api import expect

from tests.support import answers


def test_an_answer_shows_as_written_and_loads_nothing(lab, server):
    requested = []
    lab.page.on("request", lambda request: requested.append(request.url))
    texts = [answers.PLAIN, *answers.misled(f"{server.url}bait"), "The end."]
    notebook = answers.conversation(*texts)
    (server.root / "answer.ipynb").write_text(json.dumps(notebook))
    lab.open().page.set_viewport_size({"width": 1000, "height": 16_000})  # So that all are drawn.
    lab.command("docmanager:open", path="answer.ipynb", kernelPreference={"shouldStart": False})

    cells = lab.page.locator(".jp-Notebook .jp-RenderedMarkdown")
    expect(cells.locator("h3")).to_have_count(len(texts))
    expect(cells.last).to_contain_text("The end.")
    expect(cells.first.locator("mjx-container")).to_have_count(1)
    for each in [*answers.PRICES, *answers.SPANS]:
        expect(cells.first).to_contain_text(each)
    assert [each.strip() for each in cells.locator("pre").all_inner_texts()[:3]] == answers.CODE
    expect(cells.locator("img, style, script, .jp-RenderedMermaid")).to_have_count(0)
    assert [each for each in requested if "bait" in each] == []
