"""Comparing two real runs."""

from tests.support.manifests import calling, starting, step, write_tool, write_workflow
from tests.support.notebooks import markdown, parameters

RECORD = "import jupyter_automation as ja\nja.current().record('share', 12 // n)"


async def compare(rig, occurrence, other=None):
    return await rig.call(
        "compare",
        key="job",
        occurrenceId=occurrence["occurrenceId"],
        otherOccurrenceId=other and other["occurrenceId"],
    )


def summaries(differences):
    return [each["summary"] for each in differences]


async def test_two_notebook_runs_even_once_they_are_pruned(live):
    nap = "import time; time.sleep(0.05)"
    live.notebook(parameters("n = 1"), RECORD, nap)
    await live.apply(inputs={"n": 2}, policy={"keep": {"count": 1}})
    first = await live.run()
    live.notebook(markdown("Title"), parameters("n = 1"), "added = True", RECORD, nap)
    second = await live.run(inputs={"n": 3})
    found = await compare(live, second)

    assert found["other"]["occurrenceId"] == first["occurrenceId"]
    assert [(each["name"], each["before"], each["after"]) for each in found["inputs"]] == [
        ("n", 2, 3)
    ]
    assert summaries(found["outputs"]) == ["output share 6 → 4"]
    assert [(each["summary"], each["diff"].splitlines()[1]) for each in found["cells"]] == [
        ("cell 3 was added", "+added = True")
    ]
    assert (found["modules"], found["packages"], found["commit"]) == ([], [], None)
    assert found["notes"] == ["The kernel, workspace modules and packages are the same."]
    times = found["cellTimes"]
    assert [(t["otherCell"], t["cell"]) for t in times] == [(1, 2), (None, 3), (2, 4), (3, 5)]
    assert times[-1]["firstLine"] == nap
    assert min(times[-1]["durationMs"], times[-1]["otherDurationMs"]) >= 50
    assert summaries((await compare(live, first, second))["cells"]) == ["cell 3 was removed"]

    await live.run()
    await live.until(lambda: not (live.root / first["outputPath"]).exists())
    pruned = await compare(live, second)
    assert pruned["other"]["outputPath"] is None
    assert {**pruned, "other": 0, "occurrence": 0} == {**found, "other": 0, "occurrence": 0}


async def test_workflows_step_by_step(live):
    (live.root / "helper.py").write_text("n = 1")
    live.notebook("import helper", path="load.ipynb")
    live.notebook(parameters("n = 1"), "import helper", RECORD)
    steps = [
        step("load", notebook="load.ipynb"),
        step("share", "load", inputs={"n": 2}),
        step("last", "share", notebook="load.ipynb"),
    ]
    await live.call("publish_workflow", path=write_workflow(live.root, *steps))
    await live.call("apply", definition=starting())
    good = await live.run()
    again = await compare(live, await live.run())
    assert again["notes"] == [
        "The release, kernel, inputs, code cells, workspace modules, packages and recorded outputs "
        "are the same."
    ]

    (live.root / "helper.py").write_text("n = 22")
    live.notebook("import helper", "2", path="load.ipynb")
    steps[1]["inputs"] = {"n": 0}
    steps.append(step("new", "last", notebook="load.ipynb"))
    await live.call("publish_workflow", path=write_workflow(live.root, *steps, version="1.1.0"))
    bad = await live.run()
    found = await compare(live, bad, good)

    told = [
        "release 1.0.0 → 1.1.0",
        "step new was added",
        "step load: cell 2 was added",
        "steps load and share: helper.py was edited",
        "step share: input n 2 → 0",
    ]
    assert summaries(bad["detail"]["changes"]) == told
    assert [
        s for a in ("target", "cells", "modules", "inputs") for s in summaries(found[a])
    ] == told
    assert summaries(found["outputs"]) == ["step share: output share 6 → (none)"]
    assert found["packages"] is None
    assert found["notes"] == [
        "In the steps that both started, the packages are the same.",
        "Nothing is known of steps last and new: they did not start in both runs.",
    ]
    assert [(each["id"], each["otherStatus"], each["status"]) for each in found["steps"]] == [
        ("load", "succeeded", "succeeded"),
        ("share", "succeeded", "failed"),
        ("last", "succeeded", "skipped"),
        ("new", None, "skipped"),
    ]
    assert found["suggestedStep"] == "share"
    assert {each["step"] for each in found["cellTimes"]} == {"load", "share", "last"}


async def test_tools_and_an_automation_that_became_one(live):
    as_notebook = await live.run_cells("1")
    source = 'print(\'{"ok": true, "data": {"n": %d}}\')'
    await live.call("install_tool", path=write_tool(live.root, source % 1))
    await live.guarded("remove")
    removed = (await live.get())["activationId"]
    await live.call(
        "apply", definition=calling(live.root), recreate=True, expectedActivationId=removed
    )
    changed = await compare(live, await live.run(), as_notebook)
    assert (summaries(changed["target"]), changed["cells"]) == (["type notebook → tool"], None)

    await live.call("install_tool", path=write_tool(live.root, source % 2, revision="2"))
    found = await compare(live, await live.run())
    assert summaries(found["target"] + found["outputs"]) == ["release 1 → 2", "output n 1 → 2"]
    assert (found["modules"], found["notes"]) == (None, ["The inputs are the same."])
