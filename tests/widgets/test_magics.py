"""`%automation` and `%%automation`, in a real kernel."""

import json

import pytest

from tests.support.notebooks import declaration, every


def cell(flags, *arguments, **fields):
    return f"%%automation {flags}\n{json.dumps(declaration(*arguments, **fields))}"


def test_a_command_answers_with_a_table(execute, server):
    server.apply("line", every("1h"))
    assert "Every hour" in execute("%automation list").html
    assert "paused" in execute("%automation pause line").html
    assert server.call("get", key="line")["effectiveStatus"] == "paused"
    assert "succeeded" in execute("%automation run line --wait").html
    assert json.loads(execute("%automation get line --json").printed)["data"]["key"] == "line"
    assert "occurrences" in execute("%automation --help").printed
    assert execute("%automation").widgets == 1


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("%automation get absent", "[not_found]"),
        ("%automation lst", "No such command"),
        ("%automation get", "Missing argument"),
        ("%automation get 'open", "No closing quotation"),
        ("%automation serve", "in a terminal"),
        (cell("--replace"), "--apply"),
        (cell("--apply", path="absent.ipynb"), "absent.ipynb"),
        ("%%automation --apply\nautomation: [", "YAML"),
    ],
)
def test_a_mistake_gets_one_line_and_no_traceback(execute, source, complaint):
    sent = execute(source)
    assert complaint in sent.printed
    assert sent.printed.startswith("UsageError")


def test_a_channels_url_is_asked_for_and_so_stays_out_of_the_notebook(execute, server, webhook):
    sent = execute("%automation set-channel asked", answer=webhook.channels["hook"])
    assert ("JSON" in sent.html, "hunter2" in str(sent.contents)) == (True, False)
    assert server.call("test_channel", channel="asked")["delivered"]
    assert "asked" in execute("%automation list-channels").html


def test_a_cell_is_only_previewed_until_it_is_applied(execute, server):
    preview = execute(cell("", "cell", every("2h")))
    assert preview.widgets == 1
    assert "Every 2 hours" in preview.html
    assert server.request("get", key="cell").status_code == 404

    execute(cell("--apply --paused", "cell", every("2h")))
    first = server.call("get", key="cell")
    assert first["effectiveStatus"] == "paused"
    assert execute(cell("--apply", "cell", every("2h"))).printed == ""
    refusal = execute(cell("--apply", "cell", every("3h"))).printed
    assert "+    every: 3h" in refusal
    assert "--replace" in refusal
    assert server.call("get", key="cell")["revisionId"] == first["revisionId"]

    execute(cell("--apply --replace", "cell", every("3h")))
    assert server.call("get", key="cell")["description"] == "Every 3 hours"


def test_a_notebook_that_declares_itself_leaves_its_schedule_alone(server):
    own = cell("--apply --replace", "own", every("1h"), path="own.ipynb")
    server.notebook("%load_ext jupyter_automation", own, path="own.ipynb")
    applied = server.apply("own", every("5h"), path="own.ipynb")
    assert server.run("own")["status"] == "succeeded"
    assert server.call("get", key="own")["revisionId"] == applied["revisionId"]


def test_a_refusal_in_a_cell_shows_the_callers_line_and_none_of_ours(execute):
    sent = execute("import jupyter_automation as ja\nja.automation('absent')")
    (place, message) = next(each["traceback"] for each in sent.contents if "traceback" in each)
    assert place == "line 2, in <module>: ja.automation('absent')"
    assert message.startswith("AutomationError: There is no automation 'absent'")
