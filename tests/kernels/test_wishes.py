"""The declarations of the manual's pages on calendars and checks, with real kernels."""

import pytest
import yaml

from tests.support.manual import examples
from tests.support.notebooks import WAIT_FOR_GO, declaration
from tests.support.rig import DAY, HOUR, ms

WISHES = {
    yaml.safe_load(text)["automation"]["key"]: text
    for page in ("calendars", "checks")
    for text in examples(page, "yaml")
}
RECORDS = "from jupyter_automation import current\ncurrent().record('accuracy', {})"


@pytest.fixture
async def rig(make_rig, pool, webhook):
    rig = make_rig(pool=pool, channels={"me": webhook.channels["hook"]})
    rig.notebook("1", path="reports/sales.ipynb")
    return rig


async def wish(rig, key):
    assert (await rig.call("apply", definitionYaml=WISHES[key]))["diagnostics"] == []


async def next_run(rig, key):
    await rig.tick((await rig.get(key))["nextDueAtMs"] - rig.clock.now)
    return await rig.ended((await rig.history(key))[-1])


@pytest.mark.parametrize(
    ("key", "today", "slots", "status"),
    [
        ("export", "01-04", ["01-05T18:00+01:00"], "completed"),
        ("campaign", "01-29", ["01-30T07:00+01:00", "01-31T07:00+01:00"], "completed"),
        ("daily", "01-04", ["01-05T07:00+01:00", "01-07T07:00+01:00"], "active"),
        ("closing", "04-01", ["04-30T17:00-04:00", "05-28T17:00-04:00"], "active"),
    ],
)
async def test_when_to_run(rig, key, today, slots, status):
    rig.clock.now = ms(f"2027-{today}T12:00Z")
    await wish(rig, key)
    for _ in slots:
        await next_run(rig, key)
    history = [(each["scheduledAtMs"], each["status"]) for each in await rig.history(key)]
    assert history == [(ms(f"2027-{slot}"), "succeeded") for slot in slots]
    assert (await rig.get(key))["effectiveStatus"] == status


async def test_tell_me_if_it_is_not_done_by_eight(rig, webhook):
    await wish(rig, "morning")
    await next_run(rig, "morning")
    rig.notebook(WAIT_FOR_GO, path="reports/sales.ipynb")
    await rig.tick(DAY)
    await rig.until((rig.root / "reports/waiting").exists)
    assert webhook.received == []
    await rig.tick(HOUR + 1)
    assert webhook.titles() == ["morning is late"]
    (rig.root / "reports/go").touch()
    assert (await rig.ended((await rig.history("morning"))[-1]))["status"] == "succeeded"


async def test_tell_me_if_accuracy_drops(rig, webhook):
    for accuracy in (0.97, 0.96, 0.92):
        rig.notebook(RECORDS.format(accuracy), path="ml/train.ipynb")
        await wish(rig, "train")
        assert webhook.received == []
        assert (await next_run(rig, "train"))["status"] == "succeeded"
    (message,) = webhook.received
    assert "accuracy is 0.92, previous.outputs.accuracy is 0.96" in message["message"]


async def test_readers_keep_the_last_report_that_passed_and_hear_of_doubts(make_rig, pool, mailbox):
    rig = make_rig(pool=pool, channels=mailbox.channels)
    mailed = [{"when": "succeeded", "channel": "mail", "body": "report"}]
    definition = declaration(formats=["report"], notify=mailed)
    fatal = {"that": "outputs.accuracy > 0.5", "fail": True}
    definition["automation"]["checks"] = ["outputs.accuracy > 0.9", fatal]
    await rig.call("apply", definition=definition)
    for accuracy, status in ((0.8, "succeeded"), (0.1, "failed")):
        rig.notebook(RECORDS.format(accuracy), f"print('Scored {accuracy}')")
        assert (await rig.run())["status"] == status
    (latest,) = rig.root.glob("automations/runs/*/latest.report.html")
    assert "Scored 0.8" in latest.read_text()
    assert "Scored 0.1" in latest.with_name("latest.ipynb").read_text()
    (mail,) = mailbox.mails
    assert "A check failed: outputs.accuracy &gt; 0.9" in mail.get_body(["html"]).get_content()
