"""Against real SMTP and HTTP listeners on loopback."""

import asyncio
import json
import sys

import pytest
from apprise.plugins.custom_json import NotifyJSON

from jupyter_automation import AutomationError
from tests.support.notebooks import every
from tests.support.rig import HOUR, MINUTE
from tests.support.server import free_port
from tests.support.webhook import listening

EVERYTHING = ["failed", "recovered", "missed", "blocked"]


@pytest.fixture
async def hooked(make_rig, webhook):
    rig = make_rig(channels=webhook.channels)
    await rig.apply(trigger=every("1m"), notify=[{"when": EVERYTHING, "channel": "hook"}])
    return rig


async def test_mail_has_the_cell_the_error_a_link_and_the_report(make_rig, pool, mailbox):
    failed = await make_rig(pool=pool, channels=mailbox.channels).run_cells(
        "print('so far')",
        "{}['<b>revenue</b>']",
        title="Sales\nBcc: c@example.org",
        formats=["report"],
        notify=[{"when": ["failed"], "channel": "mail", "attach": "report"}],
    )
    (mail,) = mailbox.mails
    assert (mail["Subject"], mail["Bcc"]) == ("Sales Bcc: c@example.org failed", None)
    text = mail.get_body(["plain"]).get_content()
    assert "cell 2: KeyError: '<b>revenue</b>'" in text
    assert f"http://jupyter.test/lab/tree/{failed['outputPath']}" in text
    assert mail.get_body(["html"]) is None
    (attachment,) = mail.iter_attachments()
    assert b"so far" in attachment.get_payload(decode=True)
    assert failed["detail"]["notifications"][0]["status"] == "sent"


@pytest.mark.slow
async def test_a_minutely_failure_sends_one_message_an_hour(hooked, webhook):
    for _ in range(70):
        await hooked.finish(await hooked.begin(MINUTE), "failed")
    assert webhook.titles() == ["job failed"] * 2
    assert "stands for 58 earlier" in webhook.received[1]["message"]
    await hooked.finish(await hooked.begin(MINUTE))
    await hooked.guarded("pause")
    await hooked.tick(2 * HOUR)
    assert webhook.titles()[2:] == ["job has recovered"]


async def test_flapping_is_held_back_and_ends_on_the_truth(hooked, webhook):
    for status in ["failed", "succeeded"] * 10 + ["failed"]:
        await hooked.finish(await hooked.begin(MINUTE), status)
    await hooked.guarded("pause")
    await hooked.tick(HOUR)
    assert webhook.titles() == ["job failed", "job has recovered", "job failed"]


async def test_missed_and_blocked(hooked, webhook):
    await hooked.finish(await hooked.begin(HOUR))
    (hooked.root / "job.ipynb").unlink()
    for _ in range(3):
        await hooked.tick(MINUTE)
    assert webhook.titles() == ["job missed a run", "job is blocked"]
    assert "Skipped 59 slots" in webhook.received[0]["message"]
    assert "no notebook 'job.ipynb'" in webhook.received[1]["message"]


async def test_only_the_last_attempt_is_news(hooked, webhook):
    await hooked.guarded("update", patch={"policy": {"retry": {"attempts": 2, "delay": "1s"}}})
    await hooked.finish(await hooked.begin(MINUTE), "failed")
    assert webhook.received == []
    await hooked.finish(await hooked.begin(1000), "failed")
    assert webhook.titles() == ["job failed"]


async def test_a_refused_message_is_retried(hooked, webhook):
    webhook.status = 503
    await hooked.finish(await hooked.begin(MINUTE), "failed")
    (told,) = (await hooked.detail((await hooked.history())[0]))["detail"]["notifications"]
    assert (told["status"], "503" in told["error"]) == ("pending", True)
    findings = (await hooked.call("doctor"))["findings"]
    assert [f["subject"] for f in findings if f["level"] == "error"] == ["channels"]
    assert "hunter2secret" not in json.dumps([told, findings])
    webhook.status = 200
    await hooked.tick(30_000)
    assert webhook.titles() == ["job failed"]


async def test_a_hanging_channel_delays_no_run_and_a_crash_loses_no_message(
    hooked, webhook, make_rig
):
    webhook.open.clear()
    (await hooked.begin(MINUTE)).finish("failed")
    await hooked.engine.tick()
    hooked.clock.now += MINUTE
    await hooked.engine.tick()
    while await hooked.statuses() != ["failed", "running"]:
        await asyncio.sleep(0.01)
    assert hooked.context.tasks.under_way("Sending a notification")
    await hooked.close()
    webhook.open.set()
    successor = make_rig(channels=webhook.channels)
    await successor.tick(MINUTE)
    first = await successor.detail((await successor.history())[0])
    assert [(n["status"], n["attempts"]) for n in first["detail"]["notifications"]] == [("sent", 2)]


