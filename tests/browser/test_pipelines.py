"""Workflows, tools, events, packs and backfill: what their views do, and how they look."""

import re
import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser.lab import ROOT, button, field, region, row, rule_of
from tests.support import slurm
from tests.support.dask import Cluster
from tests.support.manifests import (
    calling,
    following,
    on,
    starting,
    step,
    write_tool,
    write_workflow,
)
from tests.support.notebooks import WAIT_FOR_GO, cron, parameters

MARKUP = "<img src=x class=markup>"
# Does what its input says, after a long log.
MOODY = f"""
import json, sys
mood = json.load(sys.stdin)["input"]["mood"]
print("line\\n" * 9000 + "{MARKUP} last words", file=sys.stderr)
refusal = {{"ok": False, "error": {{"code": "quota", "message": "None is left."}}}}
print("rubbish" if mood == "wild" else json.dumps(refusal))
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Started by the test that needs it."""
    idle = Cluster(tmp_path_factory.mktemp("dask"))
    yield idle
    idle.kill()


@pytest.fixture(scope="module")
def hpc():
    """Started by the test that needs it."""
    idle = slurm.Cluster()
    yield idle
    idle.remove()


@pytest.fixture(scope="module")
def server_settings(cluster, hpc):
    executors = {"big": cluster.address, "hpc": {"type": "slurm", "poll_seconds": 0.5}}
    config = f"c.AutomationApp.executors = {executors}"
    return {"config": config, "env": {"SLURM_CONF": str(hpc.config)}}


def expect_steps(scope, **statuses):
    for name, status in statuses.items():
        expect(button(scope, f"Step {name.replace('_', '-')}: {status}")).to_be_visible()


def test_a_pack_is_imported_and_its_workflow_fails_and_is_repaired(desk, server):
    pack = shutil.copytree(ROOT / "notebooks/orders", server.root / "orders")
    panel = desk.dashboard()
    button(panel, "Library").click()
    packs = region(panel, "Packs")
    field(packs, "Folder with a pack.yaml").fill("ordres")
    button(packs, "Dry run").click()
    expect(packs.get_by_role("alert")).to_contain_text("ordres")
    field(packs, "Folder with a pack.yaml").fill("orders")
    button(packs, "Dry run").click()
    expect(packs.get_by_text("The automation orders.landed: added")).to_be_visible()
    assert server.call("list_packs")["packs"] == []
    button(packs, "Import orders").click()
    expect(row(region(panel, "Tools"), "orders.digest 1")).to_contain_text("pack orders")
    manifest = pack / "automation.yaml"
    manifest.write_text(manifest.read_text().replace("2s", "1s"))
    button(packs, "Compare").click()
    expect(packs.locator(".ja-added")).to_contain_text("settle: 1s")
    desk.check_looks("library")
    button(packs, "Import orders").click()
    expect(packs.get_by_text("Imported the pack orders.")).to_be_visible()

    button(panel, "Automations").click()
    owned = row(panel, "Pack orders")
    expect(owned).to_contain_text("Waiting for its event")
    expect(owned.get_by_role("button", name=re.compile("^(Edit|Remove)"))).to_have_count(0)
    desk.check_looks("pack-list")
    button(owned, "Digest each order file").click()
    button(panel, "Declaration").click()
    expect(panel.get_by_text("This belongs to the pack orders.")).to_be_visible()
    expect(panel.locator("input, textarea")).to_have_count(0)

    button(panel, "Occurrences").click()
    (pack / "draft.csv").write_text((pack / "sample.csv").read_text() + "5,Cologne,cocoa,900\n")
    (pack / "draft.csv").rename(pack / "incoming/monday.csv")
    expect_steps(
        panel, clean="Succeeded", by_region="Failed", by_product="Succeeded", digest="Skipped"
    )
    shown = region(panel, "Selected step")
    expect(shown.get_by_role("alert")).to_contain_text("KeyError: 'Cologne'")
    expect(shown.get_by_role("heading", name="Cell 4")).to_be_visible()
    desk.check_looks("workflow")
    button(panel, "Step clean: Succeeded").click()
    expect(shown.locator("dl").first).to_contain_text("orders5")
    expect(shown.get_by_text(re.compile(r"from \d\d:\d\d:\d\d for \d"))).to_be_visible()

    with (pack / "regions.csv").open("a") as regions:
        regions.write("Cologne,west\n")
    button(panel, "Retry from by-region").click()
    expect_steps(panel, by_region="Succeeded", digest="Succeeded")
    (repaired,) = server.history("orders.landed")
    attempts = {each["id"]: each["attempt"] for each in server.ended(repaired)["detail"]["steps"]}
    assert attempts == {"clean": 1, "by-region": 2, "by-product": 1, "digest": 2}
    button(shown, "Open notebook").click()
    expect(desk.page.get_by_role("heading", name="Clean an order file")).to_be_visible()

    desk.command("jupyter-automation:dashboard")
    button(panel, "Library").click()
    button(packs, "Disable").click()
    expect(button(packs, "Enable")).to_be_visible()
    assert server.call("get", key="orders.landed")["effectiveStatus"] == "source_disabled"
    (pack / "pack.yaml").write_text("{schemaVersion: '1.0', pack: {key: orders}}")
    server.call("import_pack", path="orders")
    button(panel, "Automations").click()
    button(owned, "Remove Digest each order file").click()
    button(owned, "Remove it").click()
    expect(panel.get_by_text("No automations yet")).to_be_visible()


