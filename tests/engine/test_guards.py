"""Guards, request ids, state, paging and ownership."""

import asyncio

import pytest
from ulid import ULID

from jupyter_automation import AutomationError, __version__
from jupyter_automation.model.operations import OPERATIONS
from tests.server.samples import params_for
from tests.support.manifests import on, write_tool, write_yaml
from tests.support.notebooks import cron, declaration, every
from tests.support.rig import DAY, HOUR, MINUTE, START


def refused(code):
    return pytest.raises(AutomationError, match=rf"\[{code}\]$")


async def test_changing_a_declaration_needs_both_guards(rig):
    first = await rig.apply()
    assert await rig.apply() == first | {"changed": False}
    new, activation = declaration(title="New"), {"expectedActivationId": first["activationId"]}
    with refused("stale_activation"):
        await rig.call("apply", definition=new)
    with refused("stale_activation"):
        await rig.call("apply", definition=new, expectedActivationId=str(ULID()))
    with refused("stale_content_hash"):
        await rig.call("apply", definition=new, expectedContentHash="other", **activation)
    second = await rig.call(
        "apply", definition=new, expectedContentHash=first["contentHash"], **activation
    )
    assert (second["changed"], second["activationId"]) == (True, first["activationId"])
    assert second["revisionId"] != first["revisionId"]
    with refused("stale_content_hash"):
        await rig.guarded(
            "update", patch={"title": "Late"}, expectedContentHash=first["contentHash"]
        )


async def test_a_request_id_is_answered_before_any_guard(rig):
    request = {"definition": declaration(), "clientRequestId": str(ULID())}
    first = await rig.call("apply", **request)
    await rig.guarded("remove")
    (rig.root / "job.ipynb").unlink()
    await rig.tick(29 * DAY)
    assert await rig.call("apply", **request) == first
    with refused("request_conflict"):
        await rig.call("apply", **request, paused=True)
    with refused("request_conflict"):
        await rig.call("run", key="job", clientRequestId=request["clientRequestId"])


async def test_a_replayed_run_is_the_same_occurrence_as_it_is_now(make_rig):
    one, other = make_rig(), make_rig()
    await one.apply()
    request = {"key": "job", "clientRequestId": str(ULID())}
    replies = await asyncio.gather(
        *(rig.call("run", **request) for rig in (one, other, one, other))
    )
    assert len({reply["occurrence"]["occurrenceId"] for reply in replies}) == 1
    await one.finish(await one.begin())
    assert (await other.call("run", **request))["occurrence"]["status"] == "succeeded"
    assert await one.statuses() == ["succeeded"]


async def test_an_edit_keeps_the_pause_and_the_state(rig):
    await rig.apply(trigger=every("1h"))
    await rig.guarded("checkpoint", expectedStateVersion=0, state={"seen": 7})
    await rig.guarded("pause")
    reply = await rig.guarded("update", patch={"trigger": cron("0 9 * * *")})
    assert (reply["effectiveStatus"], reply["stateVersion"]) == ("paused", 1)
    assert (await rig.guarded("get_state"))["state"] == {"seen": 7}


async def test_only_a_changed_trigger_restarts_the_cadence(rig):
    await rig.apply(trigger=every("1h"))
    await rig.tick(10 * MINUTE)
    await rig.guarded("update", patch={"title": "T", "trigger": every("60m")})
    await rig.guarded("pause")
    await rig.guarded("resume")
    await rig.call("run", key="job")
    assert (await rig.get())["nextDueAtMs"] == START + HOUR
    await rig.guarded("update", patch={"trigger": every("2h")})
    assert (await rig.get())["nextDueAtMs"] == START + 10 * MINUTE + 2 * HOUR


async def test_defaults_follow_a_patched_trigger_and_the_key_is_fixed(rig):
    await rig.apply(trigger=every("1h"))
    await rig.guarded("update", patch={"trigger": {"type": "manual"}})
    assert (await rig.get())["definition"]["automation"]["policy"]["overlap"] == "queue"
    with refused("invalid_request"):
        await rig.guarded("update", patch={"key": "other"})


async def test_checkpoints(rig):
    await rig.apply()
    assert await rig.guarded("get_state") == {"state": {}, "stateVersion": 0}
    await rig.guarded("checkpoint", expectedStateVersion=0, state={"a": 1})
    with refused("stale_state_version"):
        await rig.guarded("checkpoint", expectedStateVersion=0, state={})
    with refused("too_large"):
        await rig.guarded("checkpoint", expectedStateVersion=1, state={"a": "é" * 33_000})
    await rig.guarded("checkpoint", expectedStateVersion=1, state={"b": 2})
    assert await rig.guarded("get_state") == {"state": {"b": 2}, "stateVersion": 2}