@pytest.mark.parametrize("late_answer", [200, 503])
async def test_a_slow_try_does_not_undo_a_later_one(hooked, webhook, make_rig, late_answer):
    webhook.open.clear()
    (await hooked.begin(MINUTE)).finish("failed")
    while not hooked.context.tasks.under_way("Sending a notification"):
        await hooked.engine.tick()
        await asyncio.sleep(0)
    await hooked.guarded("pause")
    with listening() as quick:
        await make_rig(channels=quick.channels).tick(3 * MINUTE)
        assert quick.titles() == ["job failed"]
    webhook.status = late_answer
    webhook.open.set()
    await hooked.context.tasks.finish()
    assert hooked.sql("SELECT status, attempts, error FROM notifications") == [("sent", 2, None)]


async def test_test_channel(make_rig, webhook, monkeypatch):
    dead = f"json://127.0.0.1:{free_port()}"
    rig = make_rig(channels=webhook.channels | {"dead": dead, "typo": "nothing://hunter2secret"})
    assert (await rig.call("test_channel", channel="hook"))["delivered"]
    assert len(webhook.received) == 1
    assert "onnection" in (await rig.call("test_channel", channel="dead"))["error"]
    with pytest.raises(AutomationError, match="does not accept the URL of channel typo"):
        await rig.call("test_channel", channel="typo")
    with pytest.raises(AutomationError, match="Did you mean 'hook'"):
        await rig.call("test_channel", channel="hoock")
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(AutomationError, match=r"pip install 'jupyter-automation\[notify\]'"):
        await rig.call("test_channel", channel="hook")


@pytest.mark.parametrize(
    ("ending", "policy", "why"),
    [
        ("timed_out", {"pauseAfterFailures": 1}, "Paused after"),
        ("outcome_unknown", {"onUnknownOutcome": "pause"}, "acknowledge"),
    ],
)
async def test_any_failure_is_news_and_so_is_the_pause_that_follows(
    hooked, webhook, ending, policy, why
):
    await hooked.guarded("update", patch={"policy": policy})
    await hooked.finish(await hooked.start(), ending)
    told = {each["title"]: each["message"] for each in webhook.received}
    assert (told.keys(), why in told["job is blocked"]) == ({"job failed", "job is blocked"}, True)


async def test_nothing_is_sent_that_was_not_asked_for(hooked, webhook):
    await hooked.finish(await hooked.start())
    await hooked.finish(await hooked.start(), "cancelled")
    await hooked.guarded("pause")
    await hooked.tick(HOUR)
    assert webhook.received == []


async def test_a_different_error_goes_at_once_but_none_can_flood(hooked, webhook):
    async def fail(summary):
        await hooked.finish(await hooked.begin(MINUTE), "failed", summary=summary)

    for summary in ("no rows at 08:01 in /tmp/tmpabc", "no rows at 08:02 in /tmp/tmpxyz", "denied"):
        await fail(summary)
    assert ["denied" in each["message"] for each in webhook.received] == [False, True]
    for letter in "abcdefghij":
        await fail(f"KeyError: '{letter}'")
    assert len(webhook.received) == 5


@pytest.mark.parametrize("service", ["takes no files", "warns"])
async def test_an_attachment_that_is_dropped_is_told(make_rig, webhook, monkeypatch, service):
    if service == "warns":  # As Slack's webhooks do.
        send = NotifyJSON.send

        def dropping(self, body, attach=None, **options):
            self.logger.warning("Webhooks do not support attachments.")
            return send(self, body, **options)

        monkeypatch.setattr(NotifyJSON, "send", dropping)
    else:
        monkeypatch.setattr(NotifyJSON, "attachment_support", False)
    rig = make_rig(channels=webhook.channels)
    await rig.apply(notify=[{"when": "succeeded", "channel": "hook", "attach": "notebook"}])
    await rig.finish(await rig.start(), output_path="job.ipynb")

    (told,) = (await rig.detail((await rig.history())[0]))["detail"]["notifications"]
    assert (told["status"], "attach" in told["warning"]) == ("sent", True)
    findings = (await rig.call("doctor"))["findings"]
    assert any(told["warning"] in each["message"] for each in findings)