def test_a_graph_follows_its_steps_and_keeps_its_lines_clear(desk, server):
    server.notebook("1")
    server.notebook("1", WAIT_FOR_GO, path="held/slow.ipynb")
    server.notebook("!false", path="warns.ipynb")
    steps = [
        step("last", "slow", "aside", "first"),
        step("first"),
        step("aside", notebook="warns.ipynb"),
        step("slow", "first", notebook="held/slow.ipynb"),
        *(step(f"a-step-with-a-long-name-{number}", "last") for number in range(4)),
    ]
    server.call("publish_workflow", path=write_workflow(server.root, *steps, key="graph"))
    server.call("apply", definition=starting("drawn", workflow="graph"))
    server.run("drawn", waitSeconds=0)
    panel = desk.dashboard()
    button(panel, "drawn").click()
    expect_steps(panel, first="Succeeded", slow="Running", last="Waiting")
    expect_steps(panel, aside="Succeeded, 1 warning")
    expect(button(panel, "Step slow: Running")).to_contain_text("cell 2 of 2")
    desk.check_looks("graph")

    tops = [
        row(panel.locator("ol"), name).bounding_box()["y"] for name in ("first", "slow", "last")
    ]
    assert tops == sorted(set(tops))
    assert not panel.locator(".ja-graph").evaluate("""graph => {
        const lines = graph.querySelector(':scope > div > svg path');
        const boxes = [...graph.querySelectorAll('button')].map(b => b.getBoundingClientRect());
        return Array.from({length: 500}, (_, index) => lines
            .getPointAtLength(lines.getTotalLength() * index / 500)
            .matrixTransform(lines.getScreenCTM())
        ).some(({x, y}) => boxes.some(
            box => x > box.left && x < box.right && y > box.top + 1 && y < box.bottom - 1
        ));
    }""")
    (server.root / "held/go").touch()
    expect_steps(panel, slow="Succeeded", last="Succeeded")


