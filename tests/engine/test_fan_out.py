"""`forEach` and `maxParallel`."""

import pytest

from jupyter_automation import AutomationError
from tests.support.flows import FAILS, begun, items_of, play, recording, retry, save, start
from tests.support.manifests import step, steps_of
from tests.support.notebooks import parameters


def fan_out(**fields):
    each = {"forEach": "${steps.list.outputs.all}", "inputs": {"a": "${item}"}, **fields}
    total = step("total", "each", inputs={"a": "${steps.each.outputs.n}"})
    return step("list"), step("each", "list", **each), total


def listing(*values):
    return {"list": recording(all=list(values))}


async def test_outputs_are_in_the_items_order_however_they_end(rig):
    occurrence = await start(rig, *fan_out(inputs={"a": "${item.name}", "b": "${index}"}))
    (await begun(rig))["list"].finish(**recording(all=[{"name": name} for name in "xyz"]))
    workers = await begun(rig)
    assert workers["each.1"].job["inputs"] == {"a": "y", "b": 1}
    for index in (2, 0):
        await rig.finish(workers[f"each.{index}"], **recording(n=index))
    running = steps_of(await rig.detail(occurrence))["each"]
    assert running["itemCounts"] == {"succeeded": 2, "running": 1}
    assert running["summary"] == "Running: 2 of 3 items done"
    workers["each.1"].finish()
    assert await play(rig) == {"total": {"a": [0, None, 2]}}


async def test_a_workflow_that_ends_in_items_has_no_notebook_of_its_own(rig):
    occurrence = await start(rig, step("first"), step("each", "first", forEach=[1]))
    await play(rig, {name: {"output_path": f"{name}.ipynb"} for name in ("first", "each.0")})
    assert (await rig.detail(occurrence))["outputPath"] is None


async def test_no_more_than_max_parallel_run(rig):
    await start(rig, step("each", forEach=[1, 2, 3, 4], maxParallel=2))
    first = await begun(rig)
    assert sorted(first) == ["each.0", "each.1"]
    first["each.1"].finish(**FAILS)
    assert [*await begun(rig)] == ["each.2"]


async def test_no_items_are_a_success(rig):
    occurrence = await start(rig, *fan_out())
    assert (await play(rig, listing()))["total"] == {"a": []}
    assert (await rig.detail(occurrence))["status"] == "succeeded"


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ({"all": "north"}, "needs a list, but ${steps.list.outputs.all} is 'north'"),
        ({"all": [0] * 1001}, "up to 1,000 items, not 1,001"),
        ({}, "has no value"),
    ],
)
async def test_what_is_no_list_of_items_fails_the_step(rig, outputs, cause):
    occurrence = await start(rig, *fan_out())
    await play(rig, {"list": recording(**outputs)})
    failed = await rig.detail(occurrence)
    assert (failed["status"], failed["error"]["step"]) == ("failed", "each")
    assert cause in failed["summary"]


async def test_any_value_is_an_item_with_a_place_of_its_own(rig):
    values = ["a", "a", "../x", "é" * 5000, None, "", {"k": [1]}]
    occurrence = await start(rig, *fan_out())
    given = await play(rig, listing(*values))
    assert [given[f"each.{n}"]["a"] for n in range(7)] == values
    stems = [worker.job["output_stem"] for worker in rig.launcher.workers if "index" in worker.job]
    assert len({*stems}) == 7
    assert all(stem.count("/") == 5 and ".." not in stem and len(stem) < 200 for stem in stems)
    names = [each["name"] for each in await items_of(rig, occurrence)]
    assert names == ["a", "a", "../x", "é" * 79 + "…", "null", '""', '{"k":[1]}']


async def test_a_condition_on_the_item_skips_only_that(rig):
    occurrence = await start(rig, *fan_out(**{"if": "item > 1"}))
    given = await play(rig, listing(1, 2) | {"each.1": recording(n=5)})
    assert given == {"list": {}, "each.1": {"a": 2}, "total": {"a": [None, 5]}}
    (skipped,) = await items_of(rig, occurrence, status="skipped")
    assert (skipped["reason"], skipped["condition"]["values"]) == ("condition", {"item": "1"})


async def test_a_retry_runs_only_the_items_that_did_not_succeed(rig):
    occurrence = await start(rig, *fan_out())
    error = {"error": {"name": "E", "message": "m", "cell": 2}}
    await play(rig, listing("x", "y", "y") | {"each.0": recording(n=0), "each.2": FAILS | error})
    failed = await rig.detail(occurrence)
    assert (failed["summary"], failed["error"]["item"]) == ("Step each: Item y: it broke", 2)

    rig.notebook(parameters("a = b = None"), "mended", path="mended.ipynb")
    save(rig, *fan_out(notebook="mended.ipynb"))
    await retry(rig, occurrence)
    given = await play(rig, {"each.2": recording(n=2)})
    assert given == {"each.2": {"a": "y"}, "total": {"a": [0, None, 2]}}
    items = await items_of(rig, occurrence)
    assert [[a["status"] for a in each["attempts"]] for each in items][1:] == [
        ["succeeded"],
        ["failed", "succeeded"],
    ]
    (warning,) = (await rig.detail(occurrence))["detail"]["warnings"]
    assert "2 did not run again, though the step was edited" in warning


