"""The part of a recording that projects, hand-overs, clusters and suspensions store."""

import json
import subprocess

import yaml

from jupyter_automation.engine.executors.configured import executor_for
from jupyter_automation.model.site import Suspension
from tests.support import dask
from tests.support.manifests import following, step, write_workflow, write_yaml
from tests.support.notebooks import cron, declaration
from tests.support.projects import commit, git, write_environment
from tests.support.rig import HOUR, MINUTE, START

KEYS = ("suspended", "project", "pinned", "handed", "far")
HISTORY = "proj.history"
# These are not text, or belong to a machine. A test makes them again.
NOT_RECORDED = {".git", "venv", ".projects", "__pycache__"}
_READS_ITS_PROJECT = """\
import os, release, jupyter_automation as ja
ja.current().record("read", [release.NUMBER, os.environ["REGION"], os.environ["DB_PASSWORD"]])"""
_FAILS_UNTIL_MENDED = "assert (ja.current().workspace / 'mended').exists()"


def restore_project(root):
    write_environment(root)
    git(root / "proj", "init", "--initial-branch=main")
    with (root / HISTORY).open("rb") as history:
        subprocess.run(
            ["git", "fast-import", "--quiet"], stdin=history, cwd=root / "proj", check=True
        )
    git(root / "proj", "reset")


async def sit_out_a_suspension(rig):
    """It cancels a run, and skips a slot. It takes ten minutes."""
    await rig.apply("suspended", {"type": "once", "at": "2027-01-04T08:05"})
    await rig.call("run", key="suspended")
    site = rig.context.settings.site
    site.suspension = Suspension(reason="Too much", since_ms=rig.clock.now)
    await rig.tick(10 * MINUTE)
    site.suspension, site.lifted_ms = None, rig.clock.now


async def run_a_project(rig):
    """A notebook that has ended, and a workflow whose second step waits in its checkout."""
    rig.notebook(_READS_ITS_PROJECT, path="proj/job.ipynb")
    rig.notebook(_READS_ITS_PROJECT, _FAILS_UNTIL_MENDED, path="proj/flaky.ipynb")
    (rig.root / "proj" / "release.py").write_text("NUMBER = 1\n")
    again = step("b", "a", notebook="flaky.ipynb", retry={"attempts": 2, "delay": "10m"})
    manifest = write_workflow(rig.root, step("a"), again, path="proj/workflow.yaml")
    commit(rig.root / "proj")
    (rig.root / HISTORY).write_text(git(rig.root / "proj", "fast-export", "main") + "\n")
    (rig.root / "proj.env").write_text("REGION=west\nDB_PASSWORD=not-a-real-one\n")
    write_environment(rig.root)
    fields = {"environment": "venv", "git": {"ref": "main"}, "envFile": "proj.env"}
    fields["resources"] = {"memory": "1G", "cpus": 1}
    text = yaml.safe_dump(declaration("project", path="proj/job.ipynb", **fields))
    await rig.call("apply", definitionYaml=f"# As it was written.\n{text}")
    assert (await rig.run("project"))["status"] == "succeeded"
    await rig.call("apply", definition=following(manifest, "pinned", **fields))
    pinned = (await rig.call("run", key="pinned"))["occurrence"]

    async def is_waiting():
        return any(each["retryAtMs"] for each in (await rig.detail(pinned))["detail"]["steps"])

    await rig.until(is_waiting)


async def take_over(rig):
    """A pack that brings the state and the slots of `hourly`, as if from a colleague."""
    file = (await rig.call("export_state", key="hourly"))["file"]
    file["handover"]["key"] = "handed"
    handed = declaration("handed", cron("0 * * * *"))
    write_yaml(rig.root / "handover" / "handed.yaml", automation=handed["automation"])
    (rig.root / "handover" / "state.json").write_text(json.dumps(file))
    pack = {"key": "handover", "automations": ["handed.yaml"], "states": ["state.json"]}
    write_yaml(rig.root / "handover" / "pack.yaml", pack=pack)
    await rig.call("import_pack", path="handover", paused=True)


async def backfill_on_a_cluster(rig):
    """It is then removed, so that the recording opens with no cluster."""
    cluster = dask.Cluster(rig.home).have_workers(1)
    try:
        cluster.ask(lambda client: client.wait_for_workers(1))
        rig.context.executors["big"] = executor_for("big", cluster.address, rig.root)
        await rig.apply("far", cron("0 * * * *"), executor="big")
        await rig.guarded("backfill", "far", fromMs=START - 2 * HOUR, toMs=START, parallel=2)
        for each in await rig.history("far"):
            assert (await rig.ended(each))["status"] == "succeeded"
        await rig.guarded("remove", "far")
        await rig.context.executors.pop("big").close()
    finally:
        cluster.kill()
