"""A message's recipients, subject and files, against a real SMTP listener."""

import pytest
from apprise.plugins.sendgrid import NotifySendGrid

from jupyter_automation import AutomationError
from jupyter_automation.engine.notifications import parcels
from jupyter_automation.model.drafts import read_draft
from tests.support.mailbox import body_of, files_of
from tests.support.notebooks import declaration, every, markdown
from tests.support.rig import MINUTE


@pytest.fixture
def rig(make_rig, mailbox, webhook):
    return make_rig(channels=mailbox.channels | webhook.channels)


def mail(**fields):
    return {"when": "succeeded", "channel": "mail", **fields}


def saved(rig, *names, size=1):
    for name in names:
        (file := rig.root / "run_files" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"x" * size)
    return [{"name": name, "path": f"run_files/{name}", "bytes": size} for name in names]


async def told(rig):
    return (await rig.detail((await rig.history())[-1]))["detail"]["notifications"]


async def test_values_in_a_subject_and_a_name_stay_text(rig, mailbox):
    subject = (
        "${title} ${status} ${scheduledDate}: ${inputs.who} ${outputs.sum} $${x} ${outputs.a.b}"
    )
    await rig.apply(
        title="../Über\r\nSales",
        inputs={"who": "a\r\nBcc: d@example.org ${title}"},
        notify=[mail(subject=subject, attach=["notebook", "*.csv"])],
    )
    result = {"outputs": {"sum": 0.1 + 0.2, "a": {"b": [1]}}, "saved_files": saved(rig, 'a"\n.csv')}
    await rig.finish(await rig.start(), output_path="job.ipynb", **result)
    (got,) = mailbox.mails
    assert got["Subject"] == (
        "../Über Sales succeeded 2027-01-04: a Bcc: d@example.org ${title} 0.3 ${x} [1]"
    )
    assert (got["Bcc"], mailbox.envelopes) == (None, [["b@example.org", "c@example.org"]])
    assert [*files_of(got)] == ["Über Sales 2027-01-04.ipynb", "Über Sales 2027-01-04 a .csv"]


async def test_a_value_that_the_run_lacks_never_stops_the_message(rig, mailbox):
    await rig.apply(notify=[mail(when=["succeeded", "failed"], subject="Sum: ${outputs.sum}")])
    await rig.finish(await rig.start(), "failed")
    await rig.finish(await rig.start())
    assert [each["Subject"] for each in mailbox.mails] == ["Failed: Sum: ?", "Sum: ?"]
    assert "lacks sum" in (await told(rig))[0]["warning"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"subject": "${inputs.dya}"}, "no input 'dya'"),
        ({"subject": "${inputs.token}"}, "a secret"),
        ({"subject": "${date}"}, "${scheduledDate}"),
        ({"subject": "${title"}, "stands for nothing"),
        ({"subject": "${outputs}"}, "stands for nothing"),
        ({"to": "a@example.org\nBcc: b@example.org"}, "not a mail address"),
        ({"to": "${inputs.day}"}, "not a mail address"),
        ({"to": " , "}, "to"),
        ({"channel": "hook", "to": "a@example.org"}, "is not mail"),
        ({"attach": "reprot"}, "'report'"),
        ({"attach": ["../*.csv"]}, "leaves output_dir"),
        ({"attach": ["/etc/passwd"]}, "leaves output_dir"),
        ({"attach": ["notebook", "pdf"]}, "No pdf is made"),
        ({"when": "failed", "body": "report"}, "Add succeeded"),
        ({"causes": "scheduled"}, "schedule"),
    ],
)
async def test_what_can_never_work_is_refused(rig, fields, cause):
    with pytest.raises(AutomationError) as refusal:
        await rig.apply(inputs={"day": 1}, secretInputs={"token": "PATH"}, notify=[mail(**fields)])
    assert cause in refusal.value.message


def test_other_spellings_are_the_same_declaration():
    def hashed(**fields):
        return read_draft(declaration(notify=[mail(**fields)])).declaration.content_hash()

    assert hashed(attach="notebook") == hashed(attach=["notebook"], body="summary") != hashed()
    assert hashed() == hashed(attach=[])
    typed = 'Finance <a@example.org>; "Sales, West" <b@example.org>, a@example.org,'
    assert hashed(to=typed) == hashed(to=["a@example.org", "b@example.org"])


