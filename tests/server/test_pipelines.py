"""Workflows, tools, events, packs and backfill, from Python and the shell."""

import json
from datetime import UTC, date, datetime

import pytest
import yaml

import jupyter_automation as ja
from tests.support.manifests import starting, step, write_tool, write_workflow, write_yaml
from tests.support.notebooks import (
    LOG_START,
    WAIT_FOR_GO,
    cron,
    declaration,
    parameters,
    printed,
    starts,
)
from tests.support.rig import START
from tests.support.server import eventually


@pytest.fixture
def folder(here, key, monkeypatch):
    """The caller's, which is not the workspace's root."""
    here.set_clock(START)
    monkeypatch.chdir(here.notebook(LOG_START, path=f"{key}/job.ipynb").parent)
    return here.root / key


def test_paths_start_at_the_callers_folder(folder, key, cli):
    client = ja.connect()
    write_yaml(folder / "pack.yaml", pack={"key": key})
    assert client.publish_workflow("job.ipynb").key == f"{key}.job"
    assert client.install_tool(folder / write_tool(folder, id=key)).folder == f"{key}/tool"
    assert cli("import-pack", ".", "--json")["data"]["key"] == key
    assert "version       2.0.0" in cli("publish-workflow", "job.ipynb", "--version=2.0.0").stdout
    for command in ("list-workflows", "list-tools", "list-packs"):
        assert key in cli(command).stdout
    assert "retired" in cli("retire-tool", key, "--revision=1").stdout
    assert "outside the server's workspace" in cli("install-tool", "/", exits=2).stderr


def test_a_watched_folders_name_is_no_pattern(here, folder, key, monkeypatch):
    monkeypatch.chdir(here.notebook("1", path=f"{key}/[2027]/job.ipynb").parent)
    trigger = ja.schedule("job.ipynb", on_file="in/*.csv").get().definition["automation"]["trigger"]
    assert trigger["glob"] == f"{key}/[[]2027]/in/*.csv"


def test_a_dry_run_shows_the_difference(folder, key, cli):
    write_yaml(folder / "pack.yaml", pack={"key": key, "automations": ["a.yaml"]})
    (folder / "a.yaml").write_text(yaml.safe_dump(declaration(key, title="Before")))
    cli("import-pack", ".")
    (folder / "a.yaml").write_text(yaml.safe_dump(declaration(key, title="After")))
    shown = cli("import-pack", ".", "--dry-run").stdout
    assert "\n    -  title: Before\n    +  title: After\n" in shown
    assert ja.automation(key).get().title == "Before"


def test_a_failed_step_is_shown_and_retried_alone(here, folder, key, cli):
    here.notebook("open('repaired')", path=f"{key}/fragile.ipynb")
    steps = step("first"), step("second", "first", notebook="fragile.ipynb")
    ja.connect().publish_workflow(write_workflow(folder, *steps, key=key))
    failed = ja.schedule(workflow=key).run().wait()
    assert [(each.id, each.status) for each in failed.steps()] == [
        ("first", "succeeded"),
        ("second", "failed"),
    ]
    assert "FileNotFoundError" in failed.steps()._repr_html_()
    assert (
        "second  failed"
        in cli("retry-occurrence", key, failed.occurrence_id, "--wait", exits=1).stdout
    )
    (folder / "repaired").touch()
    repaired = failed.retry().wait()
    assert [each.attempt for each in repaired.steps()] == [1, 3]
    assert (repaired.status, starts(folder)) == ("succeeded", [failed.occurrence_id])


def test_a_workflows_text_input_stays_as_typed(here, folder, key, cli):
    here.notebook(parameters("tag = n = None"), "print([tag, n])", path=f"{key}/job.ipynb")
    only = step("only", inputs={"tag": "${inputs.tag}", "n": "${inputs.n}"})
    inputs = {"tag": {"type": "string"}, "n": {"type": "number"}}
    cli("publish-workflow", write_workflow(folder, only, key=key, inputs=inputs))
    cli("schedule", "--workflow", key, "-i", "tag=1.10", "-i", "n=1.10")
    assert printed(here.root / here.run(key)["outputPath"]) == "['1.10', 1.1]\n"


def test_a_cycle_through_a_notebooks_own_event_is_cut(here, folder, key, cli):
    here.notebook(
        f"import jupyter_automation as ja\nja.connect().emit('custom.{key}')",
        path=f"{key}/job.ipynb",
    )
    cli("schedule", "job.ipynb", "--key", key, "--on-event", f"custom.{key}")
    assert key in cli("emit", f"custom.{key}").stdout
    first, second = eventually(lambda: (found := here.history(key))[1:] and found)
    assert (here.ended(first)["status"], second["reason"]) == ("succeeded", "cycle")


