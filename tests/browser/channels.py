"""The steps that add a channel, wherever its form is open."""

from playwright.sync_api import expect

from tests.browser.lab import button, field


def channel_form(scope, name="New channel"):
    return scope.get_by_role("group", name=name, exact=True)


def add_mail_channel(scope, port, *, name="mail", to="team@example.org", user="", password=""):
    """For an SMTP listener on loopback. The form must be open already."""
    form = channel_form(scope)
    button(form, "Mail").click()
    field(form, "Security").select_option("None")
    typed = {
        "Name": name,
        "SMTP server": "127.0.0.1",
        "Port": str(port),
        "User": user,
        "Password": password,
        "Sender": "Reports <reports@example.org>",
        "Default recipients": to,
    }
    for label, text in typed.items():
        field(form, label).fill(text)
    button(form, "Save channel").click()
    expect(form).to_have_count(0)
