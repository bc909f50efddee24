"""Operations, time and crashes, at random, against several engines on one store."""

import asyncio
import tempfile
from collections import Counter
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
from ulid import ULID

from jupyter_automation import AutomationError
from tests.support.notebooks import cron, declaration
from tests.support.rig import HOUR, MINUTE, Clock, Rig

ENGINES = st.integers(0, 2)
KEYS = st.sampled_from("ab")
POLICIES = st.fixed_dictionaries(
    {
        "overlap": st.sampled_from(["skip", "queue"]),
        "misfire": st.sampled_from(["once", "skip"]),
        "onUnknownOutcome": st.sampled_from(["pause", "continue"]),
        "retry": st.sampled_from([None, {"attempts": 2, "delay": "10s"}]),
        "pauseAfterFailures": st.sampled_from([None, 2]),
    }
)
CAP = 1
RETRIABLE = ("failed", "cancelled", "outcome_unknown")


class Promise(RuleBasedStateMachine):
    def __init__(self, store_url):
        super().__init__()
        self.store_url = store_url
        self.folder, self.runner = tempfile.TemporaryDirectory(), asyncio.Runner()
        self.clock = Clock()
        self.rigs = [self.new_rig() for _ in range(3)]
        self.orphans = []  # Workers of engines that have crashed.
        self.settled = set()
        self.starts = Counter()
        self.results = {}
        self.finished = {}
        self.receipts = []
        self.first_slot = {}
        self.states = {}

    def new_rig(self):
        return Rig(
            Path(self.folder.name), self.clock, store_url=self.store_url, max_concurrent_runs=CAP
        )

    def wait(self, coroutine):
        return self.runner.run(coroutine)

    def attempt(self, engine, action, **params):
        """The reply, or the error's code."""
        params["clientRequestId"] = str(ULID())
        try:
            reply = self.wait(self.rigs[engine].call(action, **params))
        except AutomationError as error:
            return error.code
        self.receipts.append((action, params, reply))
        return reply

    def get(self, key):
        return self.wait(self.rigs[0].get(key))

    def workers(self):
        everyone = self.orphans + [w for rig in self.rigs for w in rig.launcher.workers]
        return [worker for worker in everyone if worker not in self.settled]

    def activated(self, key):
        now = self.get(key)
        self.first_slot[now["activationId"]], self.states[key] = now["nextDueAtMs"], {}

    @initialize(first=POLICIES, second=POLICIES)
    def create(self, first, second):
        for key, policy in (("a", first), ("b", second)):
            self.attempt(0, "apply", definition=declaration(key, cron("* * * * *"), policy=policy))
            self.activated(key)

    @rule(
        step=st.sampled_from([0, 11_000, MINUTE, MINUTE, 6 * MINUTE, HOUR, -5 * MINUTE]),
        engines=st.sets(ENGINES),
    )
    def time_passes(self, step, engines):
        async def together():
            await asyncio.gather(*(self.rigs[engine].tick() for engine in engines))

        self.clock.now += step
        self.wait(together())

    @rule(engine=ENGINES)
    def crash(self, engine):
        self.orphans += self.rigs[engine].launcher.workers
        self.wait(self.rigs[engine].close())
        self.rigs[engine] = self.new_rig()

    @rule(fate=st.sampled_from(["begin", "succeeded", "failed", "die"]), engine=ENGINES)
    def workers_move(self, fate, engine):
        for worker in self.workers():
            if worker.job is None and fate != "die" and (job := worker.begin()):
                assert self.starts[job["output_stem"]] == 0, "An attempt started twice."
                self.starts[job["output_stem"]] += 1
            if worker.job and fate == "begin":
                continue
            if worker.job:
                self.results[worker.job["occurrence_id"]] = (
                    "outcome_unknown" if fate == "die" else fate
                )
            if worker.job and fate != "die":
                worker.finish(fate)
            worker.die()
            self.settled.add(worker)
        self.wait(self.rigs[engine].tick())

    @rule(engine=ENGINES, key=KEYS)
    def run(self, engine, key):
        before, reply = self.get(key), self.attempt(engine, "run", key=key)
        if before["effectiveStatus"] == "removed":
            assert reply == "not_found"
        elif before["attention"]:
            assert reply == "attention_required"
        elif isinstance(reply, str):
            assert (reply, before["definition"]["automation"]["policy"]["overlap"]) == (
                "already_running",
                "skip",
            )

    @rule(engine=ENGINES, key=KEYS, choice=st.integers(0, 1000))
    def retry(self, engine, key, choice):
        over = [o for o in self.wait(self.rigs[0].history(key)) if o["status"] in RETRIABLE]
        if over:
            name = over[choice % len(over)]["occurrenceId"]
            reply = self.attempt(engine, "retry_occurrence", key=key, occurrenceId=name)
            if not isinstance(reply, str):
                del self.finished[name]

    @rule(engine=ENGINES, key=KEYS)
    def cancel_the_oldest(self, engine, key):
        for each in self.wait(self.rigs[0].history(key)):
            if each["status"] in ("queued", "running"):
                reply = self.attempt(engine, "cancel", key=key, occurrenceId=each["occurrenceId"])[
                    "occurrence"
                ]
                assert reply["status"] == "cancelled" or reply["cancelRequested"]
                return

    @rule(
        engine=ENGINES,
        key=KEYS,
        action=st.sampled_from(["pause", "resume", "resume", "update", "checkpoint", "remove"]),
        stale=st.sampled_from([None, None, None, "activation", "version"]),
        policy=POLICIES,
    )
    def change(self, engine, key, action, stale, policy):
        before = self.get(key)
        guard = {
            "expectedActivationId": str(ULID()) if stale == "activation" else before["activationId"]
        }
        if before["effectiveStatus"] == "removed":
            assert self.attempt(engine, "pause", key=key, **guard) == "not_found"
            reply = self.attempt(
                engine, "apply", definition=before["definition"], recreate=True, **guard
            )
            assert (reply == "stale_activation") == (stale == "activation")
            return None if stale == "activation" else self.activated(key)
        is_stale, attention = stale == "version", before["attention"]
        params, refusal = {
            "update": (
                {
                    "patch": {"policy": policy},
                    "expectedContentHash": "old" if is_stale else before["contentHash"],
                },
                "stale_content_hash",
            ),
            "checkpoint": (
                {"state": policy, "expectedStateVersion": before["stateVersion"] + is_stale},
                "stale_state_version",
            ),
            "resume": (
                {
                    "acknowledgeOccurrenceId": attention["occurrenceId"]
                    if attention and not is_stale
                    else None
                },
                attention and "attention_required",
            ),
        }.get(action, ({}, None))
        expected = "stale_activation" if stale == "activation" else refusal if is_stale else None
        reply = self.attempt(engine, action, key=key, **guard, **params)
        if expected:
            assert (reply, self.get(key)) == (expected, before)
        elif action == "checkpoint":
            self.states[key] = policy
        else:
            after = {"pause": "paused", "resume": "active", "remove": "removed"}
            assert reply["effectiveStatus"] == after.get(action, before["effectiveStatus"])
        return None

    @rule(engine=ENGINES, choice=st.integers(0, 1000))
    def replay(self, engine, choice):
        action, params, reply = self.receipts[choice % len(self.receipts)]
        before = [self.get(key) for key in "ab"]
        again = self.wait(self.rigs[engine].call(action, **params))
        if action in ("run", "retry_occurrence"):
            again, reply = (each["occurrence"]["occurrenceId"] for each in (again, reply))
        assert (again, [self.get(key) for key in "ab"]) == (reply, before)

    @invariant()
    def the_promise_holds(self):
        running = 0
        for key in self.states:
            history, now = self.wait(self.rigs[0].history(key)), self.get(key)
            next_slot = dict(self.first_slot)
            for each in history:
                if each["cause"] == "schedule":
                    assert each["scheduledAtMs"] == next_slot[each["activationId"]], (
                        "A slot is lost or repeated."
                    )
                    next_slot[each["activationId"]] += (
                        MINUTE * (each["skipped"] or {"count": 1})["count"]
                    )
                self.check_ending(each)
            if now["effectiveStatus"] == "active":
                assert now["nextDueAtMs"] == next_slot[now["activationId"]]
            if now["effectiveStatus"] != "removed":
                assert (
                    self.wait(self.rigs[0].guarded("get_state", key))["state"] == self.states[key]
                )
            running += sum(each["status"] == "running" for each in history)
        assert sum(worker.job is not None for worker in self.workers()) <= running <= CAP
        assert [rig.context.tasks.problems for rig in self.rigs] == [{}] * 3

    def check_ending(self, occurrence):
        if occurrence["status"] in ("queued", "running", "skipped"):
            return
        name = occurrence["occurrenceId"]
        assert self.finished.setdefault(name, occurrence) == occurrence, "History was rewritten."
        never_began = occurrence["status"] == "failed" and occurrence["reason"] == "worker_lost"
        if occurrence["status"] != "cancelled" and not never_began:
            assert occurrence["status"] == self.results[name]

    def teardown(self):
        try:
            for key in self.states:  # With no more faults, nothing stays stuck.
                if self.get(key)["effectiveStatus"] != "removed":
                    self.change(0, key, "remove", None, None)
            for _ in range(3):
                self.time_passes(MINUTE, {0})
                self.workers_move("succeeded", 0)
            status = self.wait(self.rigs[0].call("status"))
            assert (status["running"], status["queued"]) == (0, 0)
        finally:
            for worker in self.workers():
                worker.die()
            for rig in self.rigs:
                self.wait(rig.close())
            self.runner.close()
            self.folder.cleanup()


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
@pytest.mark.slow
def test_the_promise(request, kind):
    cluster = request.getfixturevalue("postgres") if kind == "postgresql" else None
    run_state_machine_as_test(
        lambda: Promise(cluster and cluster.new_store()),
        settings=settings(
            max_examples=30,
            stateful_step_count=50,
            phases=[Phase.generate],
            report_multiple_bugs=False,
        ),
    )
