"""The person in a chaos run who debugs, continues, releases and retries failed runs."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from ulid import ULID

from tests.support.manifests import following, step, write_workflow

from .audit import HELD_NOTEBOOK, HELD_WORKFLOW, HOLDING, Mended
from .chaos_log import Log

if TYPE_CHECKING:
    from .chaos_workload import Workload

_LOG = """
from jupyter_automation import current
with open("holds.log", "a") as log:
    log.write(f"{{current().occurrence_id}}/{{current().attempt}}/{cell}\\n")
"""
_FAIL_UNTIL_MENDED = """
import os, random, time
time.sleep(random.random() / 5)
assert loaded and os.path.exists(f"mended/{current().occurrence_id}")
"""
_HOLDS = {HELD_NOTEBOOK: "2h", HELD_WORKFLOW: "2m"}  # The shorter runs out on the fast clock.
# A kernel may end, or begin to continue, between a look and a request.
_REFUSALS = ("not_found", "already_running", "invocation_in_flight")


class Mender:
    def __init__(self, chaos: "Workload") -> None:
        self._chaos, self._random, self.done = chaos, chaos.random, Mended()
        self._turns: list = []
        self.log = Log(chaos.root / "holds.log")

    def set_up(self) -> None:
        server, first, later = self._chaos.servers[0], *map(_logging, ("first", "later"))
        server.notebook(f"{first}loaded = True", later + _FAIL_UNTIL_MENDED, path="frail.ipynb")
        server.notebook(_logging("next"), path="next.ipynb")
        (server.root / "mended").mkdir()
        policies = {key: {"holdOnFailure": hold} for key, hold in _HOLDS.items()}
        server.apply(HELD_NOTEBOOK, path="frail.ipynb", policy=policies[HELD_NOTEBOOK])
        steps = step("frail", notebook="frail.ipynb"), step("next", "frail", notebook="next.ipynb")
        manifest = write_workflow(server.root, *steps, path="frail.yaml")
        definition = following(manifest, HELD_WORKFLOW, policy=policies[HELD_WORKFLOW])
        server.call("apply", definition=definition)

    def step(self, may_start: bool) -> None:
        if self._random.random() < 0.5 and (held := self._chaos.call("overview", limit=1)["held"]):
            self.done.held |= {each["path"] for each in held}
            chosen = self._random.choice(held)
            self._next_turn()({name: chosen[name] for name in ("key", "occurrenceId")})
        if may_start and self._random.random() < 0.25:
            self._ask("run", {"key": self._random.choice(HOLDING)})

    def _next_turn(self):
        """Dealt like cards, so that even a short run has each."""
        if not self._turns:
            self._turns = [self._attach, self._release, self._retry, self._continue]
            self._turns += [self._continue_twice, self._continue_with_one_id]
            self._random.shuffle(self._turns)
        return self._turns.pop()

    def _ask(self, action: str, params: dict, server=None) -> dict | None:
        return self._chaos.call(action, server=server, refusals=_REFUSALS, **params)

    def _attach(self, ids: dict) -> None:
        self.done.attached += bool(self._ask("attach_kernel", ids))

    def _release(self, ids: dict) -> None:
        self.done.released += bool(self._ask("release_kernel", ids))

    def _retry(self, ids: dict) -> None:
        self._mend_perhaps(ids)
        if reply := self._ask("retry_occurrence", ids):
            self.done.retries.append(_attempt_of(reply))

    def _continue(self, ids: dict) -> None:
        self._continue_at_once(ids, [ULID()])

    def _continue_twice(self, ids: dict) -> None:
        self._continue_at_once(ids, [ULID(), ULID()])

    def _continue_with_one_id(self, ids: dict) -> None:
        self._continue_at_once(ids, [ULID()] * 3)

    def _continue_at_once(self, ids: dict, names: list[ULID]) -> None:
        """Each from another server."""

        def ask(name: ULID, server) -> None:
            if reply := self._ask(
                "continue_occurrence", ids | {"clientRequestId": str(name)}, server
            ):
                self.done.continues.add((str(name), _attempt_of(reply)))

        self._mend_perhaps(ids)
        with ThreadPoolExecutor(len(names)) as threads:
            list(threads.map(ask, names, self._random.sample(self._chaos.servers, len(names))))

    def _mend_perhaps(self, ids: dict) -> None:
        if self._random.random() < 0.6:
            (self._chaos.root / "mended" / ids["occurrenceId"]).touch()


def _logging(cell: str) -> str:
    return _LOG.format(cell=cell)


def _attempt_of(reply: dict) -> str:
    return f"{reply['occurrence']['occurrenceId']}/{reply['occurrence']['attempt']}"