async def test_remove_keeps_history_and_recreate_starts_afresh(rig):
    old = await rig.apply()
    await rig.guarded("checkpoint", expectedStateVersion=0, state={"a": 1})
    worker = await rig.start()
    await rig.call("run", key="job")
    await rig.guarded("pause")
    assert (await rig.guarded("remove"))["effectiveStatus"] == "removed"
    assert await rig.statuses() == ["running", "cancelled"]
    assert (await rig.call("list"))["automations"] == []
    assert len((await rig.call("list", status="removed"))["automations"]) == 1
    for action in ("pause", "resume", "remove", "get_state"):
        with refused("not_found"):
            await rig.guarded(action)
    with refused("stale_activation"):
        await rig.apply()

    new = await rig.call(
        "apply", definition=declaration(), recreate=True, expectedActivationId=old["activationId"]
    )
    await rig.finish(worker, state={"from": "the old activation"}, pause=True)
    assert new["activationId"] != old["activationId"]
    assert (await rig.get())["effectiveStatus"] == "active"
    assert await rig.guarded("get_state") == {"state": {}, "stateVersion": 0}
    assert await rig.statuses() == ["succeeded", "cancelled"]
    with refused("stale_activation"):
        await rig.call("pause", key="job", expectedActivationId=old["activationId"])


async def test_pages_hold_still_while_records_arrive(rig):
    for key in "abcde":
        await rig.apply(key)
    ids = [(await rig.call("run", key="a"))["occurrence"]["occurrenceId"] for _ in range(4)]
    first = await rig.call("occurrences", key="a", limit=2)
    await rig.call("run", key="a")
    second = await rig.call("occurrences", key="a", limit=2, cursor=first["nextCursor"])
    assert [o["occurrenceId"] for o in first["occurrences"] + second["occurrences"]] == ids[::-1]
    assert second["nextCursor"] is None
    listed = await rig.call("list", limit=3)
    rest = await rig.call("list", cursor=listed["nextCursor"])
    assert [each["key"] for each in listed["automations"] + rest["automations"]] == list("abcde")
    for forged in ("", "%%%", "é", "x" + first["nextCursor"][1:], listed["nextCursor"]):
        with refused("invalid_request"):
            await rig.call("occurrences", key="a", cursor=forged)
    with refused("invalid_request"):
        await rig.call("occurrences", key="b", cursor=first["nextCursor"])


async def test_what_is_anothers_is_not_found(make_rig, tmp_path):
    mine = make_rig()
    await mine.apply(trigger=every("1m"))
    occurrence = (await mine.call("run", key="job"))["occurrence"]
    for other in (make_rig(owner="other"), make_rig(root=tmp_path / "elsewhere")):
        with refused("not_found"):
            await other.get()
        await other.apply()
        with refused("not_found"):
            await other.call("cancel", key="job", occurrenceId=occurrence["occurrenceId"])
        await other.tick(HOUR)
    assert await mine.statuses() == ["queued"]


async def test_a_moved_workspace_is_named_and_can_be_followed(make_rig, tmp_path):
    old = make_rig()
    await old.apply(trigger=every("1h"))
    await old.finish(await old.start())
    new, stranger = make_rig(root=old.root.rename(tmp_path / "new place")), make_rig(owner="other")
    assert (await stranger.call("status"))["unservedWorkspaces"] == []
    assert (await new.call("status"))["unservedWorkspaces"] == [
        {"root": str(old.root), "schedules": 1, "command": f"jupyter automation serve {old.root}"}
    ]
    with refused("not_found"):
        await stranger.call("move_workspace", fromRoot=str(new.root))
    assert await new.call("move_workspace", fromRoot=str(old.root)) == {"keys": ["job"]}
    await new.tick(HOUR)
    assert await new.statuses() == ["succeeded", "running"]


