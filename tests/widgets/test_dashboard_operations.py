"""`overview`, `upcoming`, `list_targets` and `get_result`."""

import json

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.service.runs import output
from tests.support.manifests import calling, starting, step, write_tool, write_workflow
from tests.support.notebooks import code, cron, every, markdown, parameters
from tests.support.rig import HOUR, MINUTE, START, ms


async def keys(rig, **params):
    return [each["key"] for each in (await rig.call("overview", **params))["automations"]]


async def test_overview_puts_attention_first_then_the_latest_trouble(rig):
    for key in ("calm", "failed-first", "failed-last", "recovered"):
        await rig.apply(key)
    await rig.apply("unknown", policy={"onUnknownOutcome": "pause"})
    await rig.lose(await rig.start("unknown"))
    for key in ("recovered", "failed-first", "failed-last"):
        rig.clock.now += MINUTE
        await rig.finish(await rig.start(key), "failed")
    await rig.finish(await rig.start("recovered"))

    assert await keys(rig) == ["unknown", "failed-last", "failed-first", "calm", "recovered"]
    page = await rig.call("overview", limit=2)
    assert (page["total"], page["troubled"]) == (5, 3)
    assert await keys(rig, cursor=page["nextCursor"]) == ["failed-first", "calm", "recovered"]
    with pytest.raises(AutomationError, match="cursor"):
        await keys(rig, cursor=page["nextCursor"], search="other")


async def test_overview_has_the_last_ten_outcomes_newest_first(rig):
    await rig.apply()
    for status in ["cancelled", "failed", *["succeeded"] * 8, "timed_out"]:
        await rig.finish(await rig.start(), status)
    (standing,) = (await rig.call("overview"))["automations"]
    recent = [each["status"] for each in standing["recent"]]
    assert recent == ["timed_out", *["succeeded"] * 8, "failed"]
    assert standing["failures"] == 1


async def test_overview_searches_and_leaves_out_the_removed(rig):
    for key, path in {"a": "sales/a.ipynb", "b": "sales-old/b.ipynb", "c": "sales/c.ipynb"}.items():
        rig.notebook("1", path=path)
        await rig.apply(key, path=path, title=f"Größe {key} 100%")
    await rig.guarded("remove", "c")
    assert await keys(rig, search="GRÖSSE 100%") == ["a", "b"]
    assert await keys(rig, search="größe old") == ["b"]
    assert await keys(rig, search="_") == []
    assert await keys(rig, under="sales") == await keys(rig, under="sales/a.ipynb") == ["a"]


async def test_upcoming_merges_the_active_schedules(rig):
    await rig.apply("nine", cron("0 9 * * *"), title="At nine")
    await rig.apply("often", every("40m"))
    await rig.apply("paused", every("1m"))
    await rig.guarded("pause", "paused")
    await rig.apply("manual")
    slots = (await rig.call("upcoming", limit=3))["slots"]
    assert [tuple(each.values()) for each in slots] == [
        ("often", None, START + 40 * MINUTE, None, 1, None),
        ("nine", "At nine", ms("2027-01-04T09:00Z"), "UTC", 1, None),
        ("often", None, START + 80 * MINUTE, None, 1, None),
    ]
    for key in ("paused", "manual"):
        assert (await rig.call("upcoming", key=key))["slots"] == []


async def test_upcoming_counts_days_across_a_clock_change(rig):
    zone = "Europe/Berlin"
    trigger = cron("0 * * * *", zone)
    agenda = await rig.call("upcoming", trigger=trigger, month="2027-03", timezone=zone)
    counts = {day["date"]: day["slots"] for day in agenda["days"]}
    assert (len(counts), counts["2027-03-27"], counts["2027-03-28"]) == (31, 24, 23)
    assert agenda["clockChanges"] == [
        {"timezone": zone, "atMs": ms("2027-03-28T01:00Z"), "shiftMinutes": 60}
    ]


async def test_upcoming_counts_nothing_in_the_past(rig):
    agenda = await rig.call("upcoming", trigger=cron("0 * * * *"), month="2027-01")
    assert [day["slots"] for day in agenda["days"][:5]] == [0, 0, 0, 15, 24]


async def test_a_draft_keeps_the_cadence_of_an_unchanged_interval(rig):
    await rig.apply(trigger=every("1h"))
    rig.clock.now += 10 * MINUTE
    for interval, first_ms in {"60m": START + HOUR, "2h": rig.clock.now + 2 * HOUR}.items():
        agenda = await rig.call("upcoming", key="job", trigger=every(interval))
        assert agenda["slots"][0]["scheduledAtMs"] == first_ms
    assert agenda["description"] == "Every 2 hours"