def test_apply_takes_a_dict_text_or_a_file(folder, key):
    declared = declaration(key, title="First")
    (folder / "a.json").write_text(json.dumps(declared))
    forms = (declared, yaml.safe_dump(declared), "a.json", folder / "a.json")
    assert len({ja.apply(form).get().revision_id for form in forms}) == 1
    with pytest.raises(ja.AutomationError, match="replace=True"):
        ja.apply(declaration(key, title="Second"))
    assert ja.apply(declaration(key, title="Second"), replace=True).get().title == "Second"
    with pytest.raises(ja.AutomationError, match="There is no workflow 'absent'"):
        ja.apply(starting(f"{key}.other", workflow="absent"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"every": "1h", "on_file": "*.csv"}, "every and on_file are both given"),
        ({"workflow": "flow"}, "path, or else a workflow"),
        ({"version": "1.0.0"}, "path, or else a workflow"),
        ({"after": "nobody"}, "no automation 'nobody'"),
        ({"match": {"a": "b"}}, "match filters events"),
        ({"on_event": "order"}, "custom.<name>"),
        ({"on_file": "../../*.csv"}, "leaves the workspace"),
    ],
)
def test_a_muddled_trigger_or_target_is_refused(folder, arguments, words):
    with pytest.raises(ja.AutomationError, match=words):
        ja.schedule("job.ipynb", **arguments)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        # Clocks go forward on the 8th, so that day has 23 hours.
        ("2026-03-08", "2026-03-08", ["08T00:00:00-05:00", "08T23:00:00-04:00"]),
        (date(2026, 3, 7), "2026-03-07 22:59", ["07T00:00:00-05:00"]),
        (datetime(2026, 3, 7, 23), datetime(2026, 3, 8, 4, tzinfo=UTC), ["07T23:00:00-05:00"]),
        ("2027-01-03T12:00", None, ["03T23:00:00-05:00", "04T00:00:00-05:00"]),
    ],
)
def test_a_backfills_dates_are_in_the_triggers_zone(folder, key, start, end, expected):
    nightly = ja.apply(declaration(key, cron("0 0,23 * * *", "America/New_York")))
    dry = nightly.backfill(start, end, dry_run=True)
    assert [slot.scheduled_at[8:] for slot in dry.slots] == expected
    assert (dry.wait().queued, dry.cancel(), len(nightly.occurrences())) == (0, 0, 0)


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        ("01/02/2026", "2026-03-01", "Write 2027-01-31"),
        ("2026-03-02", "2026-03-01", "2026-03-02 is after 2026-03-01"),
        ("2026-03-01", "9999-12-31", "from 1971 to 8998"),
    ],
)
def test_a_bad_range_is_named(folder, key, cli, start, end, words):
    ja.apply(declaration(key, cron("0 0 * * *")))
    assert words in cli("backfill", key, "--from", start, "--to", end, exits=2).stderr


def test_a_backfill_is_followed_and_cancelled(here, folder, key, cli):
    here.notebook(WAIT_FOR_GO, path=f"{key}/job.ipynb")
    daily = ja.schedule("job.ipynb", key=key, cron="0 0 * * *", timezone="UTC")
    backfill = daily.backfill("2026-01-01", "2026-01-05")
    eventually((folder / "waiting").exists)
    with pytest.raises(TimeoutError, match="4 queued, 1 running"):
        backfill.wait(timeout=0)
    assert backfill.cancel() == 4
    (folder / "go").touch()
    assert backfill.wait().progress.counts == {"cancelled": 4, "succeeded": 1}
    assert "Of 5 slots: 4 cancelled, 1 succeeded" in repr(daily.get())

    here.notebook("1 / 0", path=f"{key}/job.ipynb")
    again = ["backfill", key, "--from=2026-01-01", "--to=2026-01-02", "--wait", "--json"]
    assert cli(*again, exits=1)["data"]["progress"]["counts"] == {"failed": 1}


def test_a_manifest_in_json_or_with_nothing_in_it(folder, key, cli):
    pack = {"schemaVersion": "1.0", "pack": {"key": key, "title": "Orders 📦"}}
    (folder / "pack.json").write_text(json.dumps(pack, indent="\t"))
    cli("import-pack", ".")
    assert "Orders 📦" in cli("disable-pack", key).stdout
    (folder / "tool.yaml").touch()
    assert "It is empty. Write schemaVersion and tool." in cli("install-tool", ".", exits=2).stderr


def test_a_checkout_with_windows_line_ends_is_the_same_tool(folder, key):
    client, script = ja.connect(), folder / write_tool(folder, id=key) / "main.py"
    client.install_tool("tool")
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    assert not client.install_tool("tool").changed
    script.write_text("print('other')")
    with pytest.raises(ja.AutomationError, match="source_conflict"):
        client.install_tool("tool")
