import pytest

from tests.support import flows
from tests.support.manifests import on, step
from tests.support.notebooks import cron, declaration, parameters
from tests.support.rig import DAY, HOUR, MINUTE, START

HALVED = "outputs.rows > 0.5 * previous.outputs.rows"
FATAL = [{"that": "outputs.rows > 0", "fail": True}]


@pytest.fixture
async def rig(make_rig, webhook):
    rig = make_rig(channels=webhook.channels)
    rig.notebook(parameters("least = 0"))
    return rig


async def expect(rig, checks, when=("check_failed", "failed", "recovered"), **fields):
    definition = declaration(notify=[{"when": list(when), "channel": "hook"}], **fields)
    definition["automation"]["checks"] = checks
    return await rig.call("apply", definition=definition)


async def recording(rig, request=None, **outputs):
    await rig.finish(await rig.start(**request or {}), outputs=outputs, state=outputs)
    return (await rig.history())[-1]


def passed(occurrence):
    return [each["passed"] for each in occurrence["checks"]]


async def test_a_false_check_is_told_and_the_run_still_succeeds(rig, webhook):
    await expect(rig, ["outputs.rows >= inputs.least", HALVED, "duration < 5"], inputs={"least": 9})
    assert passed(await recording(rig, rows=100)) == [True, None, True]
    assert webhook.received == []
    dropped = await recording(rig, rows=10)
    assert (dropped["status"], dropped["failedChecks"]) == ("succeeded", 1)
    message = f"{HALVED} is false: outputs.rows is 10, previous.outputs.rows is 100."
    assert dropped["checks"][1]["message"] == message
    assert [each["reads"] for each in dropped["checks"]] == [*[["outputs.rows"]] * 2, ["duration"]]
    assert webhook.titles() == ["job failed a check"]
    assert message in webhook.received[0]["message"]
    overview = await rig.call("overview")
    assert (overview["troubled"], overview["withFailedChecks"]) == (1, 1)
    assert (await rig.guarded("get_state"))["state"] == {"rows": 10}
    assert passed(await recording(rig, rows=10)) == [True] * 3
    assert (await rig.call("overview"))["troubled"] == 0


async def test_a_failing_check_fails_the_run_with_all_that_follows(rig, webhook):
    await expect(rig, FATAL, policy={"retry": {"attempts": 2}})
    await rig.apply("next", on("occurrence.finished", match={"key": "job", "status": "succeeded"}))
    await recording(rig, rows=0)
    assert webhook.received == []
    await rig.finish(await rig.begin(MINUTE), outputs={"rows": 0}, state={"rows": 0})
    (failed,) = await rig.history()
    assert (failed["status"], failed["reason"], failed["attempt"]) == ("failed", "check_failed", 2)
    assert failed["summary"] == "A check failed: outputs.rows > 0 is false: outputs.rows is 0"
    assert ((await rig.guarded("get_state"))["state"], await rig.history("next")) == ({}, [])
    await recording(rig, rows=1)
    assert webhook.titles() == ["job failed a check", "job has recovered"]


async def test_a_held_repeat_gives_way_to_the_recovery(rig, webhook):
    await expect(rig, FATAL)
    for rows in (0, 0, 1):
        await recording(rig, rows=rows)
    await rig.tick(2 * HOUR)
    assert webhook.titles() == ["job failed a check", "job has recovered"]


async def test_what_cannot_be_evaluated_fails_and_says_why(rig):
    await expect(
        rig, ["outputs.acuracy > 0", "outputs.name > 1", "9**9**(9 * outputs.accuracy) > 0"]
    )
    typo, kind, huge = (await recording(rig, accuracy=1, name="a"))["checks"]
    assert "acuracy has no value. The run recorded accuracy, name." in typo["message"]
    assert ("TypeError" in kind["message"], "Overflow" in huge["message"]) == (True, True)
    assert [each["passed"] for each in (typo, kind, huge)] == [False] * 3


async def test_a_newly_recorded_value_does_not_fail_for_ever(rig):
    await expect(rig, [])
    await recording(rig, other=1)
    await rig.guarded("update", patch={"checks": [{"that": HALVED, "fail": True}]})
    assert [passed(await recording(rig, rows=4)) for _ in range(2)] == [[None], [True]]


