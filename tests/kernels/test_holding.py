"""Held kernels, with real workers. The test plays the person at the kernel."""

import asyncio
import gzip
import json
import os
import signal
import time

import pytest

from jupyter_automation import AutomationError
from tests.support import flows
from tests.support.holds import family, folder, go_on, ids, is_gone, person_at
from tests.support.manifests import following, on, step, steps_of
from tests.support.notebooks import (
    LOG_START,
    WAIT_FOR_GO,
    declaration,
    markdown,
    parameters,
    printed,
    starts,
)
from tests.support.rig import HOUR, MINUTE

HOLD = {"holdOnFailure": "2h"}
SLOW = f"{LOG_START}\nfrom jupyter_automation import current\ntotal = 41\nprint('loaded')"
TYPO, MENDED = "print(totl + 1)", "print(total + 1)"


@pytest.fixture
def rig(make_rig, pool, webhook):
    return make_rig(pool=pool, channels=webhook.channels)


async def fail(rig, *cells, policy=None, **fields):
    return await rig.run_cells(*cells or (SLOW, TYPO), policy=HOLD | (policy or {}), **fields)


async def refusal(call):
    with pytest.raises(AutomationError) as refused:
        await call
    return f"{refused.value.code}: {refused.value.message}"


async def released(rig, occurrence):
    async def why():
        now = await rig.detail(occurrence)
        return not now["held"] and now["detail"]["released"]

    return await rig.until(why)


@pytest.mark.parametrize("start", ["fast", "cold"])
async def test_a_mended_cell_continues_with_all_that_follows_a_success(
    make_rig, pool, webhook, start
):
    rig = make_rig(pool=pool if start == "fast" else None, channels=webhook.channels)
    first = SLOW + "\ncurrent().state['n'] = 1\nout = current().output_dir"
    last = "current().record('attempt', current().attempt)\n(out / 'a.txt').write_text('a')"
    await rig.apply("next", on("occurrence.finished", match={"key": "job", "status": "succeeded"}))
    told = [{"when": ["failed", "recovered"], "channel": "hook"}]
    failed = await fail(rig, first, TYPO, last, notify=told, formats=["report"])
    held = failed["held"]
    assert (failed["status"], failed["kernelStart"], held["cell"]) == ("failed", start, 2)
    assert (held["untilMs"] - failed["finishedAtMs"], held["memoryBytes"] > 2**20) == (
        2 * HOUR,
        True,
    )
    assert f"lab/tree/{held['path']}" in webhook.received[0]["message"]
    assert "kernel is held until 2027-01-04 10:00 UTC" in webhook.received[0]["message"]
    assert (await rig.call("overview"))["held"][0]["memoryBytes"] > 2**20
    processes = family(files := folder(rig))
    assert os.stat(files.kernel()["connection_file"]).st_mode & 0o077 == 0
    async with person_at(files) as client:
        await client.execute_interactive("total += 100")

    rig.notebook(markdown("New prose"), first, MENDED, last)
    await rig.guarded("pause", "next")
    done = await go_on(rig, failed)
    assert (done["status"], done["attempt"], done["held"]) == ("succeeded", 2, None)
    assert done["detail"]["continued"] == {"fromCell": 3, "runByHand": ["total += 100"]}
    assert printed(rig.root / done["outputPath"]) == "loaded\n142\n"
    assert (len(starts(rig.root)), done["outputs"], done["warningCount"]) == (1, {"attempt": 2}, 0)
    assert [each["name"] for each in done["detail"]["files"]] == ["a.txt"]
    assert "142" in (rig.root / done["formatPaths"]["report"]).read_text()
    assert (await rig.guarded("get_state"))["state"] == {"n": 1}
    assert webhook.titles() == ["job failed", "job has recovered"]
    assert len(await rig.history("next")) == 1
    await rig.until(lambda: is_gone(processes) and not rig.sql("SELECT * FROM holds"))


GOODBYE = """
import gzip, os
class Goodbye:
    def __init__(self, name):
        self.name, self.itself, self.make = name, self, os.mkdir
    def __del__(self):
        self.make(self.name)
"""


