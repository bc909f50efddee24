"""Notebooks as pages, with no kernel and no browser."""

import json

import pytest
from bs4 import BeautifulSoup

from jupyter_automation.reports.keepsakes import add_keepsakes
from jupyter_automation.reports.mail import Mail
from jupyter_automation.reports.page import page_of
from tests.support.notebooks import code, markdown

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB"  # As far as its size.


def showing(*bundles, tags=()):
    outputs = [{"output_type": "display_data", "data": each, "metadata": {}} for each in bundles]
    return code("the_code", *tags) | {"outputs": outputs}


def drawn(*cells, root="/srv/work", metadata=None, **options):
    notebook = {"cells": list(cells), "metadata": metadata or {}}
    heading = {"title": "<Sales>", "date": "2027-01-04"}
    page = page_of(notebook, heading, root, **{"is_for_readers": True, **options})
    page.tree = BeautifulSoup(page.body, "html.parser")
    return page


def test_a_title_is_the_notebooks_own_or_else_the_automations():
    assert drawn(markdown("# Own\ntext")).tree.get_text().split() == [
        "Own4",
        "January",
        "2027",
        "text",
    ]
    assert drawn(markdown("text")).tree.h1.text == "<Sales>"


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$a_1 * b_2 * c$ and $ x $", ["a_1 * b_2 * c", "x"]),
        ("$$\na\n- b\n$$", ["a\n- b"]),
        (r"\\(x^2\\) \[y_1 = 2\]", ["x^2", "y_1 = 2"]),
        ("\\begin{align}a &= 1\\end{align}", ["\\begin{align}a &= 1\\end{align}"]),
        ("| a |\n|---|\n| $|x|$ |", ["|x|"]),
        ("$2x$, $3$ and $1 + 1$", ["2x", "3", "1 + 1"]),
        ("From $120 to $310, or $5 in US$", []),
        (r"\$a\$ and \[1\] \(so\)", []),
        ("`$a$`\n\n```sh\necho $a $b\n```\n\n    $c$", []),
        ("[a](https://example.org/$a$b)", []),
        ("$a\n\nb$", []),
    ],
)
def test_what_is_a_formula(text, formulas):
    page = drawn(markdown(text))
    assert [each["alttext"] for each in page.tree("math")] == formulas
    assert (page.warnings, page.drawing.renderers) == ([], {"math"} if formulas else set())
    if not formulas:
        assert page.body.count("$") == text.count("$")


def test_a_formula_is_text_and_loads_nothing():
    page = drawn(markdown(r"$\text{<img src=x>} \href{http://a}{b} \style{background:url(a)}{c}$"))
    assert page.tree.select("math img, [href], math [style]") == []


def test_formulas_and_json_are_no_addresses():
    page = drawn(
        showing(
            {"text/latex": "$\\displaystyle x^2$", "text/plain": "<Math object>"},
            {"application/json": {"a": "é"}, "text/plain": "<JSON object>"},
            {"text/html": "<td>$y_1$</td><td>$1</td><td>$2</td>"},
        )
    )
    assert (len(page.tree("math")), json.loads(page.tree.pre.text)) == (2, {"a": "é"})


def test_readers_see_no_code_stderr_traceback_path_or_leftover():
    cell = showing(
        {"text/plain": "[<matplotlib.lines.Line2D at 0x7f00>]"},
        {"text/plain": "array([<Axes: >, <Axes: >], dtype=object)"},
        {"text/plain": "PosixPath('/srv/work/out/a.csv')"},
        {"text/html": "<b>https://example.org/srv/work/a /srv/workshop</b>"},
    )
    cell["outputs"] += [
        {"output_type": "stream", "name": "stderr", "text": "a warning"},
        {"output_type": "error", "ename": "E", "evalue": "v", "traceback": ["\x1b[31ma trace"]},
    ]
    shown = [each.text for each in drawn(cell).tree.select("pre, b")]
    assert shown == ["PosixPath('out/a.csv')", "https://example.org/srv/work/a /srv/workshop"]
    whole = drawn(cell, is_for_readers=False).tree.text
    assert all(each in whole for each in ("the_code", "a warning", "\na trace", "/srv/work/out"))


@pytest.mark.parametrize(
    ("tag", "left"),
    [("remove-cell", []), ("remove_input", ["shown"]), ("remove-output", ["the_code"])],
)
def test_tags_hold(tag, left):
    page = drawn(showing({"text/plain": "shown"}, tags=[tag]), is_for_readers=False)
    assert [each.text.strip() for each in page.tree("pre")] == left


