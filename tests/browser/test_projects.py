"""A project's fields in the editor and its facts in the history, and packs that adopt or detach."""

import re
import sys

import yaml
from playwright.sync_api import expect

from tests.browser.lab import button, field, region, rule_of
from tests.support.manifests import following, step, write_workflow, write_yaml
from tests.support.notebooks import cron, declaration
from tests.support.projects import commit
from tests.support.server import eventually


def test_a_pack_adopts_an_automation_and_lets_it_go(desk, server):
    server.notebook("1")
    guards = server.apply("kept", cron("0 9 * * *"))
    mine = {"key": "kept", "expectedActivationId": guards["activationId"]}
    server.call("checkpoint", **mine, expectedStateVersion=0, state={"cursor": 7})
    rule = declaration("kept", cron("0 9 * * *"))["automation"]
    write_yaml(server.root / "kit" / "kept.yaml", automation=rule)
    write_yaml(server.root / "kit" / "pack.yaml", pack={"key": "kit", "automations": "kept.yaml"})
    panel = desk.dashboard()
    button(panel, "Library").click()
    packs = region(panel, "Packs")
    field(packs, "Folder with a pack.yaml").fill("kit")
    button(packs, "Dry run").click()
    expect(packs.get_by_role("alert")).to_contain_text("import with adopt")

    field(packs, "Adopt local automations of the same keys").check()
    button(packs, "Dry run").click()
    expect(button(packs, "Import kit")).to_be_visible()
    field(packs, "Leave its automations paused").check()
    expect(button(packs, "Import kit")).to_have_count(0)
    button(packs, "Dry run").click()
    expect(packs.get_by_text("history, state and pause. It is left paused.")).to_be_visible()
    desk.photograph("pack-adopt")
    button(packs, "Import kit").click()
    expect(packs.get_by_text("Imported the pack kit.")).to_be_visible()
    assert server.call("get", key="kept")["source"]["pack"] == "kit"

    button(packs, "Detach").click()
    expect(packs.get_by_text("What the pack owns becomes local")).to_be_visible()
    desk.photograph("pack-detach")
    button(packs, "Detach kit").click()
    expect(packs.get_by_text("Detached the pack kit.")).to_be_visible()
    now = server.call("get", key="kept")
    assert (now["source"]["type"], now["effectiveStatus"]) == ("local", "paused")
    assert server.call("get_state", **mine)["state"] == {"cursor": 7}


def test_a_project_is_chosen_in_the_form_and_its_runs_name_their_commits(desk, server):
    folder = server.notebook("1 / 0", path="proj/train.ipynb").parent
    (folder / ".venv").symlink_to(sys.prefix)
    (folder / ".env").write_text("REGION=north\n")
    (folder / ".gitignore").write_text(".venv\n.env\n")
    broken = commit(folder)
    desk.command("jupyter-automation:new")
    panel = desk.panel
    field(panel, "Notebook").fill("proj/train.ipynb")
    expect(field(panel, "Environment")).to_be_hidden()
    panel.get_by_text("Kernel and output").click()
    field(panel, "Kernel").select_option("python3")
    panel.get_by_text("Project and limits").click()
    for offered in ("proj/.venv", "proj/.env", "main"):
        expect(panel.locator(f"datalist option[value='{offered}']")).to_have_count(1)
    field(panel, "Environment").fill("proj/.venv")
    expect(field(panel, "YAML")).not_to_have_value(re.compile("kernel"))
    field(panel, "Kernel").focus()
    field(panel, "Kernel").select_option("python3")
    expect(field(panel, "Environment")).to_have_value("")
    field(panel, "Environment").fill("proj/.venv")
    field(panel, "File of variables").fill("proj/.env")
    ref = field(panel, "Git branch, tag or commit")
    ref.fill("mian")
    expect(ref).to_have_accessible_description(re.compile("Did you mean 'main'"))
    ref.fill("main")
    field(panel, "Memory limit").fill("500M")
    field(panel, "Processors").fill("1")
    button(panel, "Create").click()
    eventually(lambda: server.call("list")["automations"])
    action = rule_of(server, "proj.train")["action"]
    assert [action.get(name) for name in ("kernel", "environment", "envFile")] == [
        *(None, "proj/.venv", "proj/.env")
    ]
    assert (action["git"]["ref"], action["resources"]) == ("main", {"memory": "500M", "cpus": 1})

    failed = server.run("proj.train")
    server.notebook("1", path="proj/train.ipynb")
    mended = commit(folder)
    ids = {"key": "proj.train", "occurrenceId": failed["occurrenceId"]}
    server.ended(server.call("retry_occurrence", **ids)["occurrence"])
    desk.command("application:close-all")
    button(desk.dashboard(), "proj.train").click()
    expect(panel.get_by_text(f"proj/.venv, at commit {mended[:7]}")).to_be_visible()
    expect(panel.get_by_text(f"Attempt 1: Failed, at commit {broken[:7]}")).to_be_visible()
    desk.photograph("project-retry")

    server.notebook(
        "import time\nkept = b'x' * 700_000_000\ntime.sleep(60)", path="proj/train.ipynb"
    )
    greedy = commit(folder)
    assert server.run("proj.train")["reason"] == "out_of_memory"
    expect(panel.get_by_text("Out of memory.", exact=True)).to_be_visible()
    expect(panel.get_by_text(re.compile(r"^Peak memory: \d+.*memory limit"))).to_be_visible()
    desk.photograph("project-memory")
    button(panel, "Compare").click()
    expect(region(panel, "Differences")).to_contain_text(f"commit {mended[:7]} → {greedy[:7]}")
    desk.photograph("project-compare")
    button(panel, "Edit").click()
    panel.get_by_text("Project and limits (environment, variables, git, limits)").click()
    peaks = re.compile(r"Recent peaks, newest first: [\d.]+ MiB when stopped, [\d.]+ MiB")
    expect(field(panel, "Memory limit")).to_have_accessible_description(peaks)
    field(panel, "Memory limit").scroll_into_view_if_needed()
    desk.check_looks("project-form")


def test_a_steps_paths_start_at_its_manifest(desk, server):
    folder = server.notebook("1", path="flows/deep/fit.ipynb").parent
    (server.root / "flows" / "shared.env").write_text("REGION=north\n")
    write_workflow(folder, step("fit", notebook="fit.ipynb"))
    server.call("apply", definition=following("flows/deep/workflow.yaml", "flow"))
    server.run("flow")
    panel = desk.dashboard()
    button(panel, "flow").click()
    button(panel, "Edit").click()
    panel.get_by_text("Project and limits").click()
    expect(panel.locator("datalist option[value='flows/shared.env']")).to_have_count(1)
    peak = re.compile(r"Peak of the last run: [\d.]+ MiB in fit")
    expect(field(panel, "Memory limit")).to_have_accessible_description(peak)
    desk.photograph("project-workflow")

    button(panel, "Edit the steps").click()
    selected = region(panel, "Selected step")
    selected.get_by_text("Project and limits").click()
    expect(selected.locator("datalist option[value='../shared.env']")).to_have_count(1)
    field(selected, "File of variables").fill("../shared.env")
    field(selected, "Memory limit").fill("1G")
    expect(field(selected, "Memory limit")).to_have_accessible_description(peak)
    button(panel, "Save").click()
    expect(panel.get_by_text("Saved, valid")).to_be_visible()
    desk.photograph("project-step")
    (saved,) = yaml.safe_load((folder / "workflow.yaml").read_text())["workflow"]["steps"]
    assert (saved["envFile"], saved["resources"]) == ("../shared.env", {"memory": "1G"})