@pytest.mark.parametrize("library_has_a_file", [False, True])
async def test_a_continuation_ends_with_its_objects_finalised(rig, library_has_a_file):
    (rig.root / "helper.py").write_text(f"{GOODBYE}kept = Goodbye('of-a-module')")
    first = f"{GOODBYE}import helper\nkept = Goodbye('of-a-cell')\n"
    first += "packed = gzip.open('cell.gz', 'wt'); packed.write('whole')\n"
    first += "import colorsys; colorsys.kept = Goodbye('library')\n"
    if library_has_a_file:
        first += (
            "import colorsys; colorsys.log = gzip.open('log.gz', 'wt'); colorsys.log.write('whole')"
        )
    failed = await fail(rig, first, "def fail(local): 1 / 0\nfail(Goodbye('of-a-traceback'))")
    rig.notebook(first, "1")
    assert (await go_on(rig, failed))["status"] == "succeeded"
    assert {each.name[5:] for each in rig.root.glob("of-a-*")} == {"module", "cell", "traceback"}
    assert (rig.root / "library").exists() == library_has_a_file  # Without, it ends sooner.
    packed = [gzip.decompress(each.read_bytes()) for each in rig.root.glob("*.gz")]
    assert packed == [b"whole"] * (1 + library_has_a_file)


async def test_what_the_failed_cell_half_wrote_does_not_spoil_the_result(rig):
    save = "def save():\n    file = open('out.txt', 'w')\n    file.write({!r})\n    {}\nsave()"
    failed = await fail(rig, save.format("half of the old text", "1 / 0"))
    rig.notebook(save.format("new", "file.close()"))
    await go_on(rig, failed)
    assert (rig.root / "out.txt").read_text() == "new"


async def test_a_second_failure_is_held_again_and_earlier_changes_need_from_cell(rig):
    cells = [parameters("n = 0"), SLOW, "a = n", TYPO, "1 / 0", "print(a)"]
    failed = await fail(rig, *cells, inputs={"n": 5})
    await rig.guarded("update", patch={"action": {"inputs": {"n": 6}}})
    cells[2:4] = "a = n + 2", MENDED
    rig.notebook(*cells)
    assert "source_conflict: Cell 3 has changed" in await refusal(go_on(rig, failed))
    assert "There is no cell 9" in await refusal(go_on(rig, failed, fromCell=9))
    again = await go_on(rig, failed, fromCell=3)
    assert (again["error"]["name"], again["held"]["cell"]) == ("ZeroDivisionError", 5)
    done = await go_on(rig, failed, fromCell=6)
    assert printed(rig.root / done["outputPath"]) == "loaded\n42\n7\n"
    assert "ZeroDivisionError" not in (rig.root / done["outputPath"]).read_text()
    assert done["detail"]["warnings"] == ["Cell 5 was passed over, and has not run as it is now."]
    assert (done["inputs"], len(starts(rig.root))) == ({"n": 5}, 1)


async def test_a_source_that_changes_at_the_last_moment_costs_no_kernel(rig):
    failed = await fail(rig)
    await rig.call("continue_occurrence", **ids(failed))
    rig.notebook("total = 0", MENDED)
    refused = await rig.ended(failed)
    assert (refused["reason"], refused["held"]) == ("source_conflict", failed["held"])
    rig.notebook(SLOW, MENDED)
    assert (await go_on(rig, failed))["status"] == "succeeded"


async def test_two_servers_continue_it_once(rig, make_rig, pool):
    failed, other = await fail(rig), make_rig(pool=pool)
    rig.notebook(SLOW, LOG_START)
    asking = (each.call("continue_occurrence", **ids(failed)) for each in (rig, other, rig))
    replies = await asyncio.gather(*asking, return_exceptions=True)
    assert sorted(getattr(each, "code", "") for each in replies) == ["", *["already_running"] * 2]
    done, _ = await asyncio.gather(rig.ended(failed), other.ended(failed))
    assert (done["status"], done["attempt"], len(starts(rig.root))) == ("succeeded", 2, 2)
    assert "retry_occurrence" in await refusal(go_on(rig, failed))