def test_an_output_cannot_swallow_the_next():
    page = drawn(showing({"text/html": "<div><table><tr><td>a"}, {"text/html": "<i>b</i>"}))
    assert page.tree.i.find_parent("table") is None


def test_images_come_along_but_only_from_the_workspace(tmp_path):
    (root := tmp_path / "work/sub").mkdir(parents=True)
    for file in (root / "my logo.png", root.parent / "up.png", tmp_path / "outside.png"):
        file.write_bytes(file.stem.encode())
    (root / "link.png").symlink_to(tmp_path / "outside.png")
    pasted = markdown("![](attachment:a.png)") | {"attachments": {"a.png": {"image/png": "YQ=="}}}
    cells = [
        markdown(
            "[x](x.py) ![a](my%20logo.png) ![b][b]"
            " ![](link.png) ![](../../outside.png)\n\n[b]: ../up.png"
        ),
        showing({"text/html": "<img src='my logo.png?1'>"}),
        pasted,
    ]
    add_keepsakes(notebook := {"cells": cells, "metadata": {}}, root.parent, "sub/job.ipynb")
    page = drawn(*cells, metadata=notebook["metadata"])
    data = [each["src"].removeprefix("data:image/png;base64,") for each in page.tree("img")]
    assert data == ["bXkgbG9nbw==", "dXA=", "bXkgbG9nbw==", "YQ=="]
    assert [each.split()[4] for each in page.warnings] == ["link.png", "outside.png"]


@pytest.mark.parametrize(
    ("bundle", "cause"),
    [
        ({"text/markdown": "![](https://example.org/a.png)"}, "from example.org"),
        ({"text/markdown": "$\\unheard{x}$"}, "typeset"),
        ({"text/html": "<iframe src='https://example.org'></iframe>"}, "embedded page"),
        ({"text/html": "<b>a</b><script src='https://example.org/a.js'></script>"}, "network"),
        ({"application/javascript": "draw()"}, "its own script"),
        ({"application/x.new": "", "text/plain": "<a.B object>"}, "application/x.new"),
        ({"application/vnd.plotly.v1+json": {"data": [{"type": "choropleth"}]}}, "a map"),
        ({"application/vnd.plotly.v1+json": []}, "not well formed"),
        ({"application/vnd.vegalite.v5+json": {"data": {"url": "a.csv"}}}, "or data"),
        ({"application/vnd.jupyter.widget-view+json": {"model_id": "gone"}}, "live kernel"),
    ],
)
def test_what_cannot_be_drawn_leaves_a_note_and_a_warning(bundle, cause):
    page = drawn(code("", "injected-parameters"), markdown("a"), showing(bundle))
    (warning,) = page.warnings
    assert (warning[:8], cause in warning, cause in page.tree.text) == ("Cell 2: ", True, True)


def test_a_charts_text_stays_text():
    figure = {"data": [], "layout": {"title": {"text": "'></figure><script>&amp;"}}}
    page = drawn(showing({"application/vnd.plotly.v1+json": figure}))
    assert (json.loads(page.tree.figure["data-chart"]), page.tree.script) == (figure, None)


def mail_of(*cells):
    return Mail(drawn(*cells)).files(None)


def test_a_mail_has_its_styles_inline_and_nothing_that_runs():
    html = "<style>#a { color: red }</style><b id=a onclick='x()'>b</b><script>x()</script>"
    tree = BeautifulSoup(mail_of(showing({"text/html": html}))["mail"], "html.parser")
    assert (tree.b.attrs, tree.select("style, script")) == ({"style": "color:red"}, [])


@pytest.mark.parametrize(
    "cells",
    [
        [showing({"text/html": f"<table>{'<tr><td>a</td><td>b</td></tr>' * 1500}</table>"})],
        [showing({"text/plain": "line\n" * 30_000})],
        [markdown("é" * 3000)] * 30,
    ],
    ids=["table", "text", "prose"],
)
def test_a_long_mail_is_shortened_and_says_so(cells):
    html = mail_of(markdown("Start"), *cells, markdown("End"))["partial_mail"]
    assert (len(html) < 100_000, b"Start" in html, b"attached report" in html) == (True,) * 3
    assert (b"End" in html) == (len(cells) == 1)


def test_a_mail_that_can_hold_no_pictures_names_them():
    html = mail_of(showing({"image/png": PIXEL}), markdown("$x^2$"))["partial_mail"].decode()
    assert ("<img" in html, "x^2</code>" in html, "attached report" in html) == (False, True, True)