async def test_only_an_ordinary_earlier_success_is_previous_or_troubles_the_dashboard(rig, webhook):
    await expect(rig, ["outputs.rows == previous.outputs.rows"], trigger=cron("0 0 1 * *"))
    await recording(rig, rows=1)
    assert passed(await recording(rig, {"rehearsal": True}, rows=2)) == [False]
    assert webhook.received == []
    await recording(rig, {"inputs": {"least": 1}}, rows=3)
    await rig.guarded("backfill", fromMs=START - 5 * DAY, toMs=START)
    await rig.finish(await rig.begin(), outputs={"rows": 4})
    assert passed((await rig.history())[-1]) == [None]
    assert (await rig.get())["failedChecks"] == 0
    assert passed(await recording(rig, rows=1)) == [True]


async def test_a_run_is_judged_by_the_checks_that_it_began_with(rig):
    await expect(rig, ["outputs.rows > 5"])
    worker = await rig.start()
    await rig.guarded("update", patch={"checks": None})
    await rig.finish(worker, outputs={"rows": 1})
    assert passed((await rig.history())[0]) == [False]
    assert (await rig.get())["failedChecks"] == 0


async def test_a_workflow_is_checked_and_not_retried_in_vain(rig):
    occurrence = await flows.start(rig, step("load"), step("sum", "load"))
    await flows.play(rig)
    checks = ["len(outputs.load.ids) == 500", {"that": "outputs['sum.total'] > 0", "fail": True}]
    await rig.guarded("update", patch={"checks": checks, "policy": {"retry": {"attempts": 3}}})
    occurrence = (await rig.call("run", key="job"))["occurrence"]
    await flows.play(rig, {"load": flows.recording(ids=[1] * 500), "sum": flows.recording(total=0)})
    ended = await rig.detail(occurrence)
    assert (ended["status"], ended["reason"], passed(ended)) == (
        *("failed", "check_failed"),
        [True, False],
    )


async def test_a_draft_is_judged_against_recent_runs(rig):
    await expect(rig, FATAL)
    for rows in (100, 0, 40):
        await recording(rig, rows=rows, **{"in stock": True})
    preview = await rig.call("preview_checks", key="job", checks=[HALVED])
    assert [passed(each) for each in preview["runs"]] == [[False], [False], [None]]
    names = [each["name"] for each in preview["values"]]
    assert names == ["outputs.rows", "outputs['in stock']", "duration"]
    assert passed((await rig.call("preview_checks", key="job", checks=names))["runs"][0])[1]
    saved = await rig.call("preview_checks", key="job", limit=2)
    assert [passed(each) for each in saved["runs"]] == [[True], [False]]
    faulty = await rig.call("preview_checks", key="job", checks=["1", "rows >"])
    assert (faulty["runs"], faulty["diagnostics"][0]["path"]) == ([], "checks.1.that")


@pytest.mark.parametrize(
    ("check", "code", "words"),
    [
        ("accuracy > 0.9", "invalid_definition", "outputs.accuracy"),
        ("previous.rows > 0", "invalid_definition", "no name 'rows'"),
        ("outputs.a = 1", "invalid_definition", "no expression"),
        ("open('/etc/passwd')", "invalid_definition", "no function 'open'"),
        ("__import__('os')", "invalid_definition", "no function"),
        ("outputs.a.upper()", "invalid_definition", "no function"),
        ("9**9**9", "invalid_definition", "OverflowError"),
        ("outputs.a < 9**9**9", "invalid_definition", "OverflowError"),
        ("inputs.least > 0", "unknown_input", "gives no input 'least'"),
        ("1 < 2", "constant_check", "never changes"),
    ],
)
async def test_bad_checks(rig, check, code, words):
    definition = declaration()
    definition["automation"]["checks"] = ["duration < 9", check]
    (fault,) = (await rig.call("validate", definition=definition))["diagnostics"]
    assert (fault["code"], fault["path"]) == (code, "automation.checks.1.that")
    assert words in fault["message"]


async def test_a_backfill_counts_its_failed_checks(rig):
    await expect(rig, ["outputs.rows > 0"], trigger=cron("0 0 * * *"))
    await rig.guarded("backfill", fromMs=START - DAY, toMs=START)
    await rig.finish(await rig.begin(), outputs={"rows": 0})
    progress = (await rig.get())["backfill"]
    assert (progress["counts"], progress["withFailedChecks"]) == ({"succeeded": 1}, 1)