async def test_a_running_cell_refuses_continue_and_puts_off_the_end(rig):
    failed = await fail(rig, policy={"holdOnFailure": "4s"})
    processes = family(files := folder(rig))
    async with person_at(files) as client:
        client.execute(WAIT_FOR_GO)
        await rig.until(lambda: files.use()["end_seconds"] > 9)
        assert "started by hand is running" in await refusal(go_on(rig, failed))
        assert (await rig.detail(failed))["held"]["untilMs"] > failed["held"]["untilMs"]
        await rig.close()
        files.raise_flag("interrupt")
        assert (await client.get_shell_msg(timeout=60))["content"]["ename"] == "KeyboardInterrupt"
    deadline = time.monotonic() + 60
    while not is_gone(processes):  # With no server.
        assert time.monotonic() < deadline
        await asyncio.sleep(0.1)
    assert files.why_released() == "Its time was up."


ENDINGS = {
    "released on request": lambda rig, o: rig.call("release_kernel", **ids(o)),
    "was removed": lambda rig, o: rig.guarded("remove"),
    "time was up": lambda rig, o: rig.tick(2 * HOUR + MINUTE),
    "killed by signal 9": lambda rig, o: asyncio.to_thread(family(folder(rig))[1].kill),
    "has gone": lambda rig, o: asyncio.to_thread(family(folder(rig))[0].kill),
    "told the process": lambda rig, o: asyncio.to_thread(family(folder(rig))[0].terminate),
}


@pytest.mark.parametrize("why", ENDINGS)
async def test_however_it_ends_it_says_why_and_leaves_no_process(rig, why):
    child = "import subprocess\nchild = subprocess.Popen(['sleep', '600'], start_new_session=True)"
    failed = await fail(rig, child, TYPO)
    processes = family(folder(rig))
    processes += processes[1].children()
    assert len(processes) == 3
    await ENDINGS[why](rig, failed)
    assert why in await released(rig, failed)
    await rig.until(lambda: is_gone(processes))
    assert (await refusal(go_on(rig, failed))).startswith("not_found")


async def test_a_retry_releases_it_and_only_the_last_attempt_is_held(rig):
    rig.notebook(SLOW, TYPO)
    await rig.apply(policy=HOLD | {"retry": {"attempts": 2}})
    failed = (await rig.call("run", key="job"))["occurrence"]
    await rig.until(lambda: rig.sql("SELECT 1 FROM occurrences WHERE attempt = 2"))
    assert rig.sql("SELECT * FROM holds") == []
    await rig.tick(2 * MINUTE)
    assert (await rig.ended(failed))["held"]
    processes = family(folder(rig))
    await rig.call("retry_occurrence", **ids(failed))
    assert ((await rig.ended(failed))["attempt"], len(starts(rig.root))) == (3, 3)
    await rig.until(lambda: is_gone(processes))
    assert not is_gone(family(folder(rig)))


async def test_a_kernel_lost_before_its_turn_never_starts_the_run_afresh(rig):
    failed = await fail(rig)
    await rig.call("continue_occurrence", **ids(failed))
    processes = family(folder(rig))
    processes[0].send_signal(signal.SIGSTOP)
    await rig.tick()
    processes[0].kill()
    ended = await rig.ended(failed)
    assert (ended["reason"], len(starts(rig.root))) == ("kernel_released", 1)
    await rig.until(lambda: is_gone(processes))


async def test_a_continuation_can_be_cancelled(rig):
    failed = await fail(rig)
    processes = family(folder(rig))
    rig.notebook(SLOW, WAIT_FOR_GO)
    await rig.call("continue_occurrence", **ids(failed))
    assert (await rig.call("cancel", **ids(failed)))["occurrence"]["status"] == "cancelled"
    await rig.call("continue_occurrence", **ids(failed))
    await rig.until((rig.root / "waiting").exists)
    await rig.call("cancel", **ids(failed))
    ended = await rig.ended(failed)
    assert (ended["status"], ended["held"]) == ("cancelled", None)
    await rig.until(lambda: is_gone(processes))


async def test_it_blocks_nothing_and_an_old_slot_never_overwrites_a_newer(make_rig, pool):
    rig = make_rig(pool=pool, max_concurrent_runs=1, max_hold_ms=HOUR)
    first = f"{SLOW}\ncurrent().state['by'] = current().occurrence_id"
    failed = []
    for _ in range(3):
        rig.clock.now += MINUTE
        failed.append(await fail(rig, first, TYPO))
    assert "max_held_kernels is 2" in await released(rig, failed[0])
    assert failed[2]["held"]["untilMs"] - failed[2]["finishedAtMs"] == HOUR
    rig.notebook(first, MENDED)
    newest = await rig.run()
    old = await go_on(rig, failed[1])
    assert old["detail"]["warnings"] == ["State was not saved: a newer run has succeeded."]
    assert (await rig.guarded("get_state"))["state"] == {"by": newest["occurrenceId"]}
    latest = (rig.root / newest["outputPath"]).with_name("latest.ipynb")
    assert latest.read_bytes() == (rig.root / newest["outputPath"]).read_bytes()


