"""A run's output while it runs, and the way back from its executed copy."""

import json

import pytest

from jupyter_automation import AutomationError
from jupyter_automation.worker import live_output
from tests.support.manifests import starting, step, steps_of, write_workflow
from tests.support.notebooks import WAIT_FOR_GO, markdown, parameters

NO_ITEM = {"item": None, "itemName": None, "repeat": 0}


def ids_of(occurrence):
    return {"key": occurrence["key"], "occurrenceId": occurrence["occurrenceId"]}


async def start(live, *cells, **action):
    live.notebook(*cells)
    await live.apply(**action)
    occurrence = (await live.call("run", key="job"))["occurrence"]
    await live.until((live.root / "waiting").exists)
    return occurrence


async def shown_with(live, occurrence, text, **params):
    async def look():
        result = await live.call("get_result", **ids_of(occurrence), live=True, **params)
        return text in json.dumps(result) and result

    return await live.until(look)


async def test_output_is_shown_as_it_comes_and_no_further(live):
    running = await start(
        live,
        markdown("# Before"),
        "from IPython.display import HTML\nHTML('<b>Table</b>')",
        f"print('10%', end='\\r')\nprint('90%', flush=True)\n{WAIT_FOR_GO}\nprint('Done')",
        markdown("# After"),
    )
    result = await shown_with(live, running, "90%")
    contents = [part["content"].strip() for part in result["parts"]]
    assert (contents, result["truncated"]) == (["<h1>Before</h1>", "<b>Table</b>", "90%"], False)
    with pytest.raises(AutomationError, match="its status is running"):
        await live.call("get_result", **ids_of(running))

    (live.root / "go").touch()
    await live.ended(running)
    assert "Done" in json.dumps(await shown_with(live, running, "After"))


async def test_a_secret_is_not_shown_whole_or_half_printed(live, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "correct-horse")
    running = await start(
        live,
        parameters("password = ''"),
        f"print(password, 'then', password[:9], end='', flush=True)\n{WAIT_FOR_GO}",
        secretInputs={"password": "DB_PASSWORD"},
    )
    result = await shown_with(live, running, "then")
    assert [part["content"] for part in result["parts"]] == ["[secret] then "]


@pytest.mark.parametrize(
    "flood",
    [
        "for n in range(100_000): print('line', n)",
        "for n in range(400): display(n)",
        "for n in range(9): display({'text/html': 'x' * 200_000}, raw=True)",
    ],
)
async def test_only_the_end_of_a_flood_is_shown(live, flood):
    running = await start(live, f"{flood}\nprint('The end', flush=True)\n{WAIT_FOR_GO}")
    result = await shown_with(live, running, "The end")
    assert result["truncated"]
    assert len(result["parts"]) <= live_output.MAX_OUTPUTS
    assert sum(len(part["content"]) for part in result["parts"]) <= live_output.MAX_CHARACTERS


async def test_a_step_is_watched_and_its_copy_is_located(live):
    live.notebook(f"print('Stepping', flush=True)\n{WAIT_FOR_GO}")
    await live.call("publish_workflow", path=write_workflow(live.root, step("only")))
    await live.call("apply", definition=starting())
    running = (await live.call("run", key="job"))["occurrence"]
    await live.until((live.root / "waiting").exists)
    await shown_with(live, running, "Stepping", step="only")
    (live.root / "go").touch()
    path = steps_of(await live.ended(running))["only"]["outputPath"]
    origin = await live.call("locate_output", path=path)
    assert origin == {**ids_of(running), "step": "only", "attempt": 1, **NO_ITEM}


async def test_each_attempts_copy_leads_to_its_own_failing_cell(live):
    first = await live.run_cells(parameters("n = 1"), markdown("Prose"), "1 / n", inputs={"n": 0})
    ids = ids_of(first)
    live.notebook(parameters("n = 1"), "{}['key']")
    second = await live.ended((await live.call("retry_occurrence", **ids))["occurrence"])
    latest = f"{first['outputPath'].rpartition('/')[0]}/latest.ipynb"
    for path, attempt, position, text in [
        (first["outputPath"], 1, 3, "1 / n"),
        (second["outputPath"], 2, 2, "{}['key']"),
        (latest, 2, 2, "{}['key']"),
    ]:
        origin = await live.call("locate_output", path=path)
        assert origin == {**ids, "step": None, "attempt": attempt, **NO_ITEM}
        source = await live.call("get_source", **ids, attempt=attempt)
        assert (source["path"], source["failingCell"]) == ("job.ipynb", position)
        assert source["cells"][position - 1]["source"] == text
    with pytest.raises(AutomationError, match="No occurrence"):
        await live.call("locate_output", path="job.ipynb")


async def test_a_copy_that_was_changed_says_so(live):
    done = await live.run_cells("print(1)")
    assert not (await live.call("get_result", **ids_of(done)))["edited"]
    copy = live.root / done["outputPath"]
    copy.write_text(copy.read_text().replace("print(1)", "print(2)"))
    assert (await live.call("get_result", **ids_of(done)))["edited"]