@pytest.mark.parametrize(
    ("params", "error_code"),
    [
        ({"trigger": cron("0 0 31 2 *")}, "invalid_schedule"),
        ({"trigger": {"type": "weekly"}}, "invalid_schedule"),
        ({"month": "2027-13"}, "invalid_request"),
        ({"timezone": "Mars/Olympus"}, "invalid_request"),
        ({"key": "missing"}, "not_found"),
    ],
)
async def test_upcoming_refuses(rig, params, error_code):
    with pytest.raises(AutomationError) as refusal:
        await rig.call("upcoming", **params)
    assert refusal.value.code == error_code


async def test_targets_leave_out_outputs_and_what_is_hidden_or_outside(rig, tmp_path):
    for path in ("a/b.ipynb", ".hidden/c.ipynb", "automations/runs/x/d.ipynb", "../out/e.ipynb"):
        rig.notebook("1", path=path)
    (rig.root / "link").symlink_to(tmp_path / "out")
    targets = await rig.call("list_targets")
    assert targets["notebooks"] == ["a/b.ipynb", "job.ipynb"]
    assert [each["name"] for each in targets["kernels"]] == ["python3"]


async def test_workflows_and_tools_are_targets_and_found_by_search(rig):
    await rig.call("publish_workflow", path=write_workflow(rig.root, step("only")))
    await rig.call("install_tool", path=write_tool(rig.root))
    await rig.call("apply", definition=starting("a"))
    await rig.call("apply", definition=calling(rig.root, "b"))
    targets = await rig.call("list_targets")
    assert (targets["workflows"], targets["tools"]) == (["flow"], ["tool"])
    assert [await keys(rig, search=word) for word in ("flow", "tool")] == [["a"], ["b"]]


async def result_of(rig, occurrence, **options):
    ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
    return await rig.call("get_result", **ids, **options)


async def test_a_result_has_prose_outputs_and_the_failing_cell(live):
    failed = await live.run_cells(
        markdown("# Title"),
        parameters("n = 1"),
        code("1 / 0", "raises-exception"),
        "from IPython.display import HTML, SVG\nprint('\\x1b[31m<red>')\n"
        "display(HTML('<b>bold</b>'), SVG('<svg/>'))",
        "{}['revenue']",
        inputs={"n": 2},
    )
    result = await result_of(live, failed)
    assert [tuple(part.values()) for part in result["parts"]] == [
        ("html", "<h1>Title</h1>\n", "# Title"),
        ("text", "<red>\n", None),
        ("html", "<b>bold</b>", "<IPython.core.display.HTML object>"),
        ("image", "data:image/svg+xml;base64,PHN2Zy8+", None),
    ]
    assert (result["failingSource"], result["truncated"]) == ("{}['revenue']", False)


async def test_each_step_has_a_result_of_its_own(live):
    live.notebook("print('one')", path="one.ipynb")
    live.notebook("1 / 0", path="two.ipynb")
    both = step("one", notebook="one.ipynb"), step("two", "one", notebook="two.ipynb")
    await live.call("publish_workflow", path=write_workflow(live.root, *both))
    await live.call("apply", definition=starting())
    failed = await live.ended((await live.call("run", key="job"))["occurrence"])
    assert (await result_of(live, failed, step="one"))["parts"][0]["content"] == "one\n"
    assert (await result_of(live, failed, step="two"))["failingSource"] == "1 / 0"
    with pytest.raises(AutomationError, match="no step 'twp'"):
        await result_of(live, failed, step="twp")


async def test_a_result_that_is_huge_spoilt_gone_or_forbidden(live):
    done = await live.run_cells("1")
    path = live.root / done["outputPath"]
    huge = markdown("x" * (output.MAX_RESULT_CHARACTERS + 1))
    path.write_text(json.dumps({"cells": [huge, markdown("small")]}))
    result = await result_of(live, done)
    assert ([p["content"] for p in result["parts"]], result["truncated"]) == (
        ["<p>small</p>\n"],
        True,
    )

    async def not_files(action, resource):
        return resource != "contents"

    with pytest.raises(AutomationError, match="permission 'read' on contents"):
        await result_of(live, done, actor=not_files)
    with pytest.raises(AutomationError, match="permission 'read' on contents"):
        await live.call("list_targets", actor=not_files)
    for spoil in (lambda: path.write_text('{"cells": [3]}'), path.unlink):
        spoil()
        with pytest.raises(AutomationError, match="has gone or is no longer a notebook"):
            await result_of(live, done)
