"""Workflows that are run as saved, with the test playing their workers."""

from .manifests import following, steps_of, write_yaml
from .notebooks import parameters


def save(rig, *steps, **fields):
    write_yaml(rig.root / "workflow.yaml", workflow={**fields, "steps": list(steps)})


async def start(rig, *steps, given=None, **fields):
    rig.notebook(parameters("a = b = None"))
    save(rig, *steps, **fields)
    await rig.call("apply", definition=following(inputs=given or {}))
    return (await rig.call("run", key="job"))["occurrence"]


async def begun(rig):
    """The workers that have started since the last look, as `step` or `step.index`."""
    for _ in range(3):
        await rig.tick()
    fresh = [worker for worker in rig.launcher.workers if worker.job is None]
    jobs = [(worker.begin(), worker) for worker in fresh]
    return {
        job.get("step", job["key"]) + (f".{job['index']}" if "index" in job else ""): worker
        for job, worker in jobs
    }


async def play(rig, endings=None):
    """Ends all that starts: as told, or else with success. Gives the inputs of each, in order."""
    given = {}
    while workers := await begun(rig):
        for name, worker in sorted(workers.items()):
            assert name not in given
            given[name] = worker.job["inputs"]
            worker.finish(**(endings or {}).get(name, {}))
    return given


def recording(**outputs):
    return {"outputs": outputs}


FAILS = {"status": "failed", "summary": "it broke"}


async def statuses(rig, occurrence):
    return {name: each["status"] for name, each in steps_of(await rig.detail(occurrence)).items()}


async def retry(rig, occurrence):
    await rig.call("retry_occurrence", key="job", occurrenceId=occurrence["occurrenceId"])


async def items_of(rig, occurrence, step="each", **options):
    ids = {"key": "job", "occurrenceId": occurrence["occurrenceId"]}
    return (await rig.call("list_items", **ids, step=step, **{"limit": 100, **options}))["items"]
