"""Comparing two runs from Python, the shell and an agent."""

from html import unescape

import pytest

import jupyter_automation as ja
from tests.support.notebooks import parameters

MARKUP = "<img src=x>"


@pytest.fixture(scope="module", autouse=True)
def runs(server):
    helper = server.root / "rates.py"
    helper.write_text("rate = 2\n")
    server.notebook(parameters("label = ''"), "from rates import rate\nprint('Share', 12 // rate)")
    server.apply()
    good = server.run()
    helper.write_text(f"rate = 0  # {MARKUP}\x1b[2J\n")
    return good, server.run(inputs={"label": MARKUP})


def test_in_python(here):
    bad, good = ja.automation("job").occurrences()
    found = bad.compare()
    assert found.modules == bad.compare(good).modules == bad.compare(good.occurrence_id).modules
    assert found.to_pandas()[["aspect", "name"]].values.tolist() == [
        ["inputs", "label"],
        ["modules", "rates.py"],
    ]
    assert f"    +rate = 0  # {MARKUP}[2J\n" in repr(found)
    assert "rates.py was edited" in repr(bad.refresh())
    page = found._repr_html_()
    assert ("<img" in page, "&lt;img src=x&gt;" in page, page.count("<iframe")) == (False, True, 2)
    left, right = unescape(found.results()._repr_html_()).split("This run")
    assert ("Share 6" in left, "ZeroDivisionError" in right) == (True, True)
    with pytest.raises(ja.AutomationError, match="no success before"):
        good.compare()


def test_a_result_that_has_gone_is_said_to_have(here):
    bad, good = ja.automation("job").occurrences()
    good.file().rename(aside := here.home / "aside")
    try:
        page = bad.compare()._repr_html_()
    finally:
        aside.rename(good.file())
    assert (page.count("<iframe"), "has gone" in page) == (1, True)


def test_in_the_shell(here, cli, runs):
    good, bad = (each["occurrenceId"] for each in runs)
    printed = cli("compare", "job").stdout
    assert "rates.py was edited\n    @@ -1 +1 @@\n    -rate = 2\n" in printed
    assert "The kernel, code cells, packages and recorded outputs are the same." in printed
    turned = cli("compare", "job", good[-8:], "latest", "--json")["data"]
    assert (turned["other"]["occurrenceId"], turned["inputs"][0]["change"]) == (bad, "removed")
    assert "same occurrence" in cli("compare", "job", "latest", bad, exits=2).stderr


def test_an_agent_may_compare(server, runs):
    params = {"key": "job", "occurrenceId": runs[1]["occurrenceId"]}
    reply = server.http.post("agent/call", json={"action": "compare", "params": params}).json()
    assert reply["data"] == server.call("compare", **params)