async def test_a_checkpoint_made_meanwhile_stays(rig):
    failed = await fail(rig, first := f"{SLOW}\ncurrent().state['n'] = 1", TYPO)
    await rig.guarded("checkpoint", state={"n": 9}, expectedStateVersion=0)
    rig.notebook(first, MENDED)
    assert "a checkpoint is newer" in (await go_on(rig, failed))["detail"]["warnings"][0]
    assert (await rig.guarded("get_state"))["state"] == {"n": 9}


async def test_secrets_are_masked(make_rig, monkeypatch):
    monkeypatch.setenv("WAREHOUSE", "hunter2-secret")
    rig = make_rig(pool=None)
    cells = parameters("word = ''"), "print(word)  # hunter2-secret"
    failed = await fail(rig, *cells, TYPO, secretInputs={"word": "WAREHOUSE"})
    assert "hunter2" not in (rig.root / failed["held"]["path"]).read_text()
    async with person_at(folder(rig)) as client:
        await client.execute_interactive("total = len('hunter2-secret')")
    rig.notebook(*cells, MENDED)
    by_hand = (await go_on(rig, failed))["detail"]["continued"]["runByHand"]
    assert by_hand == ["total = len('[secret]')"]


async def test_items_continue_together_and_later_steps_run(rig):
    cells = [parameters("n = 0"), SLOW, "assert n == 1", "current().record('n', n)"]
    rig.notebook(*cells, path="each.ipynb")
    rig.notebook(parameters("ns = []"), "print(sum(ns))")
    each = {
        "id": "each",
        "notebook": "each.ipynb",
        "forEach": [1, 2, 3],
        "inputs": {"n": "${item}"},
    }
    flows.save(rig, each, step("sum", "each", inputs={"ns": "${steps.each.outputs.n}"}))
    await rig.call("apply", definition=following(policy=HOLD))
    failed = await rig.run()
    assert steps_of(failed)["each"]["held"]["step"] == failed["held"]["step"] == "each"
    assert [(e["held"] or {}).get("item") for e in await flows.items_of(rig, failed)] == [
        None,
        1,
        2,
    ]
    cells[2] = "assert n > 0"
    rig.notebook(*cells, path="each.ipynb")
    done = await go_on(rig, failed, step="each", item=2)
    assert (done["status"], done["detail"]["continued"]["fromCell"]) == ("succeeded", 3)
    assert (printed(rig.root / done["outputPath"]), len(starts(rig.root))) == ("6\n", 3)


async def test_a_step_is_held_after_its_last_try_and_not_fed_other_inputs(rig):
    rig.notebook("from jupyter_automation import current\ncurrent().record('n', 1)", path="a.ipynb")
    rig.notebook(parameters("n = 0"), SLOW, TYPO)
    retried = {"inputs": {"n": "${steps.a.outputs.n}"}, "retry": {"attempts": 2, "delay": "0s"}}
    flows.save(rig, {"id": "a", "notebook": "a.ipynb"}, step("b", "a", **retried))
    await rig.call("apply", definition=following(policy=HOLD))
    failed = await rig.run()
    assert (steps_of(failed)["b"]["repeat"], len(rig.sql("SELECT * FROM holds"))) == (1, 1)
    rig.notebook("from jupyter_automation import current\ncurrent().record('n', 2)", path="a.ipynb")
    refused = await go_on(rig, failed)
    assert "inputs are no longer those in the kernel" in refused["summary"]
    assert (bool(refused["held"]), len(starts(rig.root))) == (True, 2)


def edit_copy(rig, occurrence, change):
    file = rig.root / occurrence["held"]["path"]
    notebook = json.loads(file.read_text())
    change(notebook["cells"])
    file.write_text(json.dumps(notebook))