def test_a_workflow_is_published_and_drafted_for_a_custom_event(desk, server):
    server.notebook(parameters("who = ''"), "print('Hello', who)", path="greet/greet.ipynb")
    inputs = {
        "who": {"type": "string", "description": "Whom to greet"},
        "times": {"type": "integer", "default": 1},
        "tone": {"enum": ["warm", 2], "default": "warm"},
        "is_loud": {"type": "boolean"},
    }
    greet = step("greet", notebook="greet.ipynb", inputs={"who": "${inputs.who}"})
    path = write_workflow(server.root, greet, path="greet/flow.yaml", key="greet", inputs=inputs)
    panel = desk.dashboard()
    button(panel, "Library").click()
    field(panel, "Manifest or notebook").fill(path)
    button(panel, "Publish").click()
    expect(panel.get_by_text("greet 1.0.0 is ready to use.")).to_be_visible()

    button(panel, "New").click()
    field(panel, "Notebook").fill("greet/greet.ipynb")
    button(panel, "Workflow").click()
    button(panel, "Notebook").click()
    expect(field(panel, "Notebook")).to_have_value("greet/greet.ipynb")
    button(panel, "Workflow").click()
    field(panel, "Run it").select_option("As published")
    field(panel, "Workflow").select_option("greet")
    field(panel, "Version").select_option("1.0.0")
    field(panel, "When").select_option("A custom event")
    field(panel, "Event").fill("custom.arrived")
    field(panel, "Field to match").fill("door")
    button(panel, "Add condition").click()
    field(panel, "Only if door is").fill("007")
    field(panel, "Source of who").select_option("Field of the event")
    field(panel, "who string").fill("name")
    field(panel, "times integer").fill("many")
    expect(field(panel, "times integer")).to_have_accessible_description(re.compile("whole number"))
    field(panel, "times integer").fill("3")
    field(panel, "tone").select_option(label="2")
    field(panel, "is_loud boolean").select_option("false")

    sample = region(panel, "Sample event")
    field(sample, "door").fill("7")
    expect(sample.get_by_text("This event does not match.")).to_be_visible()
    field(sample, "door").fill("007")
    expect(sample.get_by_text("a run needs name too")).to_be_visible()
    field(sample, "name").fill("world")
    expect(sample.locator("dl")).to_contain_text('who"world"')
    panel.get_by_text("Steps and timeout").click()
    desk.check_looks("workflow-editor")
    button(panel, "Create").click()
    expect(panel.get_by_text("On custom.arrived, if door is 007")).to_be_visible()
    expect(panel.get_by_role("heading", name="greet")).to_be_visible()
    action = rule_of(server, "greet")["action"]
    assert action["workflow"] == {"key": "greet", "version": "1.0.0"}
    assert action["inputs"] == {"times": 3, "tone": 2, "is_loud": False}

    server.call("emit", event="custom.arrived", fields={"door": "007", "name": "world"})
    expect(panel.frame_locator("iframe").get_by_text("Hello world")).to_be_visible()
    button(panel, "Run again").click()
    expect(panel.get_by_role("list", name="Occurrences").get_by_text("Succeeded")).to_have_count(2)

    button(panel, "All automations").click()
    button(panel, "Library").click()
    button(row(panel, "greet 1.0.0"), "Retire").click()
    button(panel, "Retire it").click()
    expect(row(panel, "greet 1.0.0")).to_contain_text("retired")
    assert server.call("get", key="greet")["effectiveStatus"] == "dependency_blocked"

    button(row(panel, "greet 1.0.0"), "Purge").click()
    button(panel, "Purge it").click()
    expect(panel.get_by_role("alert")).to_contain_text("The automation greet runs it.")
    manifest = server.root / path
    manifest.write_text(manifest.read_text().replace("1.0.0", "1.1.0"))
    server.call("publish_workflow", path=path)
    button(row(panel, "greet 1.0.0"), "Purge").click()
    button(panel, "Purge all unused versions").click()
    expect(panel.get_by_text("Purged greet 1.1.0.")).to_contain_text("1.0.0 stays")