async def test_items_are_kept_by_value_when_the_list_changes(rig):
    occurrence = await start(rig, step("each", forEach=["x", "y"], inputs={"a": "${item}"}))
    await play(rig, {"each.0": recording(n="of x"), "each.1": FAILS})
    save(rig, step("each", forEach=["z", "y", "x"], inputs={"a": "${item}"}))
    await retry(rig, occurrence)
    assert await play(rig) == {"each.0": {"a": "z"}, "each.1": {"a": "y"}}
    assert (await rig.detail(occurrence))["outputs"] == {"each.n": [None, None, "of x"]}
    assert [len(each["attempts"]) for each in await items_of(rig, occurrence)] == [1, 2, 1]


@pytest.mark.parametrize(
    ("failing", "edited", "again"),
    [
        ("total", None, ["total"]),
        ("total", 1, ["each.0", "each.1", "total"]),
        ("each.1", 0, ["list", "each.0", "each.1", "total"]),
    ],
)
async def test_all_items_run_again_only_after_a_change(rig, failing, edited, again):
    steps, endings = list(fan_out()), listing(1, 2) | {"each.0": recording(n=1)}
    occurrence = await start(rig, *steps)
    await play(rig, endings | {failing: FAILS})
    if edited is not None:
        steps[edited] |= {"env": {"A": "1"}}
        save(rig, *steps)
    await retry(rig, occurrence)
    assert [*await play(rig, endings)] == again


async def test_each_item_has_its_own_retry_and_a_lost_one_is_not_repeated(rig):
    occurrence = await start(
        rig, step("each", forEach=[1, 2], retry={"attempts": 2, "delay": "0s"})
    )
    first = await begun(rig)
    first["each.0"].finish(**FAILS)
    first["each.1"].die()
    assert [*await play(rig)] == ["each.0"]
    ended = await rig.detail(occurrence)
    assert ended["status"] == "outcome_unknown"
    assert steps_of(ended)["each"]["itemCounts"] == {"succeeded": 1, "outcome_unknown": 1}


async def test_a_cancel_reaches_every_item(rig):
    occurrence = await start(rig, step("each", forEach=list(range(150))), step("after", "each"))
    running = await begun(rig)
    await rig.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
    for worker in running.values():
        assert worker.folder.has_flag("cancel")
        worker.finish("cancelled")
    assert await play(rig) == {}
    ended = await rig.detail(occurrence)
    assert (ended["status"], steps_of(ended)["each"]["itemCounts"]) == (
        "cancelled",
        {"cancelled": 150},
    )


async def test_state_and_warnings_of_items_are_gathered(rig):
    occurrence = await start(rig, step("each", forEach=["x", "y"]))
    ending = {"warnings": ["careful"]}
    await play(
        rig, {"each.0": ending | {"state": {"x": 1}}, "each.1": ending | {"state": {"y": 2}}}
    )
    assert (await rig.guarded("get_state"))["state"] == {"x": 1, "y": 2}
    warnings = (await rig.detail(occurrence))["detail"]["warnings"]
    assert warnings == ["Step each: Item x and 1 more: careful"]


async def test_each_item_of_an_operation_is_a_request_of_its_own(rig):
    await rig.apply("other")
    asks = step("each", operation="run", forEach=[1, 1], inputs={"key": "other"})
    occurrence = await start(rig, asks)
    await rig.until(lambda: len(rig.launcher.workers) == 1)
    await begun(rig)
    assert (await rig.detail(occurrence))["status"] == "succeeded"
    assert len(await rig.history("other")) == 2


async def test_items_are_paged_and_only_a_fan_out_has_any(rig):
    occurrence = await start(rig, step("each", forEach=list(range(30))), step("plain"))
    await begun(rig)
    ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
    first = await rig.call("list_items", **ids, step="each")
    rest = await items_of(rig, occurrence, cursor=first["nextCursor"])
    assert [each["value"] for each in first["items"] + rest] == list(range(30))
    with pytest.raises(AutomationError, match="has no items"):
        await items_of(rig, occurrence, "plain")
    with pytest.raises(AutomationError, match="has only 30"):
        await rig.call("get_result", **ids, step="each", item=30)


async def test_an_items_folder_is_named_after_it_whatever_its_accents(rig):
    await start(rig, step("each", forEach=["Île-de-France", "São Paulo"]))
    stems = [worker.job["output_stem"] for worker in (await begun(rig)).values()]
    assert sorted(stem.split("/")[-2][:-9] for stem in stems) == ["ile-de-france", "sao-paulo"]
