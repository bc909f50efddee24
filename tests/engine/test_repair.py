"""What someone needs to mend a failure: waiting retries, skipped events, and frozen files."""

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.engine.triggers import events
from tests.support.manifests import calling, on, starting, step, write_tool, write_workflow
from tests.support.notebooks import cron, parameters
from tests.support.rig import HOUR, MINUTE

ERROR = {"name": "KeyError", "message": "'x'", "cell": 1}
RETRY = {"retry": {"attempts": 3, "delay": "10m"}}


def ids_of(occurrence):
    return {"key": occurrence["key"], "occurrenceId": occurrence["occurrenceId"]}


async def newest(rig):
    return await rig.detail((await rig.history())[-1])


async def test_a_waiting_retry_shows_its_error_and_time_and_can_be_hurried(rig):
    await rig.apply(policy=RETRY)
    await rig.finish(await rig.start(), "failed", error=ERROR, traceback="First")
    waiting = await newest(rig)
    assert (waiting["status"], waiting["retryAtMs"]) == ("queued", rig.clock.now + 10 * MINUTE)
    assert (waiting["error"]["name"], waiting["detail"]["traceback"]) == ("KeyError", "First")
    assert waiting["detail"]["actions"] == ["retry_occurrence", "cancel"]

    hurried = (await rig.call("retry_occurrence", **ids_of(waiting)))["occurrence"]
    assert (hurried["attempt"], hurried["retryAtMs"]) == (2, None)
    with pytest.raises(AutomationError, match="has the status queued"):
        await rig.call("retry_occurrence", **ids_of(waiting))
    await rig.finish(await rig.begin(), "failed", error=ERROR, traceback="Second")
    assert (await newest(rig))["retryAtMs"] == rig.clock.now + 20 * MINUTE

    await rig.finish(await rig.begin(20 * MINUTE))
    done = (await newest(rig))["detail"]
    assert [each["traceback"] for each in done["attempts"]] == ["First", "Second", None]
    assert done["actions"] == ["run"]


async def test_a_retry_that_a_pause_holds_says_so_and_runs_on_request(rig):
    await rig.apply(trigger=cron("0 9 * * *"), policy=RETRY)
    await rig.finish(await rig.begin(HOUR), "failed")
    await rig.guarded("pause")
    waiting = await newest(rig)
    assert waiting["detail"]["held"] == "It waits until the automation is resumed."
    await rig.call("retry_occurrence", **ids_of(waiting))
    assert (await newest(rig))["detail"]["held"] is None
    await rig.finish(await rig.begin())
    assert await rig.statuses() == ["succeeded"]


async def test_a_retry_that_is_cancelled_as_it_waits_does_not_deny_the_first_attempt(rig):
    await rig.apply(policy=RETRY)
    await rig.finish(await rig.start(), "failed")
    cancelled = (await rig.call("cancel", **ids_of(await newest(rig))))["occurrence"]
    assert (cancelled["summary"], cancelled["retryAtMs"]) == ("Cancelled before attempt 2", None)


async def test_a_removed_automations_history_offers_no_run(rig):
    await rig.apply()
    await rig.finish(await rig.start(), "failed")
    assert (await newest(rig))["detail"]["actions"] == ["retry_occurrence", "run"]
    await rig.guarded("remove")
    assert (await newest(rig))["detail"]["actions"] == []


async def skip_events(rig, *names):
    rig.notebook(parameters("who = ''\nloud = False"))
    await rig.apply(trigger=on("custom.came"), eventInputs={"who": "name"})
    await rig.guarded("pause")
    for name in names:
        await rig.call("emit", event="custom.came", fields={"name": name})
    (skipped,) = await rig.history()
    return await rig.detail(skipped)


async def test_each_skipped_event_is_named_and_can_be_run(rig):
    skipped = await skip_events(rig, "a", "b", "c")
    named = [each["fields"]["name"] for each in skipped["detail"]["skippedEvents"]]
    assert (skipped["summary"][:16], named) == ("Skipped 3 events", ["a", "b", "c"])
    assert skipped["detail"]["attempts"] == []

    await rig.finish(await rig.start(eventFields={"name": "b"}), state={"last": "b"})
    ran = await newest(rig)
    assert (ran["cause"], ran["detail"]["inputs"]) == ("manual", {"who": "b"})
    assert (await rig.get())["stateVersion"] == 1
    listed = (await rig.detail(skipped))["detail"]["skippedEvents"]
    assert [each["status"] for each in listed] == [None, "succeeded", None]
    assert listed[1]["occurrenceId"] == ran["occurrenceId"]