def test_a_tool_is_installed_and_drafted_for_each_other_event(desk, server):
    schema = {"properties": {"path": {"type": "string"}}, "required": ["path"]}
    panel = desk.dashboard()
    button(panel, "Library").click()
    field(panel, "Manifest, or folder with a tool.yaml").fill(
        write_tool(server.root, schema=schema)
    )
    button(panel, "Install").click()
    expect(panel.get_by_text("tool 1 is ready to use.")).to_be_visible()

    button(panel, "New").click()
    button(panel, "Tool").click()
    field(panel, "Tool").select_option("tool")
    expect(field(panel, "Run it in")).to_have_value(str(server.root))
    expect(field(panel, "Action")).to_have_value("go")
    field(panel, "When").select_option("A task is created")
    expect(panel.get_by_text("On task.created")).to_be_visible()
    field(panel, "When").select_option("Another automation ends")
    field(panel, "Its key").fill("nightly")
    field(panel, "As").select_option("Failed")
    expect(panel.get_by_text("When nightly fails")).to_be_visible()
    field(panel, "When").select_option("A file arrives")
    field(panel, "Files").fill("in/*.csv")
    field(panel, "Once still for").fill("1m")
    field(panel, "Source of path").select_option("Field of the event")
    field(panel, "Another input").fill("limit")
    button(panel, "Add input").click()
    field(panel, "limit").fill("5")
    sample = region(panel, "Sample event")
    field(sample, "path").fill("in/a.txt")
    expect(sample.get_by_text("This event does not match.")).to_be_visible()
    field(sample, "path").fill("in/a.csv")
    expect(sample.get_by_text("This event matches.")).to_be_visible()
    expect(sample).to_contain_text(f"{server.root}/in/a.csv")
    desk.check_looks("tool-editor")
    button(panel, "Create").click()
    expect(panel.get_by_role("heading", name="tool")).to_be_visible()
    rule = rule_of(server, "tool")
    assert rule["trigger"] == on("file.changed", glob="in/*.csv", settle="1m", match={})
    assert (rule["action"]["eventInputs"], rule["action"]["inputs"]) == (
        {"path": "absolutePath"},
        {"limit": 5},
    )

    button(panel, "Edit").click()
    field(panel, "When").select_option("Every day")
    field(panel, "path string").fill("a.csv")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    expect(panel.get_by_text("Applied. tool is active.")).to_be_visible()
    assert rule_of(server, "tool")["policy"]["onUnknownOutcome"] == "pause"


def test_a_tool_explains_its_failure_and_its_unknown_outcome(desk, server):
    server.call("install_tool", path=write_tool(server.root, MOODY, folder="moody", id="moody"))
    server.call("apply", definition=calling(server.root, "moody", toolId="moody"))
    server.run("moody", inputs={"mood": "stern"})
    panel = desk.dashboard()
    button(panel, "moody").click()
    detail = region(panel, "Selected occurrence")
    expect(detail.get_by_role("alert")).to_have_text("quota: None is left.")
    expect(detail.get_by_text("Tool moody, revision 1: go")).to_be_visible()
    log = detail.get_by_text(f"{MARKUP} last words")
    assert log.evaluate("log => log.scrollHeight - log.scrollTop - log.clientHeight") < 2

    server.run("moody", inputs={"mood": "wild"})
    row(panel, 'with mood = "wild"').click()
    expect(detail.get_by_text(re.compile("may have acted.*rubbish"))).to_be_visible()
    expect(button(panel, "Acknowledge and resume")).to_be_visible()
    desk.check_looks("tool")
    button(detail, "Retry").click()
    expect(detail.get_by_role("alert")).to_contain_text("Nobody knows")
    button(detail, "Open whole log").click()
    expect(desk.page.get_by_role("tab", name=re.compile(r"\.log$"))).to_be_visible()


