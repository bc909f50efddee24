"""The panel's forms, run in Node: Apprise must make of each URL exactly what was typed.

Slack and Teams are never contacted. What would be sent to them is read off before it is.
"""

import json
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from hypothesis import example, given, settings
from hypothesis import strategies as st

from jupyter_automation.engine.notifications.channels import open_channel
from tests.support.mailbox import mail_server
from tests.support.server import free_port

FRONT_END = Path(__file__).parents[2] / "labextension"
RELAY = """
import { createInterface } from "node:readline";
import { FORMS, kindOf } from "./src/channels/forms";
createInterface(process.stdin).on("line", (line) => {
  const [kind, typed] = JSON.parse(line);
  try {
    console.log(JSON.stringify(kind === "kindOf" ? kindOf(typed) : FORMS[kind].url(typed)));
  } catch (fault) {
    console.log(JSON.stringify({ field: fault.field, message: fault.message }));
  }
});
"""
PASSWORD = " p@ss:w/ö?r#d%41+&=;, json://x/#\\\"'€😀 "
MAIL = {"server": "127.0.0.1", "sender": "reports@example.org", "security": "insecure"}
TRIGGER = (
    "triggers/manual/paths/invoke?api-version={}&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=a-B_9"
)
PLATFORM = "https://default0a.1b.environment.api.powerplatform.com:443/powerautomate/automations"


@pytest.fixture(scope="module")
def form():
    bundle = [FRONT_END / "node_modules/.bin/esbuild", "--bundle", "--platform=node"]
    script = subprocess.check_output(bundle, input=RELAY, text=True, cwd=FRONT_END)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", "-e", script], **pipes) as node:

        def fill(kind, typed):
            print(json.dumps([kind, typed]), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield fill


def service_of(url):
    assert url.isprintable()
    (service,) = open_channel({"new": url}, "new")
    return service


async def tried(rig, url):
    await rig.call("set_channel", name="new", url=url)
    return await rig.call("test_channel", channel="new")


@settings(max_examples=300)
@given(st.text(min_size=1), st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
@example(PASSWORD, "CORP\\me@example.org")
@example("%2541", "%40")
def test_a_login_holds_any_character(form, password, user):
    service = service_of(form("mail", MAIL | {"user": user, "password": password}))
    assert (service.user, service.password) == (user, password)


@pytest.mark.parametrize(
    "server", ["smtp.example.org", "gmail.com", "mail_relay", "10.1.2.3", "::1"]
)
@pytest.mark.parametrize(("security", "port"), [("starttls", 587), ("ssl", 465), ("insecure", 25)])
async def test_mail_goes_where_and_how_it_was_told(rig, form, server, security, port):
    typed = {"server": server, "security": security, "user": "me+a@example.com", "password": "x"}
    plain = service_of(form("mail", typed))
    assert (plain.smtp_host, plain.port, plain.secure_mode) == (server, port, security)
    assert (plain.user, plain.from_addr[1], plain.targets[0][1]) == (typed["user"],) * 3

    to = "a+b@example.org, Änne <c%41@example.org>;D.e@Example.org"
    more = {"port": "2525", "sender": "R&D 100%41 <r+d@example.org>", "to": to}
    await rig.call("set_channel", name="new", url=(url := form("mail", typed | more)))
    full = service_of(url)
    assert (full.port, tuple(full.from_addr)) == (2525, ("R&D 100%41", "r+d@example.org"))
    assert full.targets == [
        (False, "a+b@example.org"),
        ("Änne", "c%41@example.org"),
        (False, "D.e@Example.org"),
    ]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    file = tmp_path_factory.mktemp("tls") / "loopback.pem"
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*command.split(), "-keyout", file, "-out", file], check=True, capture_output=True
    )
    return file


