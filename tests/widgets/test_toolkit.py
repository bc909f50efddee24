"""The widgets' Python side. What they do in a page is tested in tests/browser."""

import json
import sys

import pytest

from tests.support.notebooks import cron


@pytest.fixture(scope="module", autouse=True)
def nightly(server):
    applied = server.apply("nightly", cron("15 2 * * *"), title="<b>Nightly</b>")
    guard = {"key": "nightly", "expectedActivationId": applied["activationId"]}
    server.run("nightly")
    version = server.call("get_state", **guard)["stateVersion"]
    server.call("checkpoint", **guard, expectedStateVersion=version, state={"cursor": 7})


@pytest.mark.parametrize(
    ("widget", "shown"),
    [
        ("Dashboard()", "&lt;b&gt;Nightly&lt;/b&gt;"),
        ("Dashboard(search='other')", "No automations."),
        ("Dashboard('nightly')", "job.ipynb"),
        ("Editor(key='nightly')", "02:15"),
        ("Editor('job.ipynb')", "A draft for job.ipynb."),
        ("Editor(declaration='automation: {}')", "schemaVersion"),
        ("Upcoming('nightly', count=1)", "&lt;b&gt;Nightly&lt;/b&gt;"),
        ("Occurrences('nightly')", "succeeded"),
        ("Occurrences('nightly', status='failed')", "No occurrences."),
        ("Occurrences()", "No automation is chosen."),
        ("State('nightly')", "&quot;cursor&quot;: 7"),
        ("State('nighty')", "nighty"),
    ],
)
def test_a_widget_comes_with_a_table_for_readers_without_a_kernel(execute, widget, shown):
    sent = execute(widget)
    assert (sent.widgets, sent.error) == (1, "")
    assert shown in sent.html


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("Upcoming(cont=3)", "takes no argument 'cont'"),
        ("Upcoming(count=0)", "less than 1"),
        ("Occurrences(status='broken')", "'outcome_unknown'"),
        ("Editor().valid = True", "read-only"),
        ("Editor('../outside.ipynb')", "outside"),
    ],
)
def test_mistakes_are_refused_at_once(execute, source, complaint):
    assert complaint in execute(source).error


def test_nothing_sent_to_the_page_holds_a_credential(execute, server):
    (card,) = server.home.glob("runtime/automation-*.json")
    sent = execute(
        "import jupyter_automation as ja\n"
        f"for client in (None, ja.connect({server.url!r}, {server.token!r})):\n"
        "    for kind in (Dashboard, Editor, Occurrences, State, Upcoming):\n"
        "        display(kind(key='nightly', client=client))"
    )
    assert sent.widgets == 10
    for secret in (server.token, json.loads(card.read_text())["secret"]):
        assert secret not in json.dumps(sent.contents)


def test_without_a_server_a_widget_says_how_to_start_one(server, tmp_path):
    alone = f"import os\nos.environ['JUPYTER_RUNTIME_DIR'] = {str(tmp_path)!r}\n"
    done = server.shell(
        sys.executable,
        "-m",
        "IPython",
        "-c",
        alone + "import jupyter_automation as ja\nja.dashboard()",
    )
    assert "Start one with `jupyter automation serve`" in done.stdout