def test_a_backfill_is_tried_started_watched_and_cancelled(desk, server):
    server.set_clock(int(datetime(2027, 4, 20, tzinfo=UTC).timestamp() * 1000))
    server.notebook(WAIT_FOR_GO, path="past/slow.ipynb")
    server.apply("past", cron("0 0 * * *", "America/New_York"), path="past/slow.ipynb")
    panel = desk.dashboard()
    button(panel, "past").click()
    button(panel, "Backfill").click()
    field(panel, "First day").fill("2027-03-21")
    field(panel, "Last day").fill("2027-03-20")
    button(panel, "Dry run").click()
    expect(panel.get_by_role("alert")).to_contain_text("The first day is after the last.")
    field(panel, "First day").fill("2027-03-01")
    button(panel, "Dry run").click()
    slots = panel.get_by_role("list", name="Slots").locator("time")
    expect(slots.first).to_have_attribute("datetime", "2027-03-01T00:00:00-05:00")
    expect(slots.last).to_have_attribute("datetime", "2027-03-20T00:00:00-04:00")
    assert server.history("past") == []

    button(panel, "Run 20 slots").click()
    progress = region(panel, "Backfill progress")
    expect(progress.get_by_role("listitem")).to_have_text(["Queued 19", "Running 1"])
    field(panel, "Last day").fill("2027-03-31")
    button(panel, "Dry run").click()
    expect(panel.get_by_text("11 slots would run, and 20 would be left out.")).to_be_visible()
    desk.check_looks("backfill")
    button(progress, "Cancel the rest").click()
    expect(progress).to_contain_text("19 of 20")
    (server.root / "past/go").touch()
    expect(progress.get_by_role("listitem")).to_have_text(["Succeeded 1", "Cancelled 19"])
    assert server.history("past")[0]["status"] == "succeeded"


def test_an_executor_is_chosen_and_backfills_side_by_side(desk, server, cluster):
    cluster.have_workers(1)
    server.notebook(WAIT_FOR_GO, path="far/slow.ipynb")
    server.apply("far", cron("0 0 * * *"), path="far/slow.ipynb")
    panel = desk.dashboard()
    button(panel, "Edit far").click()
    panel.get_by_text("Kernel and output").click()
    field(panel, "Executor").select_option("big")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    button(panel, "Backfill").click()
    field(panel, "First day").fill("2020-01-01")
    field(panel, "Last day").fill("2020-01-03")
    field(panel, "Runs at once").fill("2")
    button(panel, "Dry run").click()
    button(panel, "Run 3 slots").click()
    counts = region(panel, "Backfill progress").get_by_role("listitem")
    expect(counts).to_have_text(["Queued 1", "Running 2"])
    (server.root / "far/go").touch()
    expect(counts).to_have_text(["Succeeded 3"])
    button(panel, "Occurrences").click()
    expect(panel.get_by_text("far/slow.ipynb, in the kernel python3, on big")).to_be_visible()


def test_a_slurm_job_is_named_and_says_why_it_waits(desk, server, hpc):
    hpc.start().set_partition("DOWN")
    server.notebook("1", path="heavy/job.ipynb")
    manifest = write_workflow(server.root, step("fit"), path="heavy/workflow.yaml")
    server.call("apply", definition=following(manifest, "heavy-flow", executor="hpc"))
    server.apply("heavy", path="heavy/job.ipynb")
    panel = desk.dashboard()
    button(panel, "Edit heavy").click()
    panel.get_by_text("Kernel and output").click()
    choices = field(panel, "Executor").get_by_role("option")
    expect(choices).to_have_text(["This server", "big", "hpc"])
    field(panel, "Executor").select_option("hpc")
    button(panel, "Review changes").click()
    button(panel, "Apply").click()
    button(panel, "Run").click()
    why = "on hpc: its partition is down (PartitionDown)"
    expect(panel.get_by_text(f"Waiting as job 1 {why}").last).to_be_visible()
    expect(panel.get_by_text("in the kernel python3, on hpc as job 1")).to_be_visible()
    expect(panel.get_by_role("heading", name="Job queued", exact=True)).to_be_visible()
    desk.check_looks("slurm-waiting")
    hpc.run("scancel", "1")
    expect(panel.get_by_text("job 1 was cancelled from outside").last).to_be_visible()

    server.run("heavy-flow", waitSeconds=0)
    desk.open()
    panel = desk.dashboard()
    button(panel, "heavy-flow").click()
    expect_steps(panel, fit="Job queued")
    chosen = region(panel, "Selected step")
    expect(chosen).to_contain_text(f"Waiting as job 2 {why}")
    desk.photograph("slurm-step")
    hpc.set_partition("UP")
    expect_steps(panel, fit="Succeeded")
    expect(chosen).to_contain_text("on hpc as job 2")
