"""`suggest_key`: the key that the editor gives a new automation."""

import pytest

from jupyter_automation.actions.prompt.fields import prompt_path
from jupyter_automation.model.keys import key_for


async def suggested(rig, kind="notebook.run", **action):
    draft = {"automation": {"action": {"type": kind, **action}}}
    return (await rig.call("suggest_key", definition=draft))["key"]


async def test_a_notebook_gets_the_key_that_python_gives_it(rig):
    paths = ["売上.ipynb", "在庫.ipynb", "reports/Daily sales.ipynb", f"{'long' * 60}.ipynb"]
    assert [await suggested(rig, path=path) for path in paths] == list(map(key_for, paths))
    assert await suggested(rig, path="./売上.ipynb") == key_for("売上.ipynb")


async def test_only_the_same_target_goes_on_with_a_removed_key(rig):
    rig.notebook("1", path="a b.ipynb")
    applied = await rig.apply("a-b", path="a b.ipynb")
    assert await suggested(rig, path="a b.ipynb") == "a-b-2"

    await rig.call("remove", key="a-b", expectedActivationId=applied["activationId"])

    assert await suggested(rig, path="a b.ipynb") == "a-b"
    assert await suggested(rig, path="A-B.ipynb") == "a-b-2"
    assert await suggested(rig, "workflow.start", workflow={"key": "a-b"}) == "a-b-2"


async def test_a_prompt_takes_neither_a_used_key_nor_a_file_that_was_left(rig):
    rig.notebook("1")
    await rig.apply("prompt")
    file = rig.root / prompt_path("prompt-2")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("From git.")
    assert await suggested(rig, "prompt.run") == "prompt-3"


@pytest.mark.parametrize("draft", [{}, {"automation": []}, {"automation": {"action": {"path": 1}}}])
async def test_an_unfinished_draft_gets_a_key_too(rig, draft):
    assert await rig.call("suggest_key", definition=draft) == {"key": "automation"}
