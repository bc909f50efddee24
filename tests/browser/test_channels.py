"""Channels, added and tried in the panel and in a widget, against real listeners."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.channels import add_mail_channel, channel_form
from tests.browser.lab import button, field, row
from tests.support.mailbox import mail_server
from tests.support.server import free_port

PASSWORD = " s3cr3t:/ö?#%41+&@ "
STORED = "JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])"


@pytest.fixture(autouse=True)
def no_channels_left(server):
    yield
    for each in server.call("list", limit=100)["automations"]:
        server.call("remove", key=each["key"], expectedActivationId=each["activationId"])
    for each in server.call("list_channels")["channels"]:
        if not each["isConfigured"]:
            server.call("remove_channel", name=each["name"])


def test_mail_is_added_tried_corrected_and_removed(desk, server):
    panel = desk.dashboard()
    button(panel, "Channels").click()
    expect(row(panel, "team").get_by_role("button")).to_have_text(["Send a test"])
    button(panel, "Add channel").click()
    button(panel, "Save channel").click()
    expect(field(panel, "SMTP server")).to_be_focused()
    desk.check_looks("channel-form")

    with mail_server(PASSWORD) as inbox:
        add_mail_channel(panel, inbox.port, user="me", password="s3cr3t, but wrong")
        mail = row(panel, "Mail ·")
        button(mail, "Send a test").click()
        expect(mail).to_contain_text("The server refused the user or the password.")

        button(mail, "Replace").click()
        form = channel_form(panel, "Replace mail")
        expect(field(form, "Password")).to_have_value("")
        field(form, "Security").select_option("None")
        typed = {"SMTP server": "127.0.0.1", "Port": str(inbox.port), "User": "me@example.org"}
        for label, text in (typed | {"Password": PASSWORD}).items():
            field(form, label).fill(text)
        assert "s3cr3t" not in desk.page.evaluate(STORED)
        field(form, "Password").press("Enter")
        expect(button(mail, "Replace")).to_be_focused()
        expect(mail).not_to_contain_text("refused")
        button(mail, "Send a test").click()
        expect(mail).to_contain_text("Sent.")
    assert (inbox.logins[-1], inbox.recipients) == (
        ("me@example.org", PASSWORD),
        ["me@example.org"],
    )
    assert "s3cr3t" not in desk.page.evaluate(STORED) + desk.page.content()

    server.notebook("1")
    job = server.apply(notify=[{"when": "failed", "channel": "mail"}])
    button(mail, "Remove").click()
    expect(mail).to_contain_text("mail is used by job.")
    expect(button(mail, "Remove it")).to_have_count(0)
    server.call("remove", key="job", expectedActivationId=job["activationId"])
    button(mail, "Remove it").click()
    expect(mail).to_have_count(0)


def test_a_refusal_keeps_what_was_typed_and_adding_never_replaces(desk, server, webhook):
    dead = f"json://127.0.0.1:{free_port()}"
    server.call("set_channel", name="webhook", url=dead)
    server.notebook("1 / 0")
    server.apply("sales", notify=[{"when": "failed", "channel": "webhook"}])
    server.run("sales")
    panel = desk.dashboard()
    button(panel, "Channels").click()
    expect(row(panel, "used by sales")).to_contain_text("1 message waiting")
    expect(row(panel, "used by sales")).to_contain_text("Nothing listens there.")
    button(panel, "Add channel").click()
    form = channel_form(panel)

    button(form, "Other").click()
    field(form, "Apprise URL").fill("nothing://here")
    button(form, "Save channel").click()
    expect(form).to_contain_text("It knows no such service")
    expect(field(form, "Apprise URL")).to_have_value("nothing://here")
    button(form, "Webhook").click()
    field(form, "Webhook address").fill(f"http://127.0.0.1:{webhook.server_port}/in")
    field(form, "Name").fill("webhook")
    button(form, "Save channel").click()
    expect(form).to_contain_text("A channel has this name.")
    desk.check_looks("channels")
    field(form, "Name").fill("")
    button(form, "Save channel").click()

    button(row(panel, "webhook-2"), "Send a test").click()
    expect(row(panel, "webhook-2")).to_contain_text("Sent.")
    assert webhook.titles() == ["Test message from jupyter-automation"]


def test_a_widget_adds_one_and_saves_nothing_of_it(lab, server):
    widget = lab.widgets("from jupyter_automation.widgets import Dashboard\nDashboard()")
    button(widget, "Channels").click()
    button(widget, "Add channel").click()
    with mail_server(PASSWORD) as inbox:
        add_mail_channel(widget, inbox.port, user="me", password=PASSWORD)
        button(row(widget, "Mail ·"), "Send a test").click()
        expect(widget).to_contain_text("Sent.")
    assert [(each["From"], each["To"]) for each in inbox.mails] == [
        ("Reports <reports@example.org>", "team@example.org")
    ]

    lab.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    lab.page.wait_for_function(
        "jupyterapp.commands.isToggled('@jupyter-widgets/jupyterlab-manager:saveWidgetState')"
    )
    lab.command("docmanager:save")
    (saved,) = (file.read_text() for file in server.root.glob("widgets-*.ipynb"))
    assert "channels" in json.dumps(json.loads(saved)["metadata"]["widgets"])
    assert "s3cr3t" not in saved + lab.page.evaluate(STORED) + server.log_path.read_text()
