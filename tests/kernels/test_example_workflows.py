"""Two pipelines as a team would write them, on real kernels."""

import sqlite3
from contextlib import closing

from jupyter_automation.engine import retention
from tests.support.flows import items_of, retry, statuses
from tests.support.manifests import following, on, steps_of
from tests.support.notebooks import parameters, printed

RUN = "import jupyter_automation as ja\nrun = ja.current()\n"
REGIONS = """
schemaVersion: "1.0"
workflow:
  steps:
    - {id: list, notebook: list.ipynb}
    - id: region
      notebook: kpi.ipynb
      needs: [list]
      forEach: ${steps.list.outputs.regions}
      inputs: {region: "${item}"}
    - id: total
      notebook: total.ipynb
      needs: [region]
      inputs: {means: "${steps.region.outputs.mean}"}
"""
DRIFT = """
schemaVersion: "1.0"
workflow:
  inputs:
    file: {type: string}
  steps:
    - {id: validate, notebook: validate.ipynb, inputs: &file {file: "${inputs.file}"}}
    - {id: score, notebook: score.ipynb, needs: validate, inputs: *file}
    - {id: retrain, notebook: retrain.ipynb, needs: score, if: steps.score.outputs.drift > 0.3}
    - id: publish
      notebook: publish.ipynb
      needs: retrain
      runIf: none_failed
      inputs: {model: "${steps.retrain.outputs.model}"}
    - {id: tidy, notebook: tidy.ipynb, needs: publish, runIf: all_ended, inputs: *file}
"""


async def test_twelve_regions_of_which_one_fails_and_is_repaired_alone(live):
    query = (
        "import sqlite3\nrows = lambda *a: [r[0] for r in sqlite3.connect('s.db').execute(*a)]\n"
    )
    live.notebook(
        f"{RUN}{query}run.record('regions', rows('SELECT region FROM sales'))", path="ml/list.ipynb"
    )
    kpi = (
        f"{RUN}{query}print(region, file=open('starts.log', 'a'))\n"
        "(sold,) = rows('SELECT sold FROM sales WHERE region = ?', [region])\n"
    )
    live.notebook(
        parameters("region: str"), f"{kpi}run.record('mean', 100 // sold)", path="ml/kpi.ipynb"
    )
    live.notebook(
        parameters("means: list"), f"{RUN}run.record('sum', sum(means))", path="ml/total.ipynb"
    )
    (live.root / "ml/workflow.yaml").write_text(REGIONS)
    sales = [(f"Région {n}", 0 if n == 7 else 10) for n in range(12)]
    with closing(sqlite3.connect(live.root / "ml/s.db")) as database, database:
        database.execute("CREATE TABLE sales (region, sold)")
        database.executemany("INSERT INTO sales VALUES (?, ?)", sales)
    await live.call(
        "apply", definition=following("ml/workflow.yaml", policy={"keep": {"count": 1}})
    )

    failed = await live.run()
    assert failed["summary"].startswith("Step region: Item Région 7: cell 2: ZeroDivisionError")
    assert steps_of(failed)["region"]["itemCounts"] == {"succeeded": 11, "failed": 1}
    (item,) = await items_of(live, failed, "region", status="failed")
    assert (item["inputs"], "ZeroDivision" in item["traceback"]) == ({"region": "Région 7"}, True)
    place = {"key": "job", "occurrenceId": failed["occurrenceId"], "step": "region", "item": 7}
    assert (await live.call("locate_output", path=item["outputPath"])).items() >= place.items()
    assert "100 // sold" in (await live.call("get_result", **place))["failingSource"]
    source = await live.call("get_source", **place)
    assert (source["path"], source["failingCell"]) == ("ml/kpi.ipynb", 2)

    mended = f"{kpi}run.record('mean', sold and 100 // sold)"
    live.notebook(parameters("region: str"), mended, path="ml/kpi.ipynb")
    await retry(live, failed)
    done = await live.ended(failed)
    assert (done["status"], done["outputs"]["total.sum"]) == ("succeeded", 110)
    started = (live.root / "ml/starts.log").read_text().splitlines()
    assert sorted(started) == sorted([*dict(sales), "Région 7"])

    with closing(sqlite3.connect(live.root / "ml/s.db")) as database, database:
        database.execute("DELETE FROM sales WHERE region <> 'Région 0'")
    await live.run()
    await retention.prune(live.context, "job")
    (left,) = live.root.glob("automations/runs/*/region/*")
    assert sorted(each.name[:6] for each in left.iterdir()) == ["2027-0", "latest"]


async def test_a_file_arrives_and_the_model_is_retrained_only_if_it_has_drifted(live):
    file = parameters("file: str")
    live.notebook(file, "float(open(file).read())", path="ml/validate.ipynb")
    live.notebook(
        file, f"{RUN}run.record('drift', float(open(file).read()))", path="ml/score.ipynb"
    )
    live.notebook(f"{RUN}run.record('model', 'new')", path="ml/retrain.ipynb")
    live.notebook(parameters("model = 'old'"), "print(model)", path="ml/publish.ipynb")
    live.notebook(file, "import os\nos.remove(file)", path="ml/tidy.ipynb")
    (live.root / "ml/workflow.yaml").write_text(DRIFT)
    trigger = on("file.changed", glob="*.csv", settle="1s")
    declared = following("ml/workflow.yaml", trigger=trigger, eventInputs={"file": "absolutePath"})
    await live.call("apply", definition=declared)

    async def land(content):
        (live.root / f"{content}.csv").write_text(content)
        for _ in range(2):
            await live.tick(60_000)
        return await live.ended((await live.history())[-1])

    calm, drifted, broken = [await land(content) for content in ("0.1", "0.5", "oops")]
    published = [printed(live.root / steps_of(o)["publish"]["outputPath"]) for o in (calm, drifted)]
    assert (calm["status"], drifted["status"], published) == (
        "succeeded",
        "succeeded",
        ["old\n", "new\n"],
    )
    assert steps_of(calm)["retrain"]["reason"] == "condition"
    assert [*(await statuses(live, broken)).values()] == ["failed", *["skipped"] * 3, "succeeded"]
    assert (broken["status"], list(live.root.glob("*.csv"))) == ("failed", [])