@pytest.mark.slow
async def test_each_recipient_gets_it_once_though_one_is_refused(rig, mailbox):
    mailbox.unknown = {"typo@example.org"}
    await rig.apply(notify=[mail(to=["x@example.org", "typo@example.org", "o'y@example.org"])])
    await rig.finish(await rig.start())
    await rig.tick(MINUTE)
    assert "typo@example.org" in (await told(rig))[0]["error"]
    mailbox.unknown = set()
    await rig.tick(10 * MINUTE)
    assert mailbox.envelopes == [["x@example.org"], ["o'y@example.org"], ["typo@example.org"]]
    assert (await told(rig))[0]["status"] == "sent"


async def test_other_recipients_of_one_channel_are_no_repeat(rig, mailbox):
    await rig.apply(notify=[mail(when="failed", to=f"{name}@example.org") for name in "xyx"])
    for _ in range(2):
        await rig.finish(await rig.start(), "failed")
    assert sorted(mailbox.envelopes) == [["x@example.org"], ["y@example.org"]]


async def test_causes_keep_a_run_by_hand_from_readers(rig, mailbox):
    owner = mail(to="owner@example.org")
    await rig.apply(
        trigger=every("1m"), notify=[mail(to="x@example.org", causes="schedule"), owner]
    )
    await rig.finish(await rig.start())
    assert mailbox.envelopes == [["owner@example.org"]]
    await rig.finish(await rig.begin(MINUTE))
    assert sorted(mailbox.envelopes[1:]) == [["owner@example.org"], ["x@example.org"]]


async def test_a_file_that_is_missing_gone_or_too_large_is_named(rig, mailbox, monkeypatch):
    monkeypatch.setattr(parcels, "MAX_ATTACHED_BYTES", 10)
    await rig.apply(notify=[mail(attach=["**/*.csv", "a.csv", "*.xlsx"])])
    files = saved(rig, "a.csv", "b.csv", size=6) + saved(rig, "gone.csv", "in/c.csv", "d.txt")
    (rig.root / "run_files/gone.csv").unlink()
    await rig.finish(await rig.start(), saved_files=files)
    (got,) = mailbox.mails
    assert [*files_of(got)] == ["job 2027-01-04 a.csv", "job 2027-01-04 in c.csv"]
    for text in (body_of(got, "plain"), (await told(rig))[0]["warning"]):
        assert "b.csv is not attached: it is too large" in text
        assert "gone.csv is not attached: it has gone" in text
        assert "no *.xlsx" in text


async def test_a_channel_that_takes_no_html_gets_the_subject_and_the_values(rig, webhook):
    await rig.apply(title="KPIs", notify=[mail(channel="hook", body="report")])
    result = {"output_path": "job.ipynb", "outputs": {"revenue": 12.5}, "warnings": ["!ls failed"]}
    await rig.finish(await rig.start(), **result)
    (got,) = webhook.received
    assert got["title"] == "KPIs, 4 January 2027"
    assert got["message"].splitlines() == ["revenue: 12.5", "", "The run had 1 warning."]
    assert (await told(rig))[0]["warning"] is None


async def test_recipients_are_not_dropped_unseen_if_the_channel_changes(rig, mailbox, webhook):
    await rig.call("set_channel", name="own", url=mailbox.channels["mail"])
    await rig.apply(notify=[mail(channel="own", to="x@example.org")])
    await rig.call("set_channel", name="own", url=webhook.channels["hook"])
    await rig.finish(await rig.start())
    assert "is not mail" in (await told(rig))[0]["warning"]


async def test_a_message_that_an_older_release_left_keeps_its_file(rig, mailbox):
    mailbox.unknown = {"b@example.org", "c@example.org"}
    await rig.apply(notify=[mail()])
    await rig.finish(await rig.start())
    rig.sql("UPDATE notifications SET attachment = 'job.ipynb'")
    mailbox.unknown = set()
    await rig.tick(MINUTE)
    assert [*files_of(mailbox.mails[0])] == ["job.ipynb"]


async def test_a_mail_service_with_no_inline_pictures_gets_its_own_recipients(
    make_rig, monkeypatch
):
    sent = []

    def send(service, body, attach=None, **options):
        sent.append((service.targets, service.cc, "Prose" in body, [each.name for each in attach]))
        return True

    monkeypatch.setattr(NotifySendGrid, "send", send)  # Its address cannot be changed.
    rig = make_rig(channels={"mail": "sendgrid://key:a@example.org/b@example.org?cc=c@example.org"})
    rig.notebook(markdown("Prose and $x$"), "1")
    await rig.apply(notify=[mail(body="report", to=["x@example.org", "o'y@example.org"])])
    await rig.finish(await rig.start(), output_path="job.ipynb")
    assert sent == [(["x@example.org"], set(), True, ["job 2027-01-04.html"])]
    assert "o'y@example.org: Apprise cannot" in (await told(rig))[0]["error"]