async def test_receipts_releases_and_events_stay_with_their_workspace(make_rig, tmp_path):
    mine, request = make_rig(), {"clientRequestId": str(ULID())}
    await mine.call("apply", definition=declaration(trigger=on("custom.ping")), **request)
    await mine.call("install_tool", path=write_tool(mine.root))
    await mine.call("publish_workflow", path="job.ipynb")
    write_yaml(mine.root / "pack.yaml", pack={"key": "pack"})
    await mine.call("import_pack", path=".")

    for other in (make_rig(owner="other"), make_rig(root=tmp_path / "elsewhere")):
        assert await other.call("emit", event="custom.ping", **request) == {"occurrences": []}
        for action, params in (
            ("describe_tool", {"toolId": "tool"}),
            ("describe_workflow", {"key": "job"}),
            ("disable_pack", {"key": "pack"}),
        ):
            with refused("not_found"):
                await other.call(action, **params)
    assert await mine.history() == []


async def test_a_removed_automation_is_found_only_to_read_cancel_and_purge(rig):
    subject = await rig.apply(trigger=every("1m"), policy={"retry": {"attempts": 2}})
    worker = await rig.start()
    await rig.guarded("remove")

    found = set()
    for operation in OPERATIONS.values():
        if operation.path.startswith("automations/{key}") and operation.name != "purge":
            params = params_for(operation, subject, worker.job["occurrence_id"])
            try:
                await rig.call(operation.name, **params)
                found.add(operation.name)
            except AutomationError as error:
                assert error.code == "not_found", operation.name
    assert found == {"get", "occurrences", "get_source", "get_renderer", "cancel"}


async def test_remove_stops_slots_events_and_retries(rig):
    await rig.apply(trigger=every("1m"), policy={"retry": {"attempts": 2}})
    await rig.apply("listener", on("custom.ping"))
    worker = await rig.start()
    await rig.guarded("remove"), await rig.guarded("remove", "listener")

    await rig.finish(worker, "failed")
    await rig.call("emit", event="custom.ping")
    await rig.tick(HOUR)
    assert (await rig.statuses(), await rig.history("listener")) == (["failed"], [])


async def test_the_status_is_the_first_that_holds(rig):
    async def status_after(work):
        await work
        return (await rig.get())["effectiveStatus"]

    write_yaml(rig.root / "job.yaml", automation=declaration()["automation"])
    write_yaml(rig.root / "pack.yaml", pack={"key": "pack", "automations": ["job.yaml"]})
    assert await status_after(rig.call("import_pack", path=".")) == "active"
    (rig.root / "job.ipynb").unlink()
    assert await status_after(rig.tick()) == "dependency_blocked"
    assert await status_after(rig.guarded("pause")) == "paused"
    write_yaml(rig.root / "pack.yaml", pack={"key": "pack"})
    assert await status_after(rig.call("import_pack", path=".")) == "source_disabled"
    assert await status_after(rig.guarded("remove")) == "removed"


async def test_history_is_filtered_by_status_and_a_page_holds_25(rig):
    await rig.apply()
    await rig.finish(await rig.start(), "failed")
    for _ in range(26):
        await rig.call("run", key="job")

    async def listed(**params):
        page = await rig.call("occurrences", key="job", **params)
        return [each["status"] for each in page["occurrences"]]

    assert (await listed(), await listed(status="failed")) == (["queued"] * 25, ["failed"])
    status = await rig.call("status")
    assert (status["running"], status["queued"], status["lastTickAtMs"]) == (0, 26, START)
    assert (status["version"], status["store"]) == (
        __version__,
        "postgresql" if rig.store_url else "sqlite",
    )


async def test_a_wait_that_runs_out_gives_the_occurrence_as_it_stands(rig):
    await rig.apply()
    reply = await rig.call("run", key="job", waitSeconds=0.01)
    assert reply["occurrence"]["status"] == "queued"
    with refused("invalid_request"):
        await rig.call("run", key="job", waitSeconds=301)


async def test_an_update_changes_what_it_names_and_must_name_something(rig):
    await rig.apply(inputs={"a": 1})
    resource = {"type": "report", "key": "sales"}
    await rig.guarded("update", patch={"resource": resource})
    rule = (await rig.get())["definition"]["automation"]
    assert (rule["resource"], rule["action"]["inputs"]) == (resource, {"a": 1})
    with refused("invalid_request"):
        await rig.guarded("update")


async def test_a_declaration_that_no_longer_loads_is_repaired_by_an_update(rig):
    await rig.apply(trigger=cron("0 9 * * *"))
    rig.sql("UPDATE automations SET definition = replace(definition, 'UTC', 'Mars/Olympus')")
    with refused("dependency_unavailable"):
        await rig.call("run", key="job")
    await rig.guarded("update", patch={"trigger": cron("0 9 * * *")})
    await rig.begin(HOUR)
    assert await rig.statuses() == ["running"]
