"""Retries, backfills, rehearsals and checkpoints at random: the present never moves back."""

import asyncio
import itertools
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from jupyter_automation import AutomationError
from jupyter_automation.exchange.outputs import publish_latest, write_output
from tests.support.manifests import starting, step, write_workflow
from tests.support.notebooks import cron, declaration, parameters
from tests.support.rig import HOUR, MINUTE, START, Clock, Rig

FAILED = ("failed", "timed_out")
FATES = st.sampled_from(["succeeded", "succeeded", "failed", "failed", "skipped"])
POLICIES = st.fixed_dictionaries(
    {
        "overlap": st.sampled_from(["skip", "queue"]),
        "retry": st.sampled_from([None, None, {"attempts": 2}, {"attempts": 15}]),
    }
)


class Forwards(RuleBasedStateMachine):
    def __init__(self, store_url, webhook):
        super().__init__()
        self.folder, self.runner, self.webhook = (
            tempfile.TemporaryDirectory(),
            asyncio.Runner(),
            webhook,
        )
        home = Path(self.folder.name)
        self.rig = Rig(home, Clock(), store_url=store_url, channels=webhook.channels)
        self.serial = itertools.count(1)
        self.done = set()  # Workers.
        self.one_offs = set()
        self.verdicts = {}  # The last of each ordinary occurrence.
        self.state = {}
        self.state_writer = -1  # Its place in the history.
        self.latest = {}  # By step: the furthest place and slot that it has shown.

    def wait(self, coroutine):
        return self.runner.run(coroutine)

    def ask(self, action, **params):
        try:
            return self.wait(self.rig.call(action, key="job", **params))
        except AutomationError as error:
            assert error.code in ("already_running", "dependency_unavailable")

    def history(self):
        return self.wait(self.rig.history())

    def is_ordinary(self, occurrence):
        is_aside = occurrence.get("rehearsal") or occurrence["occurrenceId"] in self.one_offs
        return not is_aside and occurrence["cause"] != "backfill"

    def tick(self, advance=0):
        self.wait(self.rig.tick(advance))
        for _ in range(2):  # A workflow starts, and then its step does.
            self.wait(self.rig.tick())

    def write_notebook(self):
        self.rig.notebook(parameters("since = at = n = ''"))

    @initialize(is_workflow=st.booleans(), policy=POLICIES)
    def create(self, is_workflow, policy):
        self.write_notebook()
        times = {"since": "lastSucceededScheduledAt", "at": "scheduledAt"}
        fields = {"policy": policy, "scheduleInputs": times, "timeoutSeconds": 3600}
        definition = (starting if is_workflow else declaration)("job", cron("0 * * * *"), **fields)
        definition["automation"]["notify"] = [{"when": ["failed", "blocked"], "channel": "hook"}]
        if is_workflow:
            inputs = {name: {"optional": True} for name in (*times, "n")}
            steps = (
                step("a", inputs={name: f"${{inputs.{name}}}" for name in times}),
                step("b", "a"),
            )
            path = write_workflow(self.rig.root, *steps, inputs=inputs)
            self.wait(self.rig.call("publish_workflow", path=path))
        self.wait(self.rig.call("apply", definition=definition))

    @rule(fates=st.lists(FATES, min_size=1, max_size=2), minutes=st.sampled_from([0, 1, 60, 60]))
    def work(self, fates, minutes):
        self.tick(minutes * MINUTE)
        for fate in fates:
            for worker in [each for each in self.rig.launcher.workers if each not in self.done]:
                self.done.add(worker)
                if job := worker.job or worker.begin():
                    self.end(worker, job, fate)
            self.tick()
            self.nothing_moves_back()

    def end(self, worker, job, fate):
        if inputs := job.get("inputs"):
            assert inputs["since"] <= inputs["at"], "The last success is after the slot."
        name = job["occurrence_id"].encode()
        write_output(self.rig.root, f"{job['output_stem']}.ipynb", name)
        if fate != "skipped":
            publish_latest(job, {"notebook": name})
        state = {"id": next(self.serial), "from": job["state"].get("id"), "by": name.decode()}
        worker.finish(fate, **({} if job.get("step") == "b" else {"state": state}))

    @rule(kind=st.sampled_from(["plain", "rehearsal", "one-off"]))
    def run(self, kind):
        params = {"rehearsal": {"rehearsal": True}, "one-off": {"inputs": {"n": next(self.serial)}}}
        if (reply := self.ask("run", **params.get(kind, {}))) and kind == "one-off":
            self.one_offs.add(reply["occurrence"]["occurrenceId"])

    @rule(choice=st.integers(0, 100), fate=FATES)
    def retry(self, choice, fate):
        over = [o for o in self.history() if o["status"] in FAILED]
        if over := [each for each in over if each["occurrenceId"] not in self.one_offs]:
            self.ask("retry_occurrence", occurrenceId=over[choice % len(over)]["occurrenceId"])
            self.work([fate], 0)

    @rule(hours=st.integers(-2, 6))
    def backfill(self, hours):
        guard = self.wait(self.rig.get())["activationId"]
        start = START + hours * HOUR
        self.ask("backfill", expectedActivationId=guard, fromMs=start, toMs=start + HOUR)

    @rule()
    def checkpoint(self):
        now = self.wait(self.rig.guarded("get_state"))
        state = {"id": next(self.serial), "from": now["state"].get("id"), "by": None}
        version = now["stateVersion"]
        self.wait(self.rig.guarded("checkpoint", expectedStateVersion=version, state=state))

    @invariant()
    def nothing_moves_back(self):
        history = self.history()
        places = {each["occurrenceId"]: place for place, each in enumerate(history)}
        self.check_state(history, places)
        self.check_latest(history, places)
        self.check_health(history, places)

    def check_state(self, history, places):
        state = self.wait(self.rig.guarded("get_state"))["state"]
        if state != self.state:
            assert state["from"] == self.state.get("id"), "A newer state was overwritten."
            if state["by"]:
                writer = history[place := places[state["by"]]]
                assert writer["status"] == "succeeded" and self.is_ordinary(writer)
                assert place >= self.state_writer, "An older slot saved its state."
                self.state_writer = place
        self.state = state

    def check_latest(self, history, places):
        for file in self.rig.root.glob("automations/runs/**/latest.ipynb"):
            shown = history[place := places[file.read_text()]]
            last_place, last_slot, last_id = self.latest.get(file, (-1, 0, None))
            if shown["occurrenceId"] == last_id:
                continue
            assert not shown.get("rehearsal")
            if shown["occurrenceId"] not in self.one_offs:
                assert shown["scheduledAtMs"] >= last_slot, "latest shows an older slot."
                last_slot = shown["scheduledAtMs"]
            if self.is_ordinary(shown):
                assert place >= last_place, "latest shows an older run."
                last_place = place
            self.latest[file] = last_place, last_slot, shown["occurrenceId"]

    def check_health(self, history, places):
        for each in filter(self.is_ordinary, history):
            if each["status"] in ("succeeded", *FAILED):
                self.verdicts[each["occurrenceId"]] = each["status"]
        newest = self.verdicts[max(self.verdicts, key=places.get)] if self.verdicts else None
        (standing,) = self.wait(self.rig.call("overview"))["automations"]
        if newest in FAILED:
            assert standing["failures"], "It looks well, and its newest slot failed."
        elif not any(history[places[each]]["status"] in FAILED for each in self.one_offs):
            assert not standing["failures"], "It looks ill, and its newest slot did not fail."

    @rule(trouble=st.sampled_from(["failing", "frozen", "deleted"]))
    def left_alone(self, trouble):
        """For four hours something runs, or somebody is told, or the doctor is not content."""
        if trouble == "deleted":
            (self.rig.root / "job.ipynb").unlink()
        signs = []
        for _ in range(8):
            signs.append((len(self.rig.launcher.workers), len(self.webhook.received)))
            if trouble == "frozen":
                for worker in self.rig.launcher.workers:
                    worker in self.done or worker.job or worker.begin()
                self.tick(30 * MINUTE)
            else:
                self.work(["failed"], 30)
        if (len(self.rig.launcher.workers), len(self.webhook.received)) == signs[1]:
            assert not self.wait(self.rig.call("doctor", actor=only_reads))["healthy"]
        self.write_notebook()

    def teardown(self):
        for worker in self.rig.launcher.workers:
            worker.die()
        self.wait(self.rig.close())
        self.runner.close()
        self.folder.cleanup()


async def only_reads(action, resource):
    return action == "read"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
@pytest.mark.slow
def test_the_present_only_moves_forwards(request, webhook, kind):
    cluster = request.getfixturevalue("postgres") if kind == "postgresql" else None
    run_state_machine_as_test(
        lambda: Forwards(cluster and cluster.new_store(), webhook),
        settings=settings(
            max_examples=8 if cluster else 20,
            stateful_step_count=25,
            phases=[Phase.generate],
            report_multiple_bugs=False,
        ),
    )
