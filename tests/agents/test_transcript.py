"""A model's answer, as the HTML export and `get_result` show it."""

import json

import mistune
import pytest
from bs4 import BeautifulSoup

from jupyter_automation.reports import prose
from jupyter_automation.reports.page import page_of
from tests.support import answers
from tests.support.answers import conversation
from tests.support.notebooks import markdown


async def result_of(rig, notebook):
    (rig.root / "out.ipynb").write_text(json.dumps(notebook))
    await rig.apply()
    await rig.finish(worker := await rig.start(), output_path="out.ipynb")
    return await rig.call("get_result", key="job", occurrenceId=worker.job["occurrence_id"])


@pytest.fixture(params=["export", "get_result"])
def show(request, rig):
    async def as_page(*texts):
        notebook = conversation(*texts)
        if request.param == "export":
            page = page_of(notebook, {"title": "", "date": "2027-01-04"}, "", runs_scripts=True)
            return BeautifulSoup(page.as_html(), "html.parser").main
        parts = (await result_of(rig, notebook))["parts"]
        return BeautifulSoup("".join(part["content"] for part in parts), "html.parser")

    return as_page


async def test_code_and_prices_show_as_written(show):
    page = await show(answers.PLAIN)
    assert [block.text.strip() for block in page("pre")] == answers.CODE
    assert all(each in page.text for each in [*answers.PRICES, *answers.SPANS, "$3 to $4"])
    assert [each["alttext"] for each in page("math")] == ["x^2< y"]


def test_prices_are_no_formulas_to_jupyterlab():
    html = "".join(mistune.html(cell.source) for cell in conversation(answers.PLAIN).cells)
    page = BeautifulSoup(html, "html.parser")
    # MathJax looks for a pair of dollars in one run of text, outside code.
    texts = [text for text in page(string=True) if not text.find_parent(["pre", "code"])]
    assert [text.split("$")[1] for text in texts if text.count("$") > 1] == ["x^2< y"]


async def test_the_plain_text_of_a_result_has_plain_prices(rig):
    (part,) = (await result_of(rig, conversation(answers.PRICES[0])))["parts"]
    assert part["text"].endswith(answers.PRICES[0])


async def test_nothing_that_a_model_writes_is_loaded(show):
    page = await show(*(texts := answers.misled("http://127.0.0.1:1/x")))
    assert len(page("h3")) == len(texts)
    assert page.select("img, style, script, .mermaid, .language-mermaid") == []


def test_ordinary_code_stays_in_its_cell_as_it_is():
    text = "Use `a<b`:\n\n- So:\n  ```python\n  if a<b:\n      x = '$1 $2'\n  ```\n\nDone.\n"
    assert [cell.source for cell in conversation(text).cells] == [f"### Model\n\n{text}"]


def test_a_secret_is_masked_wherever_escaping_would_respell_it(monkeypatch):
    monkeypatch.setenv("TOKEN", "sk-12$34")
    (cell,) = conversation("sk-12$34 `<a href=sk-12$34>`", secrets=["TOKEN"]).cells
    assert (cell.source.count("secret"), "sk" in cell.source) == (2, False)


async def test_a_result_renders_neither_images_nor_what_it_leaves_out(rig, monkeypatch):
    rendered, render = [], prose.to_html
    monkeypatch.setattr(prose, "to_html", lambda text: rendered.append(text) or render(text))
    addresses = [f"data:image/png;base64,{letter * 10**6}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    cells = [markdown(f"![chart]({each})") for each in addresses]
    result = await result_of(rig, {"cells": [*cells, markdown("# End")]})

    images = [f'<p><img src="{each}" alt="chart" /></p>\n' for each in addresses[:4]]
    is_whole = [part["content"] for part in result["parts"]] == [*images, "<h1>End</h1>\n"]
    assert (is_whole, result["truncated"], sum(map(len, rendered)) < 1000) == (True, True, True)


async def test_markdown_too_long_to_render_is_shown_as_text(rig):
    (part,) = (await result_of(rig, {"cells": [markdown("*a* " * 200_000)]}))["parts"]
    assert (part["kind"], len(part["content"])) == ("text", 800_000)
