"""The pages that a new user reads first, followed in a copy of the example workspace."""

import re
import shutil

import pytest

import jupyter_automation as ja
from tests.support.manual import DOCS, examples, follow
from tests.support.notebooks import parameters, printed


@pytest.fixture(autouse=True)
def example_workspace(here):
    shutil.copytree(DOCS.parent / "notebooks", here.root, dirs_exist_ok=True)


def test_the_readme():
    (source,) = examples("../README", "python")
    exec(source, variables := {})
    assert [each.status for each in variables["sales"].occurrences()] == ["succeeded"]
    variables["sales"].remove()
    ja.connect().purge("reports.sales")


def test_notebooks(here):
    declared, inside = examples("notebooks", "python")[0], examples("runs", "python")[0]
    here.notebook(parameters(declared), inside, "print(region, top_n, repr(day))", path="it.ipynb")
    with pytest.raises(ja.AutomationError, match="region"):
        ja.schedule("it.ipynb")
    counted = ja.schedule("it.ipynb", inputs={"region": "west", "day": "2027-01-05"})
    counted.checkpoint({"runs": 29})
    ended = counted.run().wait()
    assert printed(here.root / ended.output_path) == "west 2 datetime.date(2027, 1, 5)\n"
    assert (ended.outputs, counted.get_state()) == ({"rows": 140}, {"runs": 30})
    assert counted.get().effective_status == "paused"


def test_getting_started(here, cli):
    variables, (again, ran) = follow(
        "getting-started", cli, ["pip install '.[all]'", "jupyter lab"]
    )
    assert "reports.sales" in again
    assert [each.status for each in variables["sales"].occurrences()] == ["succeeded"] * 2
    assert "succeeded" in ran
    (report,) = here.root.glob("automations/runs/reports-sales-*/latest.report.html")
    assert "Sales report" in report.read_text()


def test_the_line_that_lists_text_files_as_files_leaves_text_notebooks_running(here, make_server):
    def listed_as(server):
        (server.root / "text.py").write_text("# %%\nprint(6 * 7)\n")
        (server.root / "notes.md").write_text("# Notes\n")
        files = server.http.get(f"{server.url}api/contents").json()["content"]
        return {each["type"] for each in files if each["name"] in ("text.py", "notes.md")}

    (line,) = (each for each in examples("getting-started", "python") if "server_config" in each)
    server = make_server(config=line).start()
    assert (listed_as(here), listed_as(server)) == ({"notebook"}, {"file"})
    server.apply(path="text.py")
    assert printed(server.root / server.run()["outputPath"]) == "42\n"


def test_declarations(here, cli):
    _, (_, previewed, _, exported, _) = follow("declarations", cli)
    assert "Monday through Friday" in previewed
    assert exported == (here.root / "schedules" / "sales.daily.yaml").read_text()


def test_python(cli):
    variables, _ = follow("python", cli)
    assert variables["occurrence"].detail.inputs == {"top_n": 5}
    assert variables["occurrence"].status == "succeeded"
    assert variables["sales"].get().effective_status == "paused"


def test_cli(cli):
    follow("cli", cli)
    assert ja.automation("sales.often").get().effective_status == "removed"
    assert [each.status for each in ja.automation("sales.often").occurrences()] == ["succeeded"]


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    pages, linked = [*DOCS.parent.glob("*.md"), *DOCS.glob("*.md")], set()
    for page in pages:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            linked.add(target := (page.parent / path).resolve() if path else page)
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)
    assert linked >= set(DOCS.glob("*.md"))