async def test_edits_reach_the_source_and_scratch_and_inputs_do_not(rig):
    failed = await fail(rig, parameters("n = 0"), SLOW, TYPO, "print(n)", inputs={"n": 5})

    def mend(cells):
        cells[1]["source"], cells[3]["source"] = "n = 6", MENDED
        cells.insert(2, {"id": "scratch", "cell_type": "code", "source": ["total"]})

    edit_copy(rig, failed, mend)
    rig.notebook(markdown("Added meanwhile"), parameters("n = 0"), SLOW, TYPO, "print(n * 2)")
    before = (rig.root / "job.ipynb").read_bytes()
    plan = await rig.call("save_edits", **ids(failed), dryRun=True)
    assert plan["edits"] == [{"cell": 4, "diff": f"@@ -1 +1 @@\n-{TYPO}\n+{MENDED}"}]
    assert (plan["leftOut"], plan["fromCell"]) == (1, None)
    assert (rig.root / "job.ipynb").read_bytes() == before
    await rig.call("save_edits", **ids(failed), expectedPlanHash=plan["planHash"])
    assert (await rig.call("save_edits", **ids(failed)))["edits"] == []

    edit_copy(rig, failed, lambda cells: cells[-1].update(source="print(-n)"))
    saved = (rig.root / "job.ipynb").read_bytes()
    assert "Cell 4 of 'job.ipynb' has changed" in await refusal(
        rig.call("save_edits", **ids(failed))
    )
    assert (rig.root / "job.ipynb").read_bytes() == saved
    assert printed(rig.root / (await go_on(rig, failed))["outputPath"]) == "loaded\n42\n10\n"


@pytest.mark.parametrize("is_paired", [False, True, "behind"])
async def test_edits_reach_a_text_notebook_and_its_pair(rig, is_paired):
    import jupytext

    text = f"# %% [markdown]\n# Prose\n\n# %%\n# %env A=1\ntotal = 1\n\n# %%\n{TYPO}\n"
    if is_paired:
        (rig.root / "jupytext.toml").write_text('formats = "ipynb,py:percent"')
        saved = text.replace("total = 1", "total = 0") if is_paired == "behind" else text
        jupytext.write(jupytext.reads(saved, "py:percent"), rig.root / "text.ipynb")
    (rig.root / "text.py").write_text(text)
    await rig.apply(path="text.py", policy=HOLD)
    failed = await rig.run()

    def mend(cells):
        cells[1]["source"], cells[2]["source"] = "%env A=1\ntotal = 2", MENDED

    edit_copy(rig, failed, mend)
    assert (await rig.call("save_edits", **ids(failed)))["fromCell"] == 2
    expected = text.replace(TYPO, MENDED).replace("total = 1", "total = 2")
    assert (rig.root / "text.py").read_text() == expected
    assert is_paired is not True or MENDED in (rig.root / "text.ipynb").read_text()
    done = await go_on(rig, failed, fromCell=2)
    assert printed(rig.root / done["outputPath"]).endswith("3\n")


async def test_another_host_can_only_release_it(rig, make_rig):
    failed, elsewhere = await fail(rig), make_rig(host="elsewhere")
    assert "is held on the host" in await refusal(go_on(elsewhere, failed))
    rig.notebook(SLOW, TYPO, "1")
    await rig.call("continue_occurrence", **ids(failed))
    await elsewhere.tick()
    assert (elsewhere.launcher.workers, (await rig.ended(failed))["attempt"]) == ([], 2)
    processes = family(folder(rig))
    await elsewhere.call("release_kernel", **ids(failed))
    await rig.until(lambda: is_gone(processes))


@pytest.mark.parametrize(
    ("settings", "action", "words"),
    [
        ({"executors": {"far": "tcp://127.0.0.1:1"}}, {"executor": "far"}, "on far cannot be held"),
        ({"max_held_kernels": 0}, {}, "holds no kernels"),
        ({"max_hold_ms": HOUR}, {}, "at most 1 h."),
    ],
)
async def test_validate_says_where_it_cannot_be_held(make_rig, settings, action, words):
    definition = declaration(policy=HOLD, **action)
    (found,) = (await make_rig(**settings).call("validate", definition=definition))["diagnostics"]
    assert (found["code"], words in found["message"]) == ("not_held", True)