@pytest.mark.parametrize(
    ("security", "not_offered"), [("insecure", "PLAIN"), ("starttls", "LOGIN"), ("ssl", "LOGIN")]
)
async def test_the_mail_server_gets_the_password_as_typed(
    rig, form, certificate, monkeypatch, security, not_offered
):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    tls = {"starttls": {"tls_context": context}, "ssl": {"ssl_context": context}}.get(security, {})
    with mail_server(PASSWORD, auth_exclude_mechanism=[not_offered], **tls) as inbox:
        typed = MAIL | {"security": security, "port": str(inbox.port), "user": "jörg"}
        url = form("mail", typed | {"password": PASSWORD})
        if tls:
            assert "certificate is not trusted" in (await tried(rig, url))["error"]
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (await tried(rig, url))["error"] is None
    assert (inbox.logins, inbox.recipients) == ([("jörg", PASSWORD)], [MAIL["sender"]])


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ({"password": "wrong"}, "refused the user or the password"),
        ({"security": "starttls"}, "offers no such security"),
        ({"security": "ssl"}, "does not speak TLS"),
        ({"port": str(free_port())}, "Nothing listens"),
    ],
)
async def test_a_slip_in_the_mail_form_is_named(rig, form, slip, cause):
    with mail_server("right") as inbox:
        typed = MAIL | {"port": str(inbox.port), "user": "me", "password": "right"}
        assert cause in (await tried(rig, form("mail", typed | slip)))["error"]


@pytest.mark.parametrize(
    ("kind", "address"),
    [
        ("slack", "https://hooks.slack.com/services/T0A1/B0B2/c3D4e5"),
        ("slack", "https://hooks.slack-gov.com/services/T0A1/B0B2/c3D4e5"),
        ("slack", "https://hooks.slack.com/triggers/T0A1/123/c3d4e5"),
        ("slack", "https://hooks.slack.com/workflows/T0A1/A0B2/123/c3D4e5"),
        (
            "teams",
            f"https://prod-1.westus.logic.azure.com:443/workflows/0a1b/{TRIGGER.format('2016-06-01')}",
        ),
        ("teams", f"{PLATFORM}/direct/workflows/0a1b/{TRIGGER.format(1)}"),
        ("teams", f"{PLATFORM}/direct/cu/12/workflows/0a1b/{TRIGGER.format(1)}"),
        ("webhook", "https://example.org:8443/hook?token=a"),
    ],
)
async def test_a_pasted_address_is_the_one_that_is_posted_to(rig, form, monkeypatch, kind, address):
    def keep(session, request, **_):
        posted.append(request.url)
        raise requests.ConnectionError

    posted = []
    monkeypatch.setattr(requests.Session, "send", keep)
    await tried(rig, form(kind, {"address": f" {address} "}))
    assert posted == [address]
    (channel,) = (await rig.call("list_channels"))["channels"]
    assert form("kindOf", channel["service"]) == kind


@pytest.mark.parametrize(
    "target",
    [
        "/",
        "/a/b",
        "/a/b/",
        "/a/?token=x",
        "/?token=x",
        "/a?token=x/",
        "/a%2Fb/c%20d/%C3%BC/100%2541/e+f/g:h@i,j=k",
        "/a?method=get&verify=no&user=u&Key=%2541+%2B%26%3D%3B&pad=%20x%20&to=json://b&empty=",
    ],
)
async def test_a_webhook_is_asked_for_what_was_typed(rig, form, target):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            asked.append((urlsplit(self.path), self.headers["Authorization"]))
            self.send_response(200)
            self.end_headers()

    asked = []
    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.handle_request, daemon=True).start()
        address = f"http://me:p%40ss@127.0.0.1:{listener.server_port}{target}"
        assert (await tried(rig, form("webhook", {"address": address})))["delivered"]
    ((got, login),), typed = asked, urlsplit(target)
    assert got.path == typed.path.replace(",", "%2C")  # Which a server reads as the same.
    assert parse_qsl(got.query, True) == parse_qsl(typed.query, True)
    assert login == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize(
    ("kind", "typed", "field"),
    [
        ("mail", {}, "server"),
        ("mail", MAIL | {"server": "smtp://example.org:25"}, "server"),
        ("mail", MAIL | {"port": "65536"}, "port"),
        ("mail", MAIL | {"user": "me"}, "password"),
        ("mail", MAIL | {"password": "secret"}, "user"),
        ("mail", MAIL | {"sender": "", "user": "me", "password": "secret"}, "sender"),
        ("slack", {"address": "https://app.slack.com/client/T1"}, "address"),
        ("teams", {"address": "https://x.webhook.office.com/webhookb2/1"}, "address"),
        ("webhook", {"address": "example.org/hook"}, "address"),
        ("webhook", {"address": "https://example.org/a//b"}, "address"),
        ("webhook", {"address": "https://example.org/a;b"}, "address"),
        ("webhook", {"address": "https://example.org/?a=1&a=2"}, "address"),
        ("other", {"address": " "}, "address"),
    ],
)
def test_what_would_not_arrive_as_typed_is_refused_at_its_field(form, kind, typed, field):
    assert form(kind, typed)["field"] == field