async def test_only_so_many_skipped_events_are_kept(rig, monkeypatch):
    monkeypatch.setattr(events, "MAX_SKIPPED_KEPT", 3)
    skipped = await skip_events(rig, *"abcde")
    kept = [each["fields"]["name"] for each in skipped["detail"]["skippedEvents"]]
    assert (skipped["skipped"]["count"], kept) == (5, ["a", "b", "c"])


async def test_event_fields_must_fit_the_trigger(rig):
    skipped = await skip_events(rig, "a")
    with pytest.raises(AutomationError, match="name"):
        await rig.call("run", key="job", eventFields={"other": "a"})
    patch = {"trigger": {"type": "manual"}, "action": {"eventInputs": None}}
    await rig.guarded("update", patch=patch)
    assert (await rig.detail(skipped))["detail"]["actions"] == []
    with pytest.raises(AutomationError, match="No event triggers"):
        await rig.call("run", key="job", eventFields={"name": "a"})


async def test_a_row_has_its_one_off_inputs(rig):
    rig.notebook(parameters("n = 1"))
    await rig.apply(inputs={"n": 2})
    await rig.call("run", key="job")
    await rig.call("run", key="job", inputs={"n": 3})
    assert [each["oneOffInputs"] for each in await rig.history()] == [None, {"n": 3}]


@pytest.mark.parametrize("pinned", [None, "1.0.0"])
async def test_a_step_whose_file_differs_from_the_published_one(rig, pinned):
    async def publish(version):
        only = step("only", notebook="step.ipynb")
        path = write_workflow(rig.root, only, path="flow/workflow.yaml", version=version)
        await rig.call("publish_workflow", path=path)

    rig.notebook("1 / 0", path="flow/step.ipynb")
    await publish("1.0.0")
    await rig.call("apply", definition=starting(version=pinned))
    await rig.call("run", key="job")
    await rig.tick()
    await rig.finish(await rig.begin(), "failed", error=ERROR)
    ids = ids_of(await newest(rig))
    source = await rig.call("get_source", **ids, step="only")
    assert (source["path"], source["failingCell"], source["warnings"]) == ("flow/step.ipynb", 1, [])
    assert "once a new version is published" in source["note"]

    rig.notebook("1", path="flow/step.ipynb")
    (warning,) = (await rig.call("get_source", **ids))["warnings"]
    assert warning.startswith("flow/step.ipynb changed after ")
    assert "publish a new version" in warning
    await publish("1.0.1")
    warnings = (await rig.call("get_source", **ids))["warnings"]
    assert ["choose version 1.0.1" in each for each in warnings] == [True] * bool(pinned)


async def test_a_tool_whose_file_differs_from_the_installed_one(rig):
    await rig.call("install_tool", path=write_tool(rig.root))
    await rig.call("apply", definition=calling(rig.root))
    await rig.finish(await rig.start(), "failed")
    ids = ids_of(await newest(rig))
    assert (await rig.call("get_source", **ids))["warnings"] == []
    write_tool(rig.root, "print('mended')")
    (warning,) = (await rig.call("get_source", **ids))["warnings"]
    assert warning.startswith("tool/main.py changed after ")


async def test_the_source_is_the_file_that_the_next_run_reads(rig):
    await rig.apply()
    await rig.finish(await rig.start(), "failed", error=ERROR)
    ids = ids_of(await newest(rig))
    (rig.root / "job.ipynb").rename(rig.root / "moved.ipynb")
    with pytest.raises(AutomationError, match="is no longer in the workspace"):
        await rig.call("get_source", **ids)
    await rig.guarded("update", patch={"action": {"path": "moved.ipynb"}})
    assert (await rig.call("get_source", **ids))["path"] == "moved.ipynb"
