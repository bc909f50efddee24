"""Which runs are compared, what is said of those that cannot tell, and what is kept for it."""

import pytest

from jupyter_automation.engine import retention
from jupyter_automation.model.errors import AutomationError
from tests.support.notebooks import parameters


def snapshot(text="n = 1", **more):
    modules = {"modules": {"a.py": [text], "b.py": ["0"]}, "sources": {"a.py": text, "b.py": "0"}}
    return {"cells": ["1"], "kernel": "python3", "packages": {"python": "3"}} | modules | more


async def play(rig, status="succeeded", params=None, **result):
    await rig.finish(await rig.start(**params or {}), status, **result)
    return (await rig.history())[-1]["occurrenceId"]


async def compare(rig, occurrence_id, other=None):
    return await rig.call("compare", key="job", occurrenceId=occurrence_id, otherOccurrenceId=other)


async def test_the_default_is_the_success_before_it(rig):
    await rig.apply()
    first = await play(rig)
    await play(rig, params={"rehearsal": True})
    await play(rig, "failed")
    wanted = await play(rig, "failed")
    await play(rig)
    assert (await compare(rig, wanted))["other"]["occurrenceId"] == first

    await rig.apply("another")
    foreign = (await rig.call("run", key="another"))["occurrence"]["occurrenceId"]
    for other, message in (
        (None, "no success before"),
        (first, "same occurrence"),
        (foreign, "has no occurrence"),
    ):
        with pytest.raises(AutomationError, match=message):
            await compare(rig, first, other)


async def test_a_run_that_has_not_started_or_ended_is_not_called_the_same(rig):
    await rig.apply()
    await play(rig, snapshot=snapshot())
    queued = (await rig.call("run", key="job"))["occurrence"]["occurrenceId"]
    found = await compare(rig, queued)
    assert found["notes"] == ["Nothing can be compared: this run did not start."]
    assert [found[each["aspect"]] for each in found["unknown"]] == [None] * 6

    worker = await rig.begin()
    assert (await compare(rig, queued))["notes"] == [
        "The kernel, inputs and code cells are the same.",
        "It is unknown whether workspace modules, packages and recorded outputs differ: "
        "this run has not finished.",
    ]

    await rig.lose(worker)
    detail = (await rig.detail({"key": "job", "occurrenceId": queued}))["detail"]
    assert detail["changeNotes"][1] == (
        "It is unknown whether workspace modules and packages differ: this run did not record them."
    )


async def test_values_are_compared_as_json_and_long_ones_get_a_diff(rig):
    rig.notebook(parameters("flag = None"))
    await rig.apply()
    rows = [*range(100)]
    before = {"rows": rows, "order": {"a": 1, "b": 2}, "gone": None}
    await play(rig, params={"inputs": {"flag": 1}}, outputs=before)
    after = {"rows": [*rows[:-1], -1], "order": {"b": 2, "a": 1}}
    found = await compare(rig, await play(rig, params={"inputs": {"flag": True}}, outputs=after))
    assert [each["summary"] for each in found["inputs"]] == ["input flag 1 → true"]
    gone, long = found["outputs"]
    assert (gone["summary"], gone["change"]) == ("output gone null → (none)", "removed")
    assert long["diff"].splitlines()[3:5] == ["- 99", "+ -1"]


async def test_a_long_list_of_differences_says_that_it_is_cut(rig):
    await rig.apply()
    for version in "12":
        last = await play(rig, snapshot=snapshot(packages={f"p{n}": version for n in range(150)}))
    found = await compare(rig, last)
    assert len(found["packages"]) == 100
    assert found["notes"][-1] == "Only 100 of 150 differences in packages are listed."


async def test_snapshots_go_with_the_last_run_that_has_them(make_rig):
    rig = make_rig(history_limit=2)
    await rig.apply()
    ids = [await play(rig, snapshot=snapshot(f"version_{n}")) for n in range(4)]
    await retention.prune_everything(rig.context)
    stored = str(rig.sql("SELECT body FROM snapshots"))
    assert [f"version_{n}" in stored for n in range(4)] == [False, False, True, True]
    (edit,) = (await compare(rig, ids[-1]))["modules"]
    assert edit["diff"].splitlines()[1:] == ["-version_2", "+version_3"]

    await rig.guarded("remove")
    await rig.guarded("purge")
    assert rig.sql("SELECT * FROM snapshots") == []


async def test_a_damaged_snapshot_does_not_hide_a_failure(rig):
    await rig.apply()
    await play(rig, snapshot=snapshot())
    rig.sql("UPDATE snapshots SET body = '{'")
    await play(rig, "failed", snapshot=snapshot("n = 2"))
    assert (await rig.get())["failures"] == 1
